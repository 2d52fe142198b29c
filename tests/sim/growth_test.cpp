// Memory grows in step with the design.
#include <gmock/gmock.h>

#include <ackcheck/sim/parts.hpp>
#include <ackcheck/traces/story.hpp>

#include "large.hpp"
#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

TEST(Growth, TheQueuesOfAChainShareTheirListsOfExpectations) {
  const Plan plan = compile(chain(100));
  std::set<const Index*> stored;
  for (const CopyKind& copy_kind : plan.copy_kinds) {
    EXPECT_EQ(copy_kind.expected.all.size(), 100 - copy_kind.queue);
    for (const SharedIndexes* list :
         {&copy_kind.expected.all, &copy_kind.expected.tracked, &copy_kind.meets}) {
      for (const Index& expectation : *list) stored.insert(&expectation);
    }
  }
  EXPECT_LE(stored.size(), 200U);
}

TEST(Growth, AStageHasOnlyWhatItTouches) {
  const std::vector<PipelineStage> stages = stages_of(compile(chain(100)));
  ASSERT_EQ(stages.size(), 101U);
  for (const PipelineStage& stage : stages) {
    EXPECT_LE(stage.plan.queues.size(), 2U);
    EXPECT_LE(stage.plan.expectations.size(), 3U);
  }
}

TEST(Growth, StagesThatAreAlikeAreSearchedOnce) {
  const Report longer = check(chain(100), kWithoutChallenge);
  EXPECT_EQ(longer.verdict(), Verdict::Holds);
  EXPECT_EQ(longer.stats.states, check(chain(5), kWithoutChallenge).stats.states);
}

TEST(Growth, OneFlawAmongStagesThatAreAlikeIsFound) {
  for (const char* flaw :
       {"queues.q0={}", "queues.q3={}", "queues.q5={}",
        "consumers.c2.handler.1.publish.confirm=none", "consumers.c4.on-failure=[reject]"}) {
    const Design design =
        with_overrides(chain(6), {flaw, "check.max-faults=1", "check.messages=1"});
    EXPECT_EQ(check(design, kWithoutChallenge).verdict(), Verdict::Violated) << flaw;
  }
}

std::size_t events_in(const Report& report) {
  std::size_t events = 0;
  for (const Finding& finding : report.guarantees.front().findings) {
    for (const RunStep& step : finding.run.steps)
      events += step.events.size() + step.changed.size();
  }
  return events;
}

TEST(Growth, TheFindingsOfAFanOutGrowWithItsWidth) {
  EXPECT_LE(events_in(check(fan_out(100))), 2 * events_in(check(fan_out(50))) + 100);
}

TEST(Growth, AStoryWithoutItsBystandersIsStillTrue) {
  const Report report = check(fan_out(50));
  const auto story = [&](const std::string& id) {
    std::string text;
    for (const Finding& finding : report.guarantees.front().findings) {
      if (finding.trace.violation.id() != id) continue;
      text = story_text(story_of(finding.trace, finding.run), false, 0);
    }
    return text;
  };
  EXPECT_THAT(story("refused-unnoticed@queue.q0"), testing::HasSubstr("and 46 more"));
  EXPECT_THAT(story("refused-unnoticed@queue.q49"),
              testing::HasSubstr("No copy of m1 is left for q49"));
}

}  // namespace
}  // namespace ackcheck::test
