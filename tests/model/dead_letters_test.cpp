// Section D of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kUnread = "consumers.c.queue=other";
const std::string kAtLeastOnce = "queues.q.dead-letter-strategy=at-least-once";
const std::string kTtl = "queues.q.message-ttl=1000";

Scenario& requeue_once(Scenario& scenario) { return scenario.deliver().handle().settle(); }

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

TEST(DeadLetters, D24_AFullTargetDoesNotKeepAHeldOneFromTheOthers) {
  given({kQuorum, kRejects, kAtLeastOnce, kRejectPublish, kDeadLetters,
         "queues.full={bindings: [{exchange: y}], max-length: 0, overflow: reject-publish}"})
      .publish()
      .deliver()
      .handle()
      .settle()
      .take(ForwardDeadLetter)
      .expect_queue("other", "1")
      .expect_queue("q", "[1]")
      .expect_impossible(ForwardDeadLetter);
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

TEST(DeadLetters, D23_HeadsThatARequeuePushesOutMayArriveNewestFirst) {
  Scenario scenario = given({kQuorum, kOld, kOneMessage, kDeadLetters});
  for (int count = 0; count < 3; ++count) scenario.publish().deliver();
  scenario.take(ConsumerCrash, "c", {{Question::DeadLetterWaits, 1}})
      .take(ForwardDeadLetter, "q", {{Question::WhichDeadLetter, 1}})
      .take(ForwardDeadLetter)
      .expect_queue("other", "2 1");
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

TEST(Expiry, D14_WithATtlOfZeroARequeuedMessageHasExpired) {
  given({"queues.q.message-ttl=0", kRequeues})
      .take(Connect)
      .publish()
      .confirm()
      .handle()
      .settle()
      .expect(lost(Cause::MessageExpired));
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

}  // namespace
}  // namespace ackcheck::test
