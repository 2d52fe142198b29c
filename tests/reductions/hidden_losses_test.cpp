// Designs on which a reduction is unsound unless one of its conditions rules it out.
#include <gmock/gmock.h>

#include "pipelines.hpp"
#include "properties/guarantee_check.hpp"
#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;

std::set<std::string> found_in(const Design& design) {
  return ids_of(check(design, {.limits = {.threads = 1}, .challenges_holds = false}));
}

Design one_queue(const Overrides& changes) {
  return parse_design(R"(
queues:
  jobs: {type: quorum}
producers:
  app: {keys: [jobs], persistent: true, mandatory: true, confirm: single}
consumers:
  worker: {queue: jobs, ack: manual}
)",
                      "jobs.yaml", changes);
}

const std::string kAckFirst = "consumers.worker.handler=[ack, process]";

TEST(OneCopy, KeepsDeliveriesThatNeverReachAHandlerThatAcksFirst) {
  const std::string drops = "check.faults=[network-drop]";
  EXPECT_THAT(found_in(one_queue({kAckFirst, drops, "queues.jobs.delivery-limit=1"})),
              ElementsAre("delivery-limit@queue.jobs"));
  EXPECT_THAT(found_in(one_queue({kAckFirst, drops, "check.max-faults=unlimited"})),
              ElementsAre("delivery-limit@queue.jobs"));
}

TEST(OneCopy, AnAcceptedFindingHidesNoOther) {
  const Design design =
      one_queue({kAckFirst, "check.faults=[consumer-crash]", "queues.jobs.delivery-limit=1",
                 "check.accept=[{finding: acked-unprocessed@consumer.worker, reason: known}]"});
  EXPECT_EQ(check(design, kWithoutChallenge).verdict(), Verdict::Violated);
}

TEST(OneCopy, KeepsADeadLetterThatIsOnItsWay) {
  EXPECT_THAT(
      found_in(one_queue({"queues.dlq={type: quorum}", "queues.jobs.dead-letter-exchange=''",
                          "queues.jobs.dead-letter-routing-key=dlq",
                          "consumers.worker.on-failure=[reject]",
                          "check.faults=[power-loss, poison-message]"})),
      ElementsAre("dead-letter-refused@queue.jobs", "not-written@queue.dlq"));
  EXPECT_THAT(
      found_in(one_queue({"queues.dlq={durable: true}", "queues.jobs.dead-letter-exchange=''",
                          "queues.jobs.dead-letter-routing-key=dlq", "queues.jobs.delivery-limit=0",
                          "check.faults=[network-drop, node-loss]"})),
      Contains("dead-letter-refused@queue.jobs"));
}

// The stale copy's publish is returned after the good one has missed the vanished queue.
TEST(OneCopy, AFailureThatItsSenderHearsOfIsNotBlamed) {
  const Design design = pipeline(2, {"queues.park.bindings=[{exchange: x, key: q1}]",
                                     "check={faults: [node-loss], max-faults: 1, messages: 1}"});
  const Report exact = check(design, {.reductions = false});
  EXPECT_THAT(ids_of(exact), testing::Not(Contains("acked-unprocessed@consumer.c0")));
  EXPECT_EQ(found_in(design), ids_of(exact));
}

TEST(OneCopy, EachLossIsBlamedWhereItsCopyEnds) {
  const std::string unconfirmed = publish_to("q1", "confirm: none");
  const std::vector<std::pair<Overrides, std::set<std::string>>> rows = {
      {{"consumers.c1.handler=[" + publish_to("park") + ", ack, process]",
        "consumers.c1.on-failure=[]", "check.faults=[poison-message]"},
       {"acked-unprocessed@consumer.c1"}},
      {{"consumers.c0.handler=[process, ack, " + unconfirmed + "]", "check.faults=[broker-nack]"},
       {"refused-unnoticed@queue.q1"}},
      // A stale handler and a live one each get the answer to their own publish.
      {{"consumers.c1={queue: q1, handler: []}", "check.faults=[network-drop]",
        "check.max-faults=2"},
       {"auto-ack@consumer.c1"}},
      {{"broker.nodes=2", "producers.app.ignores=[return]", "check.max-faults=2",
        "consumers.c0.handler=[process, ack]", "check.faults=[node-loss, consumer-crash]"},
       {"disk-lost@queue.q0", "return-ignored@producer.app"}},
      // Likewise for three like publishes, of which the first is returned.
      {{"consumers.c1.handler=[ack]", "consumers.c0.deduplicate=none", "check.max-faults=2",
        "check.faults=[node-loss, consumer-crash]"},
       {"acked-unprocessed@consumer.c1", "disk-lost@queue.q0", "disk-lost@queue.q1"}},
      // The dead letter would have reached a queue that its publish missed.
      {{"queues.q0={type: quorum, delivery-limit: 0, dead-letter-exchange: spare, guarantees: []}",
        "queues.q0.bindings=[{exchange: x, key: q0}]", "queues.q1.guarantees=[]",
        "producers.app.expects=[park]", "check.faults=[power-loss]"},
       {"partial-route@queue.park"}},
  };
  for (auto [changes, ids] : rows) {
    changes.insert(changes.begin(), "check={max-faults: 1, messages: 1}");
    const Design design = pipeline(2, changes);
    EXPECT_EQ(ids_of(check(design, {.reductions = false})), ids);
    EXPECT_EQ(found_in(design), ids);
  }
}

