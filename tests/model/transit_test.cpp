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
