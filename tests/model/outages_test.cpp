// Sections R, W and C of docs/broker-behaviour.md.
#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kTransient = "producers.p.persistent=false";
const std::string kStream = "queues.q.type=stream";
const std::string kThreeNodes = "broker.nodes=3";
const Answers kGraceful = {{Question::Graceful, 1}};
const Answers kOneLost = {{Question::MessagesLost, 1}};
const Answers kQueueWasHere = {{Question::QueueWasHere, 1}};

TEST(Restart, R1_R2_OnlyAClassicQueueLosesTransientMessages) {
  given({kTransient})
      .publish()
      .confirm()
      .crash_broker(kGraceful)
      .expect(lost(Cause::TransientMessage));
  given().publish().confirm().crash_broker(kGraceful).expect_queue("q", "1");
  for (const std::string& type : {kQuorum, kStream})
    given({kTransient, type}).publish().confirm().crash_broker().expect_queue("q", "1");
}

TEST(Restart, R3_ATransientOrExclusiveQueueGoesWithItsPersistentMessages) {
  given({"queues.q.durable=false"})
      .publish()
      .confirm()
      .crash_broker()
      .expect(lost(Cause::TransientQueue))
      .restart()
      .publish()
      .confirm()
      .expect({Returned, 2});
  given({"queues.q.exclusive=true"})
      .publish()
      .confirm()
      .crash_broker()
      .expect(lost(Cause::ExclusiveDeleted));
}

TEST(Restart, R4_ATransientExchangeSurvivesOnlyUnderKhepri) {
  const std::string transient = "exchanges.x.durable=false";
  given({transient}).crash_broker().restart().publish().expect_queue("q", "1");
  given({transient, kOld})
      .crash_broker()
      .expect({.kind = Deleted, .at = "x"})
      .restart()
      .publish()
      .confirm()
      .expect({Returned, 1});
}

TEST(Restart, R5_R6_AKillMarksEveryClassicMessageAsRedelivered) {
  given().publish().publish().deliver().crash_broker(kGraceful).expect_queue("q", "1R 2");
  given().publish().publish().deliver().crash_broker().expect_queue("q", "1R 2R");
  given({kQuorum}).publish().publish().deliver().crash_broker().expect_queue("q", "1R 2");
}

TEST(Restart, R7_R8_AnAckedMessageMayComeBackAfterAKill) {
  for (const Overrides& type : {Overrides{}, Overrides{kQuorum}}) {
    given(type)
        .publish()
        .confirm()
        .deliver()
        .handle()
        .handle()
        .settle()
        .expect_queue("q", "")
        .crash_broker({{Question::ComesBack, 1}})
        .expect({CameBack, 1})
        .expect_queue("q", "1R");
  }
}

TEST(Restart, R9_R10_AKillMayTakeOnlyWhatIsNotConfirmed) {
  given().publish().confirm().publish().crash_broker(kOneLost).expect_queue("q", "1R");
  EXPECT_THROW(given().publish().confirm().crash_broker(kOneLost), ScenarioError);
}

TEST(Restart, P17_ATransientMessageIsConfirmedBeforeEarlierOnesAreWritten) {
  given({"producers.quick={exchange: x, keys: [k], confirm: single}"})
      .publish("p")
      .publish("quick")
      .confirm("quick")
      .crash_broker(kOneLost)
      .expect({.kind = Removed, .message = 1, .cause = Cause::NotWritten});
}

TEST(Restart, R12_AGracefulStopDeletesAnAutoDeleteQueueThatHasAConsumer) {
  const std::string auto_delete = "queues.q.auto-delete=true";
  given({auto_delete}).publish().confirm().crash_broker(kGraceful).expect_queue("q", "1");
  given({auto_delete}).publish().confirm().take(Connect).crash_broker().expect_queue("q", "1R");
  given({auto_delete})
      .publish()
      .confirm()
      .take(Connect)
      .crash_broker(kGraceful)
      .expect(lost(Cause::AutoDeleted));
}

TEST(Restart, R12_AConsumerOnAnotherNodeKeepsAnAutoDeleteQueue) {
  const auto stopped = [](Scenario&& scenario, unsigned closes) -> Scenario& {
    return scenario.publish().confirm().take(Connect).crash_broker(
        {{Question::Graceful, 1}, {Question::QueueWasHere, 1}, {Question::ClosesNext, closes}});
  };
  const Overrides cluster = {"queues.q.auto-delete=true", "broker.nodes=3"};
  stopped(given(cluster), 0).expect_queue("q", "1");
  stopped(given(cluster), 1).expect(lost(Cause::AutoDeleted));
}

TEST(Restart, R14_OneCrashMayCountTwiceTowardsTheDeliveryLimit) {
  given({kQuorum, "queues.q.delivery-limit=1", "consumers.c.instances=2"})
      .publish()
      .confirm()
      .deliver("c#1")
      .take(Connect, "c#2")
      .crash_broker({{Question::NextHolder, 1}})
      .expect({.kind = Removed, .cause = Cause::DeliveryLimit});
}

TEST(Restart, R15_AClassicQueueOverItsLimitDropsItsHeadAsItStarts) {
  given({kRejectPublish, "queues.q.max-length=1"})
      .publish()
      .confirm()
      .deliver()
      .publish()
      .confirm()
      .crash_broker()
      .expect({Removed, 1})
      .expect_queue("q", "2R");
}

TEST(Restart, R16_AGracefulStopMayHandOneConsumersMessageToAnother) {
  given({"consumers.d={queue: q}"})
      .publish()
      .confirm()
      .deliver("c")
      .take(Connect, "d")
      .crash_broker(
          {{Question::Graceful, 1}, {Question::ClosesNext, 1}, {Question::DeliversFirst, 1}})
      .expect({.kind = Delivered, .message = 1, .at = "d"})
      .expect_queue("q", "");
}