TEST(OneCopy, IsOffWhereADeadLetterReachesAQueueThatThePublishMissed) {
  const Design design =
      pipeline(1, {"queues.q0.dead-letter-exchange=spare", "queues.q0.guarantees=[]",
                   "queues.park.message-ttl=5", "consumers.c0.handler=[reject]",
                   "producers.app.expects=[park]", "check={faults: [], messages: 1}"});
  EXPECT_THAT(found_in(design),
              ElementsAre("message-expired@queue.park", "partial-route@queue.park"));
}

TEST(IndependentMessages, KeepAnotherMessageWhoseConfirmWritesADeadLetter) {
  const Design design =
      pipeline(1, {"queues.q0.guarantees=[]",
                   "producers.other={exchange: x, keys: [wait], persistent: true, confirm: single}",
                   "check={faults: [power-loss], max-faults: 1, messages: 1}"});
  EXPECT_THAT(found_in(design), Contains("not-synced@queue.q0"));
}

TEST(IndependentMessages, KeepAnotherMessageThatBlocksALoop) {
  const Design design = pipeline(
      1, {"consumers.c0.handler=[process]", "consumers.c0.on-failure=[reject]",
          "queues.q0.dead-letter-exchange=x", "queues.q0.dead-letter-routing-key=wait",
          "check={guarantees: [progress], faults: [poison-message], max-faults: 1, messages: 2}"});
  EXPECT_THAT(found_in(design), ElementsAre("left-unacked@consumer.c0"));
}

TEST(Repeats, AreNotCutWhileRefusalsUseUpRetries) {
  const Design design = pipeline(
      1, {"queues.q0.max-length=1000", "queues.q0.overflow=reject-publish",
          "queues.park.bindings=[{exchange: x, key: q0}]", "producers.app.retries=5",
          "check={guarantees: [at-least-once], faults: [backlog], max-faults: 1, messages: 1}"});
  EXPECT_THAT(ids_of(check(design, {.reductions = false, .challenges_holds = false})),
              ElementsAre("only-reported@queue.q0"));
}

TEST(Fillable, CountsEachOfThePathsThatMeet) {
  Overrides changes = {"check={faults: [], messages: 1}", "queues.park.max-length=30"};
  for (unsigned relay = 0; relay < 31; ++relay) {
    EXPECT_FALSE(compile(pipeline(1, changes)).queues.front().fillable) << relay;
    changes.push_back(fmt::format("queues.r{}={{bindings: [{{exchange: x, key: q0}}]}}", relay));
    changes.push_back(
        fmt::format("consumers.r{0}={{queue: r{0}, ack: manual, handler: [{1}, ack]}}", relay,
                    publish_to("park", "confirm: none")));
  }
  EXPECT_TRUE(compile(pipeline(1, changes)).queues.front().fillable);
}

TEST(IndependentMessages, KeepAQueueThatOwesProgressToAnotherProducer) {
  const Design design = pipeline(
      2, {"consumers.c0.handler=[process, ack]", "queues.q0.guarantees=[]",
          "queues.q1.dead-letter-exchange=x", "queues.q1.dead-letter-routing-key=wait",
          "producers.other={exchange: x, keys: [q1]}",
          "check={guarantees: [progress], faults: [poison-message], max-faults: 1, messages: 1}"});
  EXPECT_EQ(found_in(design), ids_of(check(design, {.reductions = false})));
}

