// Designs whose plain search would not end.
#include <gmock/gmock.h>

#include <ackcheck/properties/check.hpp>

#include "pipelines.hpp"
#include "support/findings.hpp"
#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using testing::ElementsAre;

Design with_producers(Design design, unsigned count) {
  for (unsigned number = 2; number <= count; ++number) {
    design.producers.push_back(design.producers.front());
    design.producers.back().name += std::to_string(number);
  }
  return design;
}

TEST(LargeDesigns, APipelineIsProvedStageByStage) {
  const Report report =
      check_up_to(50'000,
                  pipeline(12, {"check.guarantees=[no-silent-loss, at-least-once, progress]",
                                "check.faults=[broker-crash, network-drop, consumer-crash]"}))
          .report;
  EXPECT_EQ(report.verdict(), Verdict::Holds);
}

TEST(LargeDesigns, BatchesComeToRestUnderAnyNumberOfFaults) {
  const Report report =
      check_up_to(50'000,
                  pipeline(1, {"check.guarantees=[at-least-once, progress]", "check.messages=4",
                               "producers.app.confirm=batch", "check.max-faults=unlimited",
                               "check.faults=[broker-crash, network-drop, consumer-crash]"}))
          .report;
  EXPECT_EQ(report.verdict(), Verdict::Holds);
}

// One stop can pass a delivery from instance to instance, in any order (R14, R16).
TEST(LargeDesigns, ManyInstancesGoThroughAStop) {
  const auto verdict_for = [](Overrides changes) {
    changes.insert(changes.end(), {"check.guarantees=[no-silent-loss, progress]",
                                   "check.faults=[broker-crash]", "check.max-faults=1"});
    return check_up_to(50'000, pipeline(1, changes)).report.verdict();
  };
  const std::string quorum = "queues.q0.type=quorum";
  EXPECT_EQ(verdict_for({"consumers.c0.instances=50"}), Verdict::Holds);
  EXPECT_EQ(verdict_for({"consumers.c0.instances=20", quorum}), Verdict::Holds);
  EXPECT_EQ(verdict_for({"consumers.c0.instances=21", quorum}), Verdict::Violated);
  EXPECT_EQ(
      verdict_for({"consumers.c0.instances=12", quorum, "queues.q0.dead-letter-exchange=spare"}),
      Verdict::Holds);
}

TEST(LargeDesigns, RandomRunsLeaveTheSearchNothingToFind) {
  const Design design = with_producers(
      pipeline(1, {"check.guarantees=[in-order]", "check.faults=[handler-error]",
                   "check.max-faults=1", "consumers.c0.on-failure=[]", "consumers.c0.prefetch=5"}),
      20);
  const Report report = check_up_to(200'000, design).report;
  EXPECT_THAT(faults_by_id(report), ElementsAre(testing::Pair("overtaken@queue.q0", 1)));
  EXPECT_THAT(report.guarantees.front().gaps, testing::IsEmpty());
}

TEST(LargeDesigns, ATraceLeavesOutTheMessagesThatPlayNoPart) {
  const Design design =
      with_producers(pipeline(1, {"check.guarantees=[progress]", "check.faults=[poison-message]",
                                  "consumers.c0.instances=10"}),
                     20);
  const Report report = check_up_to(200'000, design).report;
  ASSERT_THAT(ids_of(report), ElementsAre("endless-redelivery@queue.q0"));
  const Trace& trace = report.guarantees.front().findings.front().trace;
  EXPECT_EQ(std::ranges::count(trace.steps, ActionKind::Send, &NamedStep::action), 1);
  EXPECT_EQ(replay(trace).result, Replay::Result::Reproduced);
}

// The poison message is published onward again and again, until it pushes the other one out.
TEST(LargeDesigns, CopiesThatMultiplyCanReachAnyLengthLimit) {
  const Design design = pipeline(
      2, {"check.faults=[poison-message]", "check.max-faults=1", "queues.q1.max-length=1000",
          "consumers.c0.handler=[" + publish_to("q1") + ", process, ack]"});
  EXPECT_NE(check_up_to(20'000, design).report.verdict(), Verdict::Holds);
}

}  // namespace
}  // namespace ackcheck::test
