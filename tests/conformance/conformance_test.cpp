// A fixed sample of both directions, on the RabbitMQ that ACKCHECK_BROKER names.
// tools/conformance/run runs the whole.
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <ackcheck/conformance/conformance.hpp>
#include <ackcheck/conformance/errors.hpp>
#include <ackcheck/conformance/reproduce.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/traces/wording.hpp>
#include <csignal>

#include "installation.hpp"
#include "support/cases.hpp"

namespace ackcheck::conformance {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

bool is_quick_to_stage(const Finding& finding) {
  const Faults slow = {Fault::PowerLoss, Fault::BrokerNack, Fault::NodeLoss};
  const Broker& broker = finding.trace.design->broker;
  return broker.nodes == 1 && broker.version == BrokerVersion::V4_2 &&
         std::ranges::none_of(finding.faults, [&](Fault fault) { return slow.contains(fault); });
}

std::vector<Design> violated_designs() {
  // With room for a second message, the broker gives it to the dead connection, and so the stale
  // ack of the cases finds nothing to settle.
  std::vector designs = {
      load_design(ACKCHECK_SOURCE_DIR "/tests/cases/designs/textbook.yaml",
                  {"consumers.biller.stale-acks=send",
                   "check={faults: [network-drop, handler-error], max-faults: 2}"})};
  for (const test::Case& row : test::load_cases()) {
    if (row.verdict == "violated" && row.design.broker.nodes == 1) designs.push_back(row.design);
  }
  return designs;
}

TEST(Counterexamples, OneOfEachCauseHappensOnTheBroker) {
  Reproducer reproducer(installation());
  std::set<Cause> causes;
  for (const Design& design : violated_designs()) {
    const Report report = check(design);
    for (const Finding& finding : report.guarantees.at(0).findings) {
      const Violation& violation = finding.trace.violation;
      if (!is_quick_to_stage(finding) || !causes.insert(violation.cause).second) continue;
      const Reproduction result = reproducer.reproduce(finding.trace, finding.run);
      // The broker is free to choose whether a message that nobody waits for reaches the disk.
      const bool is_race = violation.cause == Cause::NotWritten;
      EXPECT_TRUE(result.agreement == Agreement::Same ||
                  (is_race && result.agreement == Agreement::Allowed))
          << violation.id() << "\n"
          << name_of(result.agreement) << ": " << result.why << "\n"
          << result.in_model << "\n"
          << result.on_broker << "\n"
          << joined(result.record, "\n");
    }
  }
  EXPECT_GE(causes.size(), 25);
  EXPECT_TRUE(causes.contains(Cause::StaleAck));
}

TEST(Counterexamples, FaultsThatLastAreActedOut) {
  const std::string design = R"(
queues:
  q: {durable: true, dead-letter-exchange: "", dead-letter-routing-key: last}
  last: {durable: true, max-length: 1, overflow: reject-publish}
producers:
  p: {keys: [q], persistent: true, mandatory: true, confirm: single}
consumers:
  c: {queue: q, ack: manual, prefetch: 1}
check: {faults: [backlog], max-faults: 1, messages: 2}
)";
  const std::string resends = "producers.p.retries=2";
  const std::string processes = "check.guarantees=[at-least-once]";
  const std::string crashes = "check.faults=[broker-crash]";
  const std::vector<std::pair<ActionKind, Overrides>> cases = {
      {ActionKind::DropHead, {"queues.q.max-length=1000"}},
      {ActionKind::ExpireMessage, {"queues.q.message-ttl=100000"}},
      {ActionKind::BacklogFill,
       {"queues.q.max-length=1000", "queues.q.overflow=reject-publish", resends, processes}},
      {ActionKind::SendFails, {crashes, resends, processes}},
      {ActionKind::PublishFails,
       {crashes, "queues.q.type=quorum", "check.messages=1",
        "consumers.c.handler=[ack, {publish: {key: last, persistent: true, confirm: single}}]",
        "consumers.c.on-failure=[retry]", "consumers.c.max-attempts=3"}},
  };
  Reproducer reproducer(installation());
  for (const auto& [action, overrides] : cases) {
    const Report report = check(parse_design(design, "lasting.yaml", overrides));
    const auto has_action = [wanted = action](const Finding& finding) {
      return finding.trace.violation.cause != Cause::NotWritten &&
             std::ranges::count(finding.trace.steps, wanted, &NamedStep::action) > 0;
    };
    const std::vector<Finding>& findings = report.guarantees.at(0).findings;
    const auto finding = std::ranges::find_if(findings, has_action);
    ASSERT_NE(finding, findings.end()) << name_of(action);
    const Reproduction result = reproducer.reproduce(finding->trace, finding->run);
    EXPECT_EQ(result.agreement, Agreement::Same) << name_of(action) << ": " << result.why << "\n"
                                                 << joined(result.record, "\n");
  }
}