TEST(Branches, KeepAnOutsiderWhoDeclaresAVanishedExchangeAgain) {
  const Design design = one_queue(
      {"broker.version=4.1", "exchanges.events={alternate-exchange: spill}",
       "exchanges.spill={type: fanout, durable: true}",
       "queues.jobs={type: quorum, overflow: reject-publish, dead-letter-exchange: events}",
       "queues.jobs.dead-letter-strategy=at-least-once",
       "queues.stray={durable: true, message-ttl: 5, bindings: [{exchange: spill}]}",
       "queues.failed={durable: true, bindings: [{exchange: events, key: jobs}]}",
       "queues.monitor={bindings: [{exchange: events, key: other}]}",
       "consumers.watcher={queue: monitor}", "consumers.worker.on-failure=[reject]",
       "check={faults: [broker-crash, handler-error], messages: 1}"});
  EXPECT_THAT(found_in(design), Contains("message-expired@queue.stray"));
}

// One poison message leaves a dead letter for each of thirty queues.
TEST(Branches, ShareNoQueueThatTheirCopiesTogetherCanFill) {
  Design design =
      one_queue({"exchanges.all={type: fanout, durable: true}", "producers.app.exchange=all",
                 "queues.dlq={durable: true, max-length: 28}", "check={faults: [], messages: 1}"});
  for (int number = 0; number < 30; ++number) {
    design.queues.push_back({.name = "q" + std::to_string(number),
                             .bindings = {{"all"}},
                             .message_ttl = 5,
                             .dead_letter_exchange = "",
                             .dead_letter_routing_key = "dlq"});
  }
  const auto dlq = std::ranges::find(design.queues, "dlq", &Queue::name);
  EXPECT_TRUE(compile(design).queues[dlq - design.queues.begin()].fillable);
  dlq->max_length = 30;
  EXPECT_FALSE(compile(design).queues[dlq - design.queues.begin()].fillable);
}

TEST(Branches, KeepWhatIsOwedOnwardOfAQueueThatIsMissed) {
  EXPECT_THAT(found_in(pipeline(2, {"producers.app.keys=[park]", "producers.app.expects=[q0]",
                                    "queues.q0.guarantees=[]", "check.faults=[]"})),
              ElementsAre("partial-route@queue.q1"));
}

TEST(Stages, KeepAMarkerThatTakesAPoisonMessageRoundALoop) {
  const Design design =
      pipeline(2, {"check.guarantees=[progress]", "check.faults=[poison-message]",
                   "consumers.c0.on-failure=[reject]", "queues.q0.dead-letter-exchange=spare",
                   "consumers.c1.on-failure=[reject]", "queues.q1.dead-letter-exchange=x",
                   "queues.q1.dead-letter-routing-key=wait"});
  EXPECT_THAT(found_in(design), Contains("endless-redelivery@queue.q1"));
}

// Both the publish and the one that was to make up for it fail in one outage.
TEST(ShortOutages, KeepAHandlerThatFailsTwiceInOne) {
  const Design design = pipeline(
      2, {"consumers.c0.handler=[" + publish_to("q1") + ", ack]", "consumers.c0.max-attempts=3",
          "consumers.c0.on-failure=[retry]", "consumers.c0.on-exhausted=[ack]",
          "queues.q1.max-length-bytes=1000", "queues.q1.overflow=reject-publish",
          "check={faults: [broker-crash, broker-nack], max-faults: 2, messages: 1}"});
  EXPECT_THAT(found_in(design), IsSupersetOf({"acked-unprocessed@consumer.c0"}));
}

TEST(Challenge, TurnsAFalseHoldsIntoAViolation) {
  const auto design = std::make_shared<const Design>(
      one_queue({kAckFirst, "check.faults=[network-drop]", "queues.jobs.delivery-limit=1"}));
  Budget budget({});
  GuaranteeReport report = {.verdict = Verdict::Holds};
  EXPECT_THAT(GuaranteeCheck(design, Guarantee::NoSilentLoss, {}, budget).challenge(report),
              ElementsAre("delivery-limit@queue.jobs"));
  EXPECT_EQ(report.verdict, Verdict::Violated);
  EXPECT_EQ(replay(report.findings.at(0).trace).result, Replay::Result::Reproduced);
}

}  // namespace
}  // namespace ackcheck::test
