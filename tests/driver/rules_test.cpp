// Rules that real brokers have shown the model, each with a design whose verdict turns on it.
#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/sim/steps.hpp>

#include "support/findings.hpp"

namespace ackcheck {
namespace {

using Ids = std::set<std::string>;

constexpr std::string_view kDesign = R"(
queues:
  jobs: {durable: true}
  failed: {type: quorum}
producers:
  app: {keys: [jobs], confirm: single, mandatory: true, persistent: true}
consumers:
  worker: {queue: jobs, ack: manual, prefetch: 1}
check: {faults: [broker-crash], max-faults: 1}
)";

Ids findings_with(Overrides overrides, const Overrides& more = {}) {
  overrides.insert(overrides.end(), more.begin(), more.end());
  const Report report = check(parse_design(kDesign, "design", overrides));
  EXPECT_NE(report.verdict(), Verdict::Inconclusive);
  return test::ids_of(report);
}

TEST(ObservedRules, AClassicQueueOverItsLimitDropsItsHeadOnStarting) {  // R15
  const Overrides full = {"queues.jobs.max-length=1", "queues.jobs.overflow=reject-publish"};
  EXPECT_EQ(findings_with(full), Ids{"dropped-head@queue.jobs"});
  EXPECT_EQ(findings_with(full, {"queues.jobs.type=quorum"}), Ids{});
  const Overrides by_backlog = {"queues.jobs.max-length=1000",
                                "check={faults: [backlog, broker-crash], max-faults: 2}"};
  EXPECT_EQ(findings_with(full, by_backlog), Ids{"dropped-head@queue.jobs"});
}

TEST(ObservedRules, OneCrashCanCountTwiceWithTwoConsumers) {  // R14
  const Overrides limited = {"queues.jobs={type: quorum, delivery-limit: 1}"};
  EXPECT_EQ(findings_with(limited), Ids{});
  EXPECT_EQ(findings_with(limited, {"consumers.worker.instances=2"}),
            Ids{"delivery-limit@queue.jobs"});
}

TEST(ObservedRules, ADeadLetterCanBeLostAsTheNodeStarts) {  // R17
  const Overrides strict = {R"(queues.jobs={type: quorum, delivery-limit: 0,
                               dead-letter-exchange: "", dead-letter-routing-key: failed})"};
  EXPECT_TRUE(findings_with(strict).contains("dead-letter-refused@queue.jobs"));
  EXPECT_EQ(findings_with(strict, {"queues.jobs.dead-letter-strategy=at-least-once",
                                   "queues.jobs.overflow=reject-publish"}),
            Ids{});
}

TEST(ObservedRules, AfterAKillADeadLetterCanBeSentAgain) {  // R19
  const Overrides parks = {
      R"(queues.jobs={type: quorum, dead-letter-exchange: "", dead-letter-routing-key: failed})",
      "consumers.worker.on-failure=[reject]", "consumers.mender={queue: failed, ack: manual}",
      "check={guarantees: [no-duplicates], faults: [handler-error, broker-crash], max-faults: 2}"};
  EXPECT_TRUE(findings_with(parks).contains("second-copy@queue.failed"));
  EXPECT_FALSE(findings_with(parks, {"queues.jobs.type=classic", "queues.jobs.durable=true"})
                   .contains("second-copy@queue.failed"));
}

TEST(ObservedRules, ADeadLetterCanBeOvertakenWithoutAnyFault) {  // D22
  const Overrides detour = {R"(queues.failed={type: quorum, message-ttl: 0,
                               dead-letter-exchange: "", dead-letter-routing-key: jobs})",
                            "check={guarantees: [in-order], faults: []}",
                            "producers.app.confirm=async"};
  EXPECT_EQ(findings_with(detour, {"producers.app.keys=[failed]"}), Ids{});
  EXPECT_EQ(findings_with(detour, {"producers.app.keys=[failed, jobs]"}),
            Ids{"overtaken@queue.jobs"});
}

TEST(ObservedRules, AHeldDeadLetterThatIsRefusedIsOvertaken) {  // D5
  const Overrides delayed = {R"(queues.failed={type: quorum, message-ttl: 1000,
                                overflow: reject-publish, dead-letter-strategy: at-least-once,
                                dead-letter-exchange: "", dead-letter-routing-key: jobs})",
                             "check={guarantees: [in-order], faults: [backlog]}",
                             "producers.app.keys=[failed]"};
  EXPECT_EQ(findings_with(delayed), Ids{});
  const Ids overtaken = {"overtaken@queue.jobs"};
  EXPECT_EQ(findings_with(delayed, {"queues.jobs.declared-by-consumer=true"}), overtaken);
  for (const std::string limit : {"1", "1000"}) {
    const Overrides full = {"queues.jobs.overflow=reject-publish",
                            "queues.jobs.max-length=" + limit};
    EXPECT_EQ(findings_with(delayed, full), overtaken);
  }
}

