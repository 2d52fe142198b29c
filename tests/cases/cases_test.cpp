#include "support/cases.hpp"

#include <gmock/gmock.h>

#include <ackcheck/properties/check.hpp>

#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

TEST(Cases, EachHasItsExpectedVerdictAndEveryTraceReplays) {
  const std::vector<Case> cases = load_cases();
  ASSERT_GT(cases.size(), 200U);
  for (const Case& each : cases) {
    SCOPED_TRACE(each.row);
    const Report report = check(each.design);
    EXPECT_EQ(name_of(report.verdict()), each.verdict);
    EXPECT_THAT(report.guarantees.front().gaps, testing::IsEmpty());
    for (const Finding& finding : report.guarantees.front().findings) {
      const Replay again = replay(finding.trace);
      ASSERT_EQ(again.result, Replay::Result::Reproduced);
      EXPECT_EQ(again.finding.value().trace.steps, finding.trace.steps);
    }
  }
}

TEST(Cases, ReductionsChangeNoFinding) {
  for (const Case& each : load_cases()) {
    if (each.design.queues.size() > 4) continue;  // Whole systems are too large without them.
    SCOPED_TRACE(each.row);
    EXPECT_EQ(faults_by_id(check(each.design)),
              faults_by_id(check(each.design, {.reductions = false})));
  }
}

TEST(Cases, SimulationAgreesWithSearch) {
  for (const Case& each : load_cases()) {
    SCOPED_TRACE(each.row);
    const Report simulated = simulate(each.design, {.runs = 2000});
    EXPECT_EQ(name_of(simulated.verdict()), each.verdict == "holds" ? "not-found" : each.verdict);
    EXPECT_THAT(ids_of(simulated), testing::IsSubsetOf(ids_of(check(each.design))));
  }
}

}  // namespace
}  // namespace ackcheck::test
