// Section D of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kUnread = "consumers.c.queue=other";
const std::string kAtLeastOnce = "queues.q.dead-letter-strategy=at-least-once";
const std::string kQuorumTarget = "queues.other.type=quorum";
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

TEST(DeadLetters, D7_ARejectionCanTakeAQueueOverItsLimit) {
  const auto reject_one_of_two = [](Scenario&& scenario, const Answers& answers) -> Scenario& {
    scenario.publish().confirm().deliver().publish().confirm().handle();
    return scenario.take(Settle, "c", answers).publish().confirm();
  };
  const Overrides held = {kQuorum,        kRejects,    kAtLeastOnce,
                          kRejectPublish, kOneMessage, "queues.q.dead-letter-exchange=missing"};
  reject_one_of_two(given(held), {}).expect({Nacked, 3});
  reject_one_of_two(given(held), {{Question::DeliversFirst, 1}}).expect({Confirmed, 3});
}

TEST(DeadLetters, D7_OneThatReturnsToItsOwnQueueCountsTwiceForAMoment) {
  given({kQuorum, kRejects, kAtLeastOnce, kRejectPublish, kOneMessage,
         "queues.q.dead-letter-exchange=x"})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .settle()
      .take(ForwardDeadLetter)
      .expect_queue("q", "1R")
      .publish()
      .confirm()
      .expect({Nacked, 2});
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

TEST(DeadLetters, D20_AClosedChannelSetsThatFlagAndARequeueOnlyIn43) {
  const auto expect_after = [](const std::string& version, ActionKind action, const char* left) {
    given({kQuorum, kRequeues, kDeadLetters, kQuorumTarget, "queues.q.delivery-limit=0",
           "consumers.c.requeue-method=basic.reject", "broker.version=" + version})
        .publish()
        .deliver()
        .handle()
        .take(action)
        .expect_queue("other", left);
  };
  expect_after("4.2", ConsumerCrash, "1R");
  expect_after("4.2", Settle, "1");
  expect_after("4.3", Settle, "1R");
}

TEST(DeadLetters, D20_AnAckThatACrashUndoesCountsAsAFailure) {
  given({kQuorum, kTtl, kDeadLetters, "queues.other.type=quorum"})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .handle()
      .settle()
      .crash_broker({{Question::ComesBack, 1}})
      .restart()
      .take(BacklogExpireMessage)
      .expect_queue("other", "1R");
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

// Queue q holds its dead letters for queue other, which has room for one and a producer of its own.
Scenario given_held(const Overrides& more) {
  Overrides changes = {kQuorum,
                       kOld,
                       kRejects,
                       kAtLeastOnce,
                       kRejectPublish,
                       kDeadLetters,
                       "queues.other.max-length=1",
                       "queues.other.overflow=reject-publish",
                       "producers.r={exchange: y, persistent: true}"};
  changes.insert(changes.end(), more.begin(), more.end());
  return given(changes);
}

TEST(DeadLetters, D25_AQuorumTargetOverItsLimitMayTakeAHeldOne) {
  const auto reject = [](Scenario&& scenario, const Answers& answers) -> Scenario& {
    scenario.publish("r").publish("r").publish("p").deliver().handle();
    return scenario.take(Settle, "c", answers);
  };
  reject(given_held({kQuorumTarget}), {}).expect_impossible(ForwardDeadLetter);
  reject(given_held({kQuorumTarget}), {{Question::TakesHeld, 1}})
      .take(ForwardDeadLetter)
      .expect_queue("other", "1 2 3");
  EXPECT_THROW(reject(given_held({}), {{Question::TakesHeld, 1}}), ScenarioError);
}

TEST(DeadLetters, D25_HeldOnesGetInAsABurst) {
  Scenario scenario = given_held({kQuorumTarget});
  for (int count = 0; count < 3; ++count) scenario.publish("p").deliver().handle().settle();
  scenario.take(ForwardDeadLetter)
      .take(ForwardDeadLetter, "q", {{Question::TakesHeld, 1}})
      .take(ForwardDeadLetter)
      .expect_queue("other", "1 2 3");
}

TEST(DeadLetters, D25_ANewLeaderMayGetARefusedOneIn) {
  for (const std::string nodes : {"1", "3"}) {
    given_held({kQuorumTarget, "broker.nodes=" + nodes})
        .publish("r")
        .publish("r")
        .publish("p")
        .deliver()
        .handle()
        .settle()
        .expect_impossible(ForwardDeadLetter)
        .crash_broker({{Question::TakesHeld, 1}})
        .restart()
        .take(ForwardDeadLetter)
        .expect_queue("other", "1 2 3");
  }
}

const Overrides kPassesOnWhatItRefuses = {
    "queues.other.overflow=reject-publish-dlx", "queues.other.dead-letter-exchange=z",
    "exchanges.z={type: fanout}", "queues.last={bindings: [{exchange: z}]}"};

TEST(DeadLetters, D26_ARejectPublishDlxTargetDeadLettersEachTry) {
  given_held(kPassesOnWhatItRefuses)
      .publish("r")
      .publish("p")
      .deliver()
      .handle()
      .take(Settle, "c", {{Question::RefusedTries, 2}})
      .expect_queue("q", "[2]")
      .expect_queue("last", "2 2");
}

TEST(DeadLetters, D26_SoDoesOneThatAnEarlierDeadLetterFills) {
  Scenario scenario = given_held(kPassesOnWhatItRefuses);
  for (int count = 0; count < 2; ++count) scenario.publish("p").deliver().handle().settle();
  scenario.take(ForwardDeadLetter, "q", {{Question::RefusedTries, 1}})
      .expect_queue("other", "1")
      .expect_queue("last", "2");
}

TEST(DeadLetters, D27_ARetryLeavesOneHeldThatWouldAlsoGoRoundACycle) {
  const Overrides cycle = {kTtl,
                           "queues.q.bindings=[{exchange: x, key: k}, {exchange: z}]",
                           "exchanges.z={type: fanout}",
                           "queues.q.dead-letter-exchange=z",
                           "queues.other.bindings=[{exchange: y}, {exchange: z}]",
                           "consumers.d={queue: other}"};
  given_held(cycle)
      .publish("r")
      .publish("p")
      .take(BacklogExpireMessage)
      .deliver("d")
      .take(ForwardDeadLetter, "q", {{Question::StaysHeld, 1}})
      .expect_queue("other", "2")
      .expect_queue("q", "[2]")
      .deliver("d")
      .expect_impossible(ForwardDeadLetter);
  given_held(cycle)  // The target fills up only after it was held.
      .publish("p")
      .take(BacklogExpireMessage)
      .publish("r")
      .deliver("d")
      .take(ForwardDeadLetter, "q", {{Question::StaysHeld, 1}})
      .expect_queue("q", "[1]");
  Scenario first_try = given_held(cycle);
  first_try.publish("p").take(BacklogExpireMessage);
  EXPECT_THROW(first_try.take(ForwardDeadLetter, "q", {{Question::StaysHeld, 1}}), ScenarioError);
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
