// Dead letters of the default strategy, between their queue and its targets.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;
using enum Question;

// Each message goes to both queues, and what q cannot hold goes to other as well.
const Overrides kTwoWays = {kDeadLetters, kOneMessage,
                            "queues.other.bindings=[{exchange: y}, {exchange: x, key: k}]"};

TEST(Transit, D22_ADeadLetterMayArriveBeforeOrAfterLaterMessages) {
  given(kTwoWays).publish().publish().expect_queue("other", "1 1 2");
  given(kTwoWays)
      .publish()
      .take(Send)
      .take(ActionKind::Route, "", {{DeadLetterWaits, 1}})
      .publish()
      .expect_queue("other", "1 2 3")
      .take(ForwardDeadLetter)
      .take(ForwardDeadLetter)
      .expect_queue("other", "1 2 3 1 2");
}

TEST(Transit, D22_ADeadLetterMayArriveInTheMiddleOfACommit) {
  Overrides changes = kTwoWays;
  changes.emplace_back("producers.p.confirm=transaction");
  given(changes)
      .take(Send)
      .take(Send)
      .take(Send)
      .take(Commit)
      .take(ActionKind::Route, "", {{DeadLetterWaits, 1}, {DeadLetterArrives, 1}})
      .expect_queue("other", "1 2 1 2 3");
}

TEST(Transit, D22_ACrashTakesWhatIsOnItsWay) {
  given({kDeadLetters, kOneMessage, "producers.r={exchange: y}"})
      .publish("p")
      .confirm("p")
      .take(Send, "p")
      .take(ActionKind::Route, "p", {{DeadLetterWaits, 1}})
      .crash_broker()
      .expect(lost(Cause::DeadLetterRefused))
      .restart()
      .expect_impossible(ForwardDeadLetter);
}

TEST(Transit, D22_ADeadLetterMayOvertakeTheMessageThatDisplacedIt) {
  given({"queues.q.bindings=[{exchange: x, key: k}, {exchange: y}]", "queues.q.max-length=9",
         "queues.q.dead-letter-exchange=missing", "queues.other.max-length=1",
         "queues.other.dead-letter-exchange=y", "queues.other.bindings=[{exchange: x, key: k}]"})
      .publish()
      .publish()
      .expect_queue("q", "1 2 1")
      .take(Send)
      .take(ActionKind::Route, "", {{FirstTarget, 1}})
      .expect_queue("q", "1 2 1 2 3");
}

TEST(Transit, D22_TwoTargetsMayGetAMessageAndWhatItDisplacesInOppositeOrders) {
  Overrides changes = kTwoWays;
  changes.emplace_back("queues.third={bindings: [{exchange: y}, {exchange: x, key: k}]}");
  given(changes)
      .publish()
      .take(Send)
      .take(ActionKind::Route, "", {{FirstTarget, 1}})
      .expect_queue("other", "1 2 1")
      .expect_queue("third", "1 1 2");
}

TEST(Transit, R17_WhatHasExpiredWhenItsNodeStartsMayBeLost) {
  given({kDeadLetters, "queues.q.message-ttl=1000", "check.max-faults=unlimited"})
      .publish()
      .confirm()
      .deliver()
      .crash_broker({{DeliveriesLost, 1}, {ExpiresAtStart, 1}, {MessagesLost, 1}})
      .expect(lost(Cause::DeadLetterRefused))
      .expect_queue("q", "")
      .expect_queue("other", "");
}

TEST(Restart, R20_BehindATransientMessageThatAStopLosesNothingIsFlagged) {
  const auto stop = [](Scenario&& scenario, const Answers& answers) -> Scenario& {
    scenario.publish("p").confirm("p").publish("t").publish("p").confirm("p");
    return scenario.crash_broker(answers).restart().deliver().deliver().take(ConsumerCrash);
  };
  const Overrides mixed = {"producers.t={exchange: x, keys: [k]}"};
  const Answers stuck = {{Graceful, 1}, {StopsFlagging, 1}};
  stop(given(mixed), {{Graceful, 1}}).expect_queue("q", "1R 3R");
  stop(given(mixed), stuck).expect_queue("q", "1R 3").crash_broker().expect_queue("q", "1R 3R");
  stop(given(mixed), stuck).crash_broker(stuck).expect_queue("q", "1R 3");
  EXPECT_THROW(stop(given(mixed), {{StopsFlagging, 1}}), ScenarioError);
  EXPECT_THROW(stop(given({"producers.t={exchange: x, keys: [k], persistent: true}"}), stuck),
               ScenarioError);
}

TEST(Transit, R19_AfterAKillAQuorumQueueMaySendItsLatestDeadLettersAgain) {
  const auto reject_two = [](Scenario&& scenario) -> Scenario& {
    scenario.publish().confirm().publish().confirm().deliver().deliver();
    // The second message is rejected first.
    scenario.take(Handle, "c", {{WhichHandler, 1}}).settle().handle().settle();
    return scenario.expect_queue("other", "2 1");
  };
  const Overrides classic = {kRejects, kDeadLetters, "consumers.c.concurrency=2",
                             "queues.other.type=quorum", "broker.version=3.13"};
  Overrides quorum = classic;
  quorum.push_back(kQuorum);
  reject_two(given(quorum)).crash_broker({{Replayed, 1}}).expect_queue("other", "2 1 1");
  reject_two(given(quorum)).crash_broker({{Replayed, 2}}).expect_queue("other", "2 1 2 1");
  EXPECT_THROW(reject_two(given(classic)).crash_broker({{Replayed, 1}}), ScenarioError);
  EXPECT_THROW(reject_two(given(quorum)).crash_broker({{Graceful, 1}, {Replayed, 1}}),
               ScenarioError);
}

TEST(Transit, D14_WhatComesBackTooLateExpiresBeforeTheLengthLimitIsApplied) {
  given({kDeadLetters, "queues.q.message-ttl=1000", "queues.q.max-length=0",
         "consumers.d={queue: q, ack: manual}", "check.max-faults=unlimited"})
      .take(Connect, "c")
      .publish()
      .publish()
      .take(Connect, "d")
      .take(ConsumerCrash, "c", {{DeliversFirst, 0}, {ExpiresFirst, 1}, {DeliversFirst, 1}})
      .expect_queue("q", "(2)")
      .expect_queue("other", "1");
}

TEST(Transit, R16_WhileTheNodeStopsADeadLetterIsStillDelivered) {
  given({kDeadLetters, "queues.q.message-ttl=1000", "consumers.d={queue: other}",
         "check.max-faults=unlimited"})
      .publish()
      .confirm()
      .deliver("c")
      .take(Connect, "d")
      .crash_broker({{Graceful, 1}, {ClosesNext, 1}, {ExpiresFirst, 1}, {DeliversFirst, 1}})
      .expect({.kind = Delivered, .message = 1, .at = "d"});
}

}  // namespace
}  // namespace ackcheck::test
