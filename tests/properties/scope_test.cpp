// What a verdict says about its own reach.
#include <gmock/gmock.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/render.hpp>
#include <ackcheck/traces/trace_file.hpp>

#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Design direct(const Overrides& changes) {
  return load_design(ACKCHECK_SOURCE_DIR "/tests/cases/combinations/direct.yaml", changes);
}

Design never_acks(unsigned prefetch) {
  return direct({"check={guarantees: [at-least-once], faults: []}", "consumers.c.handler=[process]",
                 "consumers.c.prefetch=" + std::to_string(prefetch)});
}

TEST(LargeNumbers, TheTraceIsARunOfTheTrueSize) {
  const Design design = never_acks(40);
  for (const Report& report : {check(design), simulate(design, {.runs = 20})}) {
    ASSERT_THAT(ids_of(report), ElementsAre("starved@queue.q"));
    const Trace trace = parse_trace(write_trace(report.guarantees[0].findings[0].trace), "t.json");
    EXPECT_EQ(trace.design->consumers[0].prefetch, 40U);
    EXPECT_EQ(std::ranges::count(trace.steps, ActionKind::Send, &NamedStep::action), 41);
    EXPECT_EQ(replay(trace).result, Replay::Result::Reproduced);
  }
}

TEST(LargeNumbers, OneTooLargeToShowIsNoPass) {
  Design design = never_acks(65'535);
  design.consumers[0].instances = 2;
  const Report report = check(design);
  EXPECT_EQ(report.verdict(), Verdict::Inconclusive);
  EXPECT_THAT(report.guarantees[0].gaps, ElementsAre(HasSubstr("prefetch 65535 of consumer c")));
}

TEST(LargeNumbers, ADesignThatGivesTheDefaultStillGivesItWhenWritten) {
  Design design = never_acks(40);
  EXPECT_FALSE(gives_messages(parse_design(write_design(design), "d.yaml").check));
  give_messages(design.check, 2);
  EXPECT_TRUE(gives_messages(parse_design(write_design(design), "d.yaml").check));
}

TEST(EmptyPasses, TheFirstLineSaysThatNoConsumerIsReached) {
  const auto text_for = [](const Overrides& changes) {
    const Design design = direct(changes);
    return report_text(design, check(design));
  };
  const std::string typo = "producers.p.keys=[typo]";
  EXPECT_THAT(text_for({typo, "check.faults=[]"}),
              StartsWith("no-silent-loss: HOLDS, but no message can ever reach a consumer\n"));
  EXPECT_THAT(text_for({typo, "check.faults=[]", "producers.p.mandatory=false"}),
              StartsWith("no-silent-loss: VIOLATED, 1 way to lose a message, and no message can"));
  EXPECT_THAT(text_for({"check.faults=[]"}), StartsWith("no-silent-loss: HOLDS\n"));
}

TEST(EmptyPasses, ASimulationThatProcessesNothingIsInconclusive) {
  EXPECT_EQ(simulate(direct({"consumers=null", "check.guarantees=[in-order]"})).verdict(),
            Verdict::Inconclusive);
}

TEST(Assumptions, NameTheBoundOnRepeatsOnlyWhereItLeftARunOut) {
  const auto assumed_for = [](const std::string& on_failure) {
    return check(direct({"check={guarantees: [no-duplicates], faults: [poison-message]}",
                         "consumers.c.on-failure=" + on_failure}),
                 {.reductions = false})
        .assumptions;
  };
  EXPECT_THAT(assumed_for("[close]"), Contains(HasSubstr("pile up")));
  EXPECT_THAT(assumed_for("[requeue]"), Not(Contains(HasSubstr("pile up"))));
}

}  // namespace
}  // namespace ackcheck::test
