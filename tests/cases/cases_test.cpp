#include "support/cases.hpp"

#include <gmock/gmock.h>

#include <ackcheck/properties/check.hpp>
#include <ackcheck/sim/growable_world.hpp>
#include <ackcheck/sim/random.hpp>

#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

TEST(Cases, EachHasItsExpectedVerdictAndEveryTraceReplays) {
  const std::vector<Case> cases = load_cases();
  ASSERT_GT(cases.size(), 200U);
  for (const Case& each : cases) {
    SCOPED_TRACE(each.row);
    const Report report = check(each.design, kWithoutChallenge);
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
    // Without them, whole systems are too large and unlimited faults never end.
    if (each.design.queues.size() > 4 || each.design.check.max_faults == kUnlimited) continue;
    SCOPED_TRACE(each.row);
    EXPECT_EQ(faults_by_id(check(each.design, kWithoutChallenge)),
              faults_by_id(check(each.design, {.reductions = false, .challenges_holds = false})));
  }
}

TEST(Cases, SimulationAgreesWithSearch) {
  for (const Case& each : load_cases()) {
    SCOPED_TRACE(each.row);
    Report simulated = simulate(each.design, {.runs = 300});
    if (each.verdict == "violated" && simulated.verdict() != Verdict::Violated) {
      simulated = simulate(each.design, {.runs = 100'000});
    }
    EXPECT_EQ(name_of(simulated.verdict()), each.verdict == "holds" ? "not-found" : each.verdict);
    EXPECT_THAT(ids_of(simulated),
                testing::IsSubsetOf(ids_of(check(each.design, kWithoutChallenge))));
  }
}

TEST(Cases, EveryCauseIsFoundInSome) {
  EnumSet<Cause> unfound = EnumSet<Cause>::all();
  unfound.erase(Cause::None);
  for (const Case& each : load_cases()) {
    const Report report = check(each.design);
    for (const Finding& finding : report.guarantees.front().findings) {
      unfound.erase(finding.trace.violation.cause);
    }
  }
  for (const Cause cause : unfound.values()) ADD_FAILURE() << name_of(cause);
}

TEST(Cases, EveryActionIsTakenAndTellsWhatItDoes) {
  EnumSet<ActionKind> untaken = EnumSet<ActionKind>::all();
  Random random(1);
  for (const Case& each : load_cases()) {
    const Plan plan = compile(each.design);
    const std::unique_ptr<GrowableWorld> world = make_growable_world(plan);
    std::vector<RawEvent> events;
    world->observe(&events);
    for (int step = 0; step < 2000; ++step) {
      if (step % 40 == 0) world->reset();
      const auto actions = random.one_in(8) ? world->fault_actions() : world->ordinary_actions();
      if (actions.empty()) continue;
      const Action action = actions[random.below(actions.size())];
      events.clear();
      world->apply(action, random);
      ASSERT_FALSE(events.empty()) << name_of(action.kind) << " in " << each.row;
      untaken.erase(action.kind);
    }
  }
  for (const ActionKind kind : untaken.values()) ADD_FAILURE() << name_of(kind);
}

}  // namespace
}  // namespace ackcheck::test