TEST(Schedules, AreBehavioursOfTheModel) {
  Campaign campaign = run_campaign(installation(), {.seed = 40, .schedules = 120});
  for (const Mismatch& mismatch : campaign.mismatches) {
    ADD_FAILURE() << "seed " << mismatch.seed << ": " << mismatch.what << "\n"
                  << write_design(mismatch.design) << joined(mismatch.record, "\n");
  }
  EXPECT_EQ(campaign.schedules, 120);
  for (const char* kind : {"confirmed", "nacked", "returned", "committed", "delivered",
                           "redelivered", "node-down", "unknown-tag", "left-in-queue"}) {
    EXPECT_GT(campaign.observations[kind], 0) << kind;
  }
}

// Each would make the model say "holds" of a design that loses messages.
const std::map<std::string, void (*)(Plan&)> kBrokenRules = {
    {"TransientMessagesSurviveARestart",  // R1
     [](Plan& plan) {
       for (CopyKind& copy_kind : plan.copy_kinds) copy_kind.persistent = true;
     }},
    {"TheDeliveryLimitAllowsOneMore",  // D9
     [](Plan& plan) {
       for (QueuePlan& queue : plan.queues) {
         if (queue.delivery_limit != kUnlimited) ++queue.delivery_limit;
       }
     }},
    {"AFullQueueRefusesInsteadOfDropping",  // L1
     [](Plan& plan) {
       for (QueuePlan& queue : plan.queues) {
         if (queue.overflow == Overflow::DropHead) queue.overflow = Overflow::RejectPublish;
       }
     }},
};

class BrokenRule : public testing::TestWithParam<std::string> {};

TEST_P(BrokenRule, IsCaught) {
  // A few seeds at a time, since a campaign leaves its crash until last.
  CampaignOptions options = {.seed = 10,
                             .schedules = 16,
                             .stops_at_difference = true,
                             .patience = 5s,
                             .alter_model = kBrokenRules.at(GetParam())};
  Campaign broken;
  for (; broken.mismatches.empty() && options.seed < 200; options.seed += options.schedules) {
    broken = run_campaign(installation(), options);
  }
  ASSERT_FALSE(broken.mismatches.empty());
  const Mismatch& caught = broken.mismatches.front();
  EXPECT_THAT(caught.what, HasSubstr("model"));
  // It is the broken rule that fails, and not the schedule.
  EXPECT_TRUE(
      run_campaign(installation(), {.seed = caught.seed, .schedules = 1}).mismatches.empty());
  std::cout << GetParam() << " is caught by seed " << caught.seed << ": " << caught.what << "\n";
}

INSTANTIATE_TEST_SUITE_P(Model, BrokenRule,
                         testing::Values("TransientMessagesSurviveARestart",
                                         "TheDeliveryLimitAllowsOneMore",
                                         "AFullQueueRefusesInsteadOfDropping"),
                         [](const auto& test) { return test.param; });

TEST(Broker, LeavesNoProcessOrFileAfterCtrlC) {
  const auto folder =
      std::filesystem::temp_directory_path() / ("ackcheck-" + std::to_string(getpid()));
  std::filesystem::create_directory(folder);
  setenv("TMPDIR", folder.c_str(), 1);
  const auto interrupt = [&](Plan& /*plan*/) {
    EXPECT_FALSE(std::filesystem::is_empty(folder));
    std::raise(SIGINT);
  };
  EXPECT_THROW(run_campaign(installation(), {.alter_model = interrupt}), Interrupted);
  setenv("TMPDIR", folder.parent_path().c_str(), 1);
  EXPECT_TRUE(std::filesystem::is_empty(folder));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);  // No child is left.
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace ackcheck::conformance
