// Matchers for GoogleTest, and assertions for the inside of a RapidCheck property. A failure tells
// its story and how to reproduce it, and writes its chart and its trace file into the folder that
// ACKCHECK_OUT names, or else into ackcheck-out.
#pragma once

#include <gmock/gmock-matchers.h>

#include <ackcheck/testing/generators.hpp>

namespace ackcheck {

// EXPECT_THAT(design, Guarantees(Guarantee::NoSilentLoss)) checks exhaustively; an inconclusive
// verdict fails. No guarantees means those that the design asks for.
::testing::Matcher<const Design&> Guarantees(GuaranteeSet guarantees = {},
                                             const CheckOptions& options = {});
inline ::testing::Matcher<const Design&> Guarantees(Guarantee guarantee,
                                                    const CheckOptions& options = {}) {
  return Guarantees(GuaranteeSet{guarantee}, options);
}

// A check finds this cause. Unlike Not(Guarantees()), it does not match an inconclusive verdict.
::testing::Matcher<const Design&> Violates(Cause cause, const CheckOptions& options = {});

// A saved trace as a regression test: its steps do not end in its finding on this design, and no
// other run within the trace's bounds does.
::testing::Matcher<const Design&> IsCuredOf(const std::string& trace_file);

// EXPECT_THAT(experiment, SurvivesSimulation()): no run fails, and the pass is not an empty one.
// ACKCHECK_SEED in the environment makes it run that one seed.
::testing::Matcher<const Experiment&> SurvivesSimulation(const SimulateOptions& options = {});

// Inside a property, where EXPECT_THAT would neither stop nor shrink it.
void rc_assert_guarantees(const Design& design, GuaranteeSet guarantees = {},
                          const CheckOptions& options = {});
// Runs the schedule, and tags the case with the faults that struck, or with "no fault struck".
LabRun rc_assert_survives(Lab& lab, const FaultSchedule& schedule);
LabRun rc_assert_survives(const Design& design, const FaultSchedule& schedule);

std::ostream& operator<<(std::ostream& out, const Experiment& experiment);
// "1,000 runs; broker-crash struck in 412; ..."
std::ostream& operator<<(std::ostream& out, const LabTally& tally);

}  // namespace ackcheck
