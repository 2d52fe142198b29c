// Sections K, D and L of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kUnread = "consumers.c.queue=other";
const std::string kAtLeastOnce = "queues.q.dead-letter-strategy=at-least-once";
const std::string kTwoHandlers = "consumers.c.concurrency=2";
const std::string kTtl = "queues.q.message-ttl=1000";
const std::string kOneMessage = "queues.q.max-length=1";
const Answers kSecondHandler = {{Question::WhichHandler, 1}};

Scenario& requeue_once(Scenario& scenario) { return scenario.deliver().handle().settle(); }

TEST(Consuming, K1_AutoAckIgnoresPrefetchAndForgetsAtOnce) {
  given({"consumers.c.ack=auto", "consumers.c.prefetch=1"})
      .publish()
      .confirm()
      .publish()
      .confirm()
      .deliver()
      .deliver()
      .expect_queue("q", "")
      .take(ConsumerCrash)
      .expect(lost(Cause::AutoAck, 2));
}

TEST(Consuming, K2_K12_UnackedMessagesGoBackOnceTheBrokerNotices) {
  given({"consumers.c.prefetch=2"})
      .publish()
      .publish()
      .publish()
      .deliver()
      .deliver()
      .expect_impossible(Deliver)
      .take(DropConsumer)
      .expect_queue("q", "(1) (2) 3")
      .take(NoticeDead)
      .expect_queue("q", "1R 2R 3");
}

TEST(Consuming, K2a_SoTheyDoInAQuorumQueueWithNoDeliveryLimit) {
  given({kQuorum, kOld})
      .publish()
      .publish()
      .deliver()
      .take(ConsumerCrash)
      .expect_queue("q", "1R 2");
}

TEST(Consuming, K3_K4_WhereARequeuedMessageGoes) {
  const auto expect_order = [](Overrides changes, std::string_view order) {
    changes.insert(changes.end(), {kRequeues, kTwoHandlers});
    given(changes)
        .publish()
        .publish()
        .publish()
        .deliver()
        .deliver()
        .take(Handle, "c", kSecondHandler)
        .handle()
        .settle()
        .settle()
        .expect_queue("q", order);
  };
  expect_order({}, "1R 2R 3");
  expect_order({kQuorum}, "2R 1R 3");
  expect_order({kQuorum, "queues.q.delivery-limit=-1"}, "3 2R 1R");
  expect_order({kQuorum, kOld}, "3 2R 1R");
}

TEST(Consuming, K5_AMultipleAckSettlesEveryEarlierTag) {
  given({"consumers.c.handler=[process, ack-multiple]", kTwoHandlers})
      .publish()
      .publish()
      .publish()
      .deliver()
      .deliver()
      .deliver()
      .take(Handle, "c", kSecondHandler)
      .take(Handle, "c", kSecondHandler)
      .settle()
      .expect_queue("q", "(3)");
}

TEST(Consuming, K6_ASecondAckClosesTheChannelAndRequeuesTheRest) {
  given({"consumers.c.handler=[ack, ack]"})
      .publish()
      .publish()
      .deliver()
      .deliver()
      .handle()
      .handle()
      .settle()
      .settle()
      .expect(closed(Detail::UnknownTag))
      .expect_queue("q", "2R");
  given({"consumers.c.ack=auto", "consumers.c.handler=[ack]"})
      .publish()
      .deliver()
      .handle()
      .settle()
      .expect(closed(Detail::UnknownTag));
}

TEST(Consuming, K13_K14_TheTimeoutRequeuesButNotOnAClassicQueueIn43) {
  const std::string forgets = "consumers.c.handler=[process]";
  given({forgets}).publish().deliver().handle().take(ConsumerTimeout).expect_queue("q", "1R");
  given({forgets, "broker.version=4.3"})
      .publish()
      .deliver()
      .handle()
      .expect_impossible(ConsumerTimeout);
  given({forgets, "broker.version=4.3", kQuorum})
      .publish()
      .deliver()
      .handle()
      .take(ConsumerTimeout)
      .expect_queue("q", "1R");
}

TEST(DeadLetters, D1_D2_D3_ARejectedMessageNeedsARoute) {
  const auto rejected = [](Scenario&& scenario) -> Scenario& {
    return scenario.publish().confirm().deliver().handle().settle();
  };
  rejected(given({kRejects})).expect(lost(Cause::Rejected));
  rejected(given({kRejects, kDeadLetters})).expect_queue("other", "1").expect_no({Lost});
  rejected(
      given({kRejects, "queues.q.dead-letter-exchange=z", "exchanges.z={alternate-exchange: y}"}))
      .expect_queue("other", "1");
  rejected(given({kRejects, "queues.q.dead-letter-exchange=missing"}))
      .expect(lost(Cause::DeadLetterUnroutable));
}

TEST(DeadLetters, D4_AFullTargetDropsThem) {
  given(
      {kRejects, kDeadLetters, "queues.other.max-length=0", "queues.other.overflow=reject-publish"})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .settle()
      .expect(lost(Cause::DeadLetterRefused));
}

