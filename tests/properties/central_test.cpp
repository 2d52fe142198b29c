// Confirm + mandatory + persistence + manual ack never silently loses a message under the four
// faults, and none of them can be done without. docs/library.md states the conditions.
#include <gmock/gmock.h>

#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/traces/svg.hpp>
#include <set>

#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using testing::HasSubstr;

bool processes_a_message_that_met_a_fault(Events events) {
  std::set<MessageNumber> in_flight;
  std::set<MessageNumber> met_a_fault;
  for (const Event& event : events) {
    if (event.kind == EventKind::Published && !event.again) in_flight.insert(event.message);
    if (event.kind == EventKind::FaultStruck)
      met_a_fault.insert(in_flight.begin(), in_flight.end());
    if (event.kind != EventKind::Processed) continue;
    if (met_a_fault.contains(event.message)) return true;
    in_flight.erase(event.message);
  }
  return false;
}

// What the runs really did, as opposed to what their designs declared.
struct Occurred {
  LabTally tally;
  EnumSet<ExchangeType> types;
  EnumSet<Confirm> modes;
  std::uint64_t telling_runs = 0;

  void add(const Design& design, const LabRun& run) {
    tally.add(run);
    telling_runs += processes_a_message_that_met_a_fault(run.events) ? 1 : 0;
    for (const Event& event : run.events) {
      for (const Exchange& exchange : design.exchanges) {
        if (event.kind == EventKind::Enqueued && event.actor.name == exchange.name)
          types.insert(exchange.type);
      }
      for (const Producer& producer : design.producers) {
        if (event.kind == EventKind::Forgotten && event.actor.name == producer.name)
          modes.insert(producer.confirm);
      }
    }
  }
};

TEST(Central, TheProtectionsNeverSilentlyLoseAMessage) {
  Occurred occurred;
  ASSERT_TRUE(holds_in(3000, [&] {
    const Design design = *gen::designs(textbook_conditions());
    occurred.add(design, rc_assert_survives(design, *gen::fault_schedules(design)));
  }));
  std::cout << occurred.tally << "; a message met a fault and was then processed in "
            << occurred.telling_runs << "\n";
  for (const Fault fault : textbook_conditions().faults->values())
    EXPECT_GT(occurred.tally.faults[fault], 0U) << name_of(fault);
  EXPECT_EQ(occurred.types, EnumSet<ExchangeType>::all());
  using enum Confirm;
  EXPECT_EQ(occurred.modes, (EnumSet<Confirm>{Single, Batch, Async, Transaction}));
  EXPECT_GE(4 * occurred.telling_runs, occurred.tally.runs);
  EXPECT_EQ(occurred.tally.restless_runs, 0U);
}

TEST(Central, ItHoldsUnderEverySchedule) {
  Constraints small = textbook_conditions();
  small.most_producers = small.most_instances = 1;
  small.most_queues = small.most_consumers = small.most_messages = small.most_faults = 2;
  EXPECT_TRUE(holds_in(
      40, [&] { RC_ASSERT(name_of(check_small(*gen::designs(small)).verdict()) == "holds"); }));
}

TEST(Central, ItNeedsItsConditions) {
  for (const Feature feature : {Feature::Limits, Feature::ShortLived, Feature::PartialRoutes,
                                Feature::IgnoredFailures, Feature::Handling}) {
    Constraints wider = textbook_conditions();
    wider.features.insert(feature);
    const testing::AssertionResult result = holds_in(3000, [&] {
      const Design design = *gen::designs(wider);
      rc_assert_survives(design, *gen::fault_schedules(design));
    });
    EXPECT_THAT(result.message(), HasSubstr("no-silent-loss is violated")) << name_of(feature);
  }
}

TEST(Central, WithoutAnyOneProtectionTheLossIsFoundShrunkAndDrawn) {
  using enum Cause;
  const std::map<Protection, std::set<Cause>> causes = {
      {Protection::Confirm, {LostInFlight, NotWritten, Unroutable}},
      {Protection::Mandatory, {Unroutable}},
      {Protection::Persistent, {TransientMessage}},
      {Protection::DurableQueue, {TransientQueue}},
      {Protection::ManualAck, {AutoAck}}};
  for (const auto& [protection, expected] : causes) {
    SCOPED_TRACE(name_of(protection));
    const Design design = without(textbook(), protection);
    const testing::AssertionResult result =
        holds_in(1000, [&] { rc_assert_survives(design, *gen::fault_schedules(design)); });
    ASSERT_FALSE(result);
    EXPECT_THAT(result.message(), HasSubstr("is gone, and nobody was told"));

    const Replay again = replay(load_trace(after("Trace: ", result.message())));
    ASSERT_EQ(again.result, Replay::Result::Reproduced);
    EXPECT_THAT(expected, testing::Contains(again.finding->trace.violation.cause));
    EXPECT_LE(again.finding->faults.size(), 2U);
    EXPECT_LE(again.run.steps.size(), 7U);
    EXPECT_THAT(render_svg(formats::read_input(after("Chart: ", result.message())).text),
                HasSubstr("LOST"));
  }
}

TEST(Shrinking, EverySeedEndsWithinTwoStepsOfTheShortestTrace) {
  constexpr unsigned kSeeds = 100;
  for (const Protection protection : EnumSet<Protection>::all().values()) {
    const Design design = without(textbook(), protection);
    std::map<std::string, std::size_t> shortest;
    const Report searched = check(design, {.reductions = false});
    for (const Finding& finding : searched.guarantees.front().findings)
      shortest[finding.trace.violation.id()] = finding.trace.steps.size();
    const auto expect_short = [&](const Trace& trace, std::string_view way) {
      EXPECT_LE(trace.steps.size(), shortest.at(trace.violation.id()) + 2)
          << trace.violation.id() << " without " << name_of(protection) << ", seed "
          << trace.seed.value() << " of " << way;
    };

    std::uint64_t seed = 1;
    for (unsigned failed = 0; failed < kSeeds; ++failed) {
      const ExperimentReport report = simulate(Experiment{design}, {.seed = seed});
      expect_short(report.failure.value().trace, "an experiment");
      seed = report.failure->trace.seed.value() + 1;
    }
    seed = 1;
    for (std::set<std::uint64_t> failed; failed.size() < kSeeds; seed = *failed.rbegin() + 1) {
      const Report report = simulate(design, {.seed = seed, .runs = 200, .limits = {.threads = 1}});
      ASSERT_EQ(report.verdict(), Verdict::Violated);
      for (const Finding& finding : report.guarantees.front().findings) {
        expect_short(finding.trace, "simulate");
        failed.insert(finding.trace.seed.value());
      }
    }
  }
}

}  // namespace
}  // namespace ackcheck::test