TEST(PowerCut, W1_W3_W4_OnlyAQuorumQueueSyncsBeforeItConfirms) {
  given().publish().confirm().take(PowerLoss, "", kOneLost).expect(lost(Cause::NotSynced));
  given({kStream}).publish().confirm().take(PowerLoss, "", kOneLost).expect(lost(Cause::NotSynced));
  EXPECT_THROW(given({kQuorum}).publish().confirm().take(PowerLoss, "", kOneLost), ScenarioError);
}

TEST(LostNode, TheOnlyOneTakesItsDurableExchangesAlongAndGoesOnlyOnce) {
  given().take(NodeLoss).expect({.kind = Deleted, .at = "x"}).restart().expect_impossible(NodeLoss);
}

TEST(LostNode, ItKeepsTheBlameIfAHandlerThenFailsToPassTheLastCopyOn) {
  given({"consumers.c.handler=[{publish: {exchange: y, confirm: single, mandatory: true}}, ack]"})
      .publish()
      .confirm()
      .deliver()
      .take(NodeLoss)
      .restart()
      .take(HandleStale)
      .take(Route, "c")
      .confirm("c")
      .expect(lost(Cause::DiskLost));
}

TEST(Cluster, C1_C2_AQuorumQueueCarriesOnWithoutOneNode) {
  given({kQuorum, kThreeNodes})
      .publish()
      .deliver()
      .crash_broker()
      .expect_no({ChannelClosed})
      .confirm()
      .expect({Confirmed, 1})
      .handle()
      .handle()
      .settle()
      .expect_queue("q", "");
  given({kQuorum, kThreeNodes})
      .publish()
      .deliver()
      .crash_broker({{Question::ConsumerWasHere, 1}})
      .expect_queue("q", "1R");
}

TEST(Cluster, C3_C5_WithoutAMajorityTheConfirmWaits) {
  given({kQuorum, kThreeNodes})
      .crash_broker()
      .crash_broker()
      .take(Send)
      .take(Route, "", {{Question::WaitsForMajority, 1}})
      .expect_impossible(Answer)
      .restart()
      .confirm()
      .expect({Confirmed, 1})
      .expect_queue("q", "1");
}

TEST(Cluster, C4_OrElseItIsANack) {
  given({kQuorum, kThreeNodes})
      .crash_broker()
      .crash_broker()
      .publish()
      .confirm()
      .expect({Nacked, 1});
}

TEST(Outage, EachResendFailsWhileNoNodeIsUp) {
  given({"producers.p.retries=2"})
      .take(Send)
      .crash_broker()
      .take(SendFails)
      .expect_no({Reported, 1})
      .take(SendFails)
      .expect({Reported, 1});
}

TEST(Cluster, C7_C8_AClassicQueueThatIsDownNacksAndCancels) {
  given({kThreeNodes, kBothQueues})
      .publish()
      .confirm()
      .take(Connect)
      .crash_broker(kQueueWasHere)
      .expect(closed(Detail::Cancelled))
      .expect_impossible(Connect)
      .publish()
      .confirm()
      .expect({Nacked, 2})
      .expect_no({Returned})
      .expect_queue("other", "1 2")
      .restart()
      .deliver()
      .expect({Delivered, 1});
  given({kThreeNodes}).publish().crash_broker(kQueueWasHere).confirm().expect({Nacked, 1});
}

TEST(Cluster, C9_ATransientQueueThatIsDownNacksOrIsForgotten) {
  const std::string transient = "queues.q.durable=false";
  given({kThreeNodes, transient})
      .crash_broker(kQueueWasHere)
      .publish()
      .confirm()
      .expect({Nacked, 1});
  given({kThreeNodes, transient, kOld})
      .crash_broker(kQueueWasHere)
      .publish()
      .confirm()
      .expect({Returned, 1});
}

TEST(Cluster, MirrorsOnNamedNodesDoNotMoveToOthers) {
  given({kOld, kThreeNodes, "queues.q.ha-mode=nodes", "queues.q.ha-params=[a, b]"})
      .publish()
      .confirm()
      .take(BrokerCrash, "#1")
      .take(BrokerCrash, "#2")
      .expect({.kind = QueueDown, .at = "q"})
      .expect_no({Lost});
}

TEST(Cluster, C11_C12_AMirrorThatLacksAMessageTakesOverOnlyIfItMay) {
  // The first node leads, then comes back as an empty mirror.
  const auto after_one_restart = [](Scenario&& scenario) -> Scenario& {
    return scenario.publish()
        .confirm()
        .crash_broker()
        .expect({MirrorPromoted})
        .expect_no({Lost})
        .expect_queue("q", "1R")
        .restart();
  };
  Overrides mirrored = {kOld, "broker.nodes=2", "queues.q.ha-mode=all"};
  after_one_restart(given(mirrored))
      .take(BrokerCrash, "#2")
      .expect(lost(Cause::UnsynchronisedMirror));
  after_one_restart(given(mirrored))
      .take(BrokerCrash, "#2", kGraceful)
      .expect({.kind = QueueDown, .at = "q"})
      .expect_no({Lost});
  mirrored.emplace_back("queues.q.ha-sync-mode=automatic");
  after_one_restart(given(mirrored)).take(SyncMirrors).take(BrokerCrash, "#2").expect_no({Lost});
  mirrored.emplace_back("queues.q.ha-promote-on-failure=when-synced");
  after_one_restart(given(mirrored))
      .take(BrokerCrash, "#2")
      .expect_no({MirrorPromoted})
      .expect_queue("q", "1R");
}

}  // namespace
}  // namespace ackcheck::test
