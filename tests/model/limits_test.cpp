// Section L of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

TEST(Length, L1_DropHeadConfirmsAllAndKeepsTheNewest) {
  given({kOneMessage})
      .publish()
      .confirm()
      .publish()
      .confirm()
      .expect_no({Nacked})
      .expect(lost(Cause::DroppedHead))
      .expect_queue("q", "2");
}

TEST(Length, L2_UnackedMessagesCountOnlyOnceTheyAreBack) {
  given({kOneMessage})
      .publish()
      .deliver()
      .publish()
      .expect_queue("q", "(1) 2")
      .take(ConsumerCrash)
      .expect_queue("q", "2");
  given({kOneMessage, kRejectPublish})
      .publish()
      .deliver()
      .publish()
      .take(ConsumerCrash)
      .expect_queue("q", "1R 2");
}

TEST(Length, L3_AClassicQueueTakesExactlyItsLimit) {
  given({kOneMessage, kRejectPublish, kDeadLetters})
      .publish()
      .confirm()
      .publish()
      .confirm()
      .expect({Nacked, 2})
      .expect_no({Returned})
      .expect_no({DeadLettered})
      .deliver()
      .publish()
      .expect_queue("q", "(1) 3");
  given({kOneMessage, kRejectPublish, "producers.p.confirm=none"})
      .publish()
      .publish()
      .expect(lost(Cause::RefusedUnnoticed, 2));
}

TEST(Length, L4_AQuorumQueueTakesOneMoreAndThenRefusesDownToFourFifths) {
  given({kQuorum, kRejectPublish, "queues.q.max-length=2"})
      .publish()
      .publish()
      .publish()
      .publish()
      .expect({Refused, 4})
      .deliver()
      .publish()
      .expect({Refused, 5})
      .deliver()
      .publish()
      .expect_queue("q", "(1) (2) 3 6");
}

TEST(Length, L5_RejectPublishDlxIsDropHeadOnAQuorumQueue) {
  Overrides changes = {kOneMessage, kDeadLetters, "queues.q.overflow=reject-publish-dlx"};
  given(changes)
      .publish()
      .confirm()
      .publish()
      .confirm()
      .expect({Nacked, 2})
      .expect_queue("other", "2");
  changes.push_back(kQuorum);
  given(changes).publish().confirm().publish().confirm().expect_no({Nacked}).expect_queue("other",
                                                                                          "1");
}

TEST(Length, L6_ANackLeavesTheCopyInTheOtherQueue) {
  given({kOneMessage, kRejectPublish, kBothQueues, "producers.p.retries=1"})
      .publish()
      .confirm()
      .publish()
      .confirm()
      .expect({Nacked, 2})
      .publish()
      .expect_queue("other", "1 2 2");
}

TEST(Length, L21_AQueueMayDeliverBetweenTheMessagesOfACommit) {
  given({kOneMessage, "producers.p.confirm=transaction"})
      .take(Connect)
      .take(Send)
      .take(Send)
      .take(Commit)
      .take(Route, "p", {{Question::DeliversFirst, 1}})
      .expect_queue("q", "(1) 2");
}

TEST(Lifetime, L8_AnAutoDeleteQueueGoesWithItsLastConsumer) {
  given({"queues.q.auto-delete=true", "consumers.c.instances=2"})
      .publish()
      .confirm()
      .deliver("c#1")
      .take(Connect, "c#2")
      .take(ConsumerCrash, "c#1")
      .expect_queue("q", "1R")
      .take(ConsumerCrash, "c#2")
      .expect(lost(Cause::AutoDeleted));
}

TEST(Lifetime, L9_AnExclusiveQueueGoesWithItsConnection) {
  given({"queues.q.exclusive=true"})
      .publish()
      .confirm()
      .take(Connect)
      .take(DropConsumer)
      .expect_impossible(Connect)
      .take(NoticeDead)
      .expect(lost(Cause::ExclusiveDeleted));
}

TEST(Lifetime, L9_AnExclusiveQueueOutlivesItsChannelButNotItsClient) {
  given({"queues.q.exclusive=true", "consumers.c.handler=[close, process]"})
      .publish()
      .confirm()
      .deliver()
      .take(Handle)
      .expect_queue("q", "1R")
      .take(ConsumerCrash)
      .expect(lost(Cause::ExclusiveDeleted));
}

TEST(Lifetime, L10_AnUnusedQueueExpiresWithoutDeadLetters) {
  given({"queues.q.expires=1000", kDeadLetters})
      .publish()
      .confirm()
      .take(BacklogExpireQueue)
      .expect(lost(Cause::QueueExpired))
      .expect_no({DeadLettered});
  given({"queues.q.expires=1000"}).take(Connect).expect_impossible(BacklogExpireQueue);
}

}  // namespace
}  // namespace ackcheck::test