TEST(DeadLetters, D5_D7_AtLeastOnceHoldsThemAndCountsThem) {
  given({kQuorum, kRejects, kAtLeastOnce, kRejectPublish, kOneMessage,
         "queues.q.dead-letter-exchange=missing"})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .settle()
      .expect_queue("q", "[1]")
      .expect_impossible(ForwardDeadLetter)
      .publish()
      .confirm()
      .publish()
      .confirm()
      .expect({Nacked, 3});
  given({kQuorum, kRejects, kAtLeastOnce, kRejectPublish, kDeadLetters})
      .publish()
      .deliver()
      .handle()
      .settle()
      .take(ForwardDeadLetter)
      .expect_queue("q", "")
      .expect_queue("other", "1");
}

TEST(DeadLetters, D6_AtLeastOnceNeedsRejectPublish) {
  given({kQuorum, kRejects, kAtLeastOnce, "queues.q.dead-letter-exchange=missing"})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .settle()
      .expect(lost(Cause::DeadLetterUnroutable));
}

TEST(DeliveryLimit, D9_ALimitOfNAllowsNPlusOneDeliveries) {
  const std::vector<std::pair<Overrides, unsigned>> rows = {
      {{}, 21}, {{"queues.q.delivery-limit=2"}, 3}, {{"queues.q.delivery-limit=-1", kOld}, 1}};
  for (auto [changes, deliveries] : rows) {
    changes.insert(changes.end(), {kQuorum, kRequeues});
    Scenario scenario = given(changes);
    scenario.publish().confirm();
    for (unsigned count = 1; count < deliveries; ++count)
      requeue_once(scenario).expect_queue("q", "1R");
    requeue_once(scenario).expect(lost(Cause::DeliveryLimit));
  }
}

TEST(DeliveryLimit, D10_D11_ACrashCountsForAllThatWasPrefetched) {
  given({kQuorum, "queues.q.delivery-limit=0"})
      .publish()
      .confirm()
      .publish()
      .confirm()
      .deliver()
      .deliver()
      .take(ConsumerCrash)
      .expect(lost(Cause::DeliveryLimit, 1))
      .expect(lost(Cause::DeliveryLimit, 2));
}

TEST(DeliveryLimit, D12_ANackNoLongerCountsIn43) {
  const auto expect_left = [](const std::string& version, const std::string& method,
                              std::string_view left) {
    Scenario scenario =
        given({kQuorum, kRequeues, "queues.q.delivery-limit=0", "broker.version=" + version,
               "consumers.c.requeue-method=" + method});
    requeue_once(scenario.publish()).expect_queue("q", left);
  };
  expect_left("4.2", "basic.nack", "");
  expect_left("4.3", "basic.nack", "1R");
  expect_left("4.3", "basic.reject", "");
}

TEST(Expiry, D13_D14_AMessageExpiresOnlyWhileItIsReady) {
  given({kTtl, kUnread})
      .publish()
      .confirm()
      .take(ExpireMessage)
      .expect(lost(Cause::MessageExpired));
  given({kTtl, kDeadLetters})
      .publish()
      .deliver()
      .expect_impossible(BacklogExpireMessage)
      .take(ConsumerCrash)
      .take(BacklogExpireMessage)
      .expect_queue("other", "1");
}

TEST(Expiry, D16_ATtlOfZeroNeedsAWaitingConsumer) {
  given({"queues.q.message-ttl=0"})
      .publish()
      .confirm()
      .expect({Confirmed, 1})
      .expect(lost(Cause::MessageExpired))
      .take(Connect)
      .publish()
      .expect({Delivered, 2});
}

TEST(DeadLetters, D17_D18_D19_ACycleGoesOnOnlyThroughARejection) {
  const Overrides cycle = {kDeadLetters, kTtl, kRejects, "queues.other.message-ttl=1000",
                           "queues.other.dead-letter-exchange=x"};
  given(cycle)
      .publish()
      .confirm()
      .take(BacklogExpireMessage)
      .take(ExpireMessage)
      .expect(lost(Cause::DeadLetterCycle));
  given(cycle).publish().deliver().handle().settle().take(ExpireMessage).expect_queue("q", "1");
  given({kQuorum, kTtl, kUnread, kAtLeastOnce, kRejectPublish, "queues.q.dead-letter-exchange=x"})
      .publish()
      .take(ExpireMessage)
      .expect_queue("q", "[1]")
      .expect_impossible(ForwardDeadLetter);
}

TEST(DeadLetters, D20_BetweenQuorumQueuesARejectedMessageArrivesAsRedelivered) {
  for (const std::string version : {"4.2", "3.13"}) {
    given({kQuorum, kRejects, kDeadLetters, "queues.other.type=quorum",
           "consumers.d={queue: other}", "broker.version=" + version})
        .publish()
        .deliver("c")
        .handle()
        .settle()
        .deliver("d")
        .expect({.kind = Delivered, .at = "d", .again = version == "4.2"});
  }
}

TEST(DeadLetters, D21_AFullQuorumTargetMayTakeThem) {
  given({kRejects, kDeadLetters, "queues.other.type=quorum", "queues.other.max-length=0",
         "queues.other.overflow=reject-publish"})
      .publish()
      .deliver()
      .handle()
      .settle()
      .publish()
      .deliver()
      .handle()
      .take(Settle, "c", {{Question::AcceptsBurst, 1}})
      .expect_queue("other", "1 2");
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