TEST(ObservedRules, Before42ARequeueDropsTheHeadsOfAQuorumQueueNewestFirst) {  // D23
  // The worker holds two messages, and the queue has room for none.
  const Overrides spills = {
      R"(queues.jobs={type: quorum, max-length: 0, guarantees: [],
                      dead-letter-exchange: "", dead-letter-routing-key: failed})",
      "consumers.worker.prefetch=2", "consumers.mender={queue: failed, ack: manual, prefetch: 1}",
      "check={guarantees: [in-order], faults: [broker-crash], max-faults: 1, messages: 2}"};
  for (const std::string version : {"3.13", "4.0", "4.1"}) {
    EXPECT_EQ(findings_with(spills, {"broker.version=" + version}), Ids{"overtaken@queue.failed"});
  }
  EXPECT_EQ(findings_with(spills), Ids{});
}

TEST(ObservedRules, AQuorumQueueThatIsDeclaredJustBeforeAKillIsNotVouchedFor) {  // R18
  const auto report_with = [](const std::string& change) {
    const Overrides late = {"queues.jobs={type: quorum, declared-by-consumer: true}", change};
    return check(parse_design(kDesign, "design", late));
  };
  EXPECT_THAT(report_with("broker.nodes=1").guarantees.at(0).gaps,
              testing::ElementsAre(testing::HasSubstr("R18")));
  for (const char* change : {"broker.nodes=3", "check.faults=[network-drop]",
                             "queues.jobs.declared-by-consumer=false"}) {
    EXPECT_EQ(report_with(change).verdict(), Verdict::Holds) << change;
  }
}

TEST(ObservedRules, AVerdictNamesWhatItAssumesOfClassicQueues) {  // R10, C8
  using testing::Contains, testing::HasSubstr, testing::Not;
  const auto assumed = [](const Overrides& changes) {
    return check(parse_design(kDesign, "design", changes)).assumptions;
  };
  EXPECT_THAT(assumed({"check.guarantees=[in-order]"}), Contains(HasSubstr("like size")));
  EXPECT_THAT(assumed({}), Not(Contains(HasSubstr("like size"))));
  EXPECT_THAT(assumed({}), Contains(HasSubstr("cancels")));
}

TEST(ObservedRules, AQueueThatGoesWithItsConsumerDeadLettersNothing) {  // L8
  EXPECT_EQ(findings_with({R"(queues.jobs={durable: true, auto-delete: true, message-ttl: 0,
                              dead-letter-exchange: "", dead-letter-routing-key: failed})",
                           "check.faults=[consumer-crash]"}),
            Ids{"auto-deleted@queue.jobs"});
}

TEST(ObservedRules, ARejectedMessageReachesAQuorumQueueFlagged) {  // D20
  const Overrides second_chance = {
      R"(queues.jobs={type: quorum, dead-letter-exchange: "", dead-letter-routing-key: failed})",
      "consumers.worker.on-failure=[reject]",
      R"(consumers.mender={queue: failed, ack: manual, on-failure: [requeue],
                           on-redelivered-failure: [reject]})",
      "check={faults: [handler-error], max-faults: 2}"};
  EXPECT_EQ(findings_with(second_chance), Ids{"rejected@queue.failed"});
  EXPECT_EQ(findings_with(second_chance, {"broker.version=3.13"}), Ids{});
}

TEST(ObservedRules, AClosedChannelKeepsTheOrderOfAQuorumQueueWithNoLimit) {  // K2a
  EXPECT_EQ(findings_with({"queues.jobs={type: quorum, delivery-limit: -1}",
                           "check={guarantees: [in-order], faults: [consumer-crash]}"}),
            Ids{});
}

TEST(ObservedRules, AQueueDeliversBetweenTheMessagesOfACommit) {  // L21
  // Only because the first of two can leave at once does a commit of both ever succeed.
  const Design design =
      parse_design(kDesign, "design",
                   {"queues.jobs={durable: true, max-length: 1, overflow: reject-publish}",
                    "producers.app.confirm=transaction"});
  const Plan plan = compile(design);
  const auto world = make_growable_world(plan);
  const std::array first = {ackcheck::Answer{Question::DeliversFirst, 0, 0, 1}};
  using enum ActionKind;
  for (const ActionKind kind : {Connect, Send, Send, Commit, Route}) {
    ScriptedChooser chooser(first);
    world->apply({kind, 0}, chooser);
  }
  EXPECT_EQ(world->contents(0, 0).size, 2);
}

}  // namespace
}  // namespace ackcheck
