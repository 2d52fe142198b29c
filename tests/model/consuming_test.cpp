// Section K of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kTwoHandlers = "consumers.c.concurrency=2";
const Answers kSecondHandler = {{Question::WhichHandler, 1}};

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
      .expect_impossible(DeliverToDead)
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

TEST(Consuming, K6_SoDoesAStaleAckWhoseTagTheNewChannelHasSettled) {
  given({"consumers.c.stale-acks=send"})
      .publish()
      .publish()
      .publish()
      .deliver()
      .take(DropConsumer)
      .deliver()
      .handle()
      .handle()
      .settle()
      .deliver()
      .take(HandleStale)
      .take(HandleStale)
      .settle()
      .expect(closed(Detail::UnknownTag));
}

TEST(Consuming, K12_ADeadConnectionGetsMessagesWhileItsClientDropsItsAcks) {
  given()
      .publish()
      .deliver()
      .take(DropConsumer)
      .take(Connect)
      .publish()
      .take(DeliverToDead)
      .take(HandleStale)
      .take(HandleStale)
      .expect({SettlementDropped, 1})
      .expect_queue("q", "(1) (2)");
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

}  // namespace
}  // namespace ackcheck::test
