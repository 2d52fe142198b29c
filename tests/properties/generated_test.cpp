// What must be true of the model, the search and the simulator for any design at all.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/sim/play.hpp>
#include <ackcheck/sim/random.hpp>
#include <algorithm>

#include "support/findings.hpp"
#include "support/property.hpp"

namespace ackcheck::test {
namespace {

constexpr Constraints kSmall = {.most_producers = 1, .most_instances = 1, .most_faults = 1};

Report simulate_small(const Design& design, unsigned threads = 1, std::uint64_t runs = 10) {
  return simulate(design, {.runs = runs, .limits = {.threads = threads}});
}

bool is_complete(const Report& report) {
  return std::ranges::all_of(report.guarantees,
                             [](const GuaranteeReport& each) { return each.gaps.empty(); });
}

std::vector<Finding> findings_of(const Report& report) {
  std::vector<Finding> findings;
  for (const GuaranteeReport& each : report.guarantees)
    findings.insert(findings.end(), each.findings.begin(), each.findings.end());
  return findings;
}

// Designs whose copies multiply are left to the search, which knows when to give up.
Design any_design_with_a_complete_check(Report& report) {
  Design design = *gen::designs(kSmall);
  report = check_small(design);
  RC_PRE(is_complete(report));
  return design;
}

TEST(Generated, WhateverSimulationFindsSearchFinds) {
  std::size_t found = 0;
  EXPECT_TRUE(holds_in(100, [&] {
    Report searched;
    const Design design = any_design_with_a_complete_check(searched);
    const std::map<std::string, std::size_t> fewest_faults = faults_by_id(searched);
    for (const auto& [id, faults] : faults_by_id(simulate_small(design))) {
      RC_LOG() << id << "\n";
      RC_ASSERT(fewest_faults.contains(id));
      RC_ASSERT(fewest_faults.at(id) <= faults);
      ++found;
    }
    const LabRun run = Lab({design}).run(*gen::fault_schedules(design));
    if (run.failure && !run.failure->needs_code)
      RC_ASSERT(fewest_faults.contains(run.failure->trace.violation.id()));
  }));
  EXPECT_GT(found, 30U);
}

TEST(Generated, SearchLetsAConsumerComeLateToAQueueWithNoRoom) {
  const Design design =
      with_overrides(textbook(), {"queues.billing.max-length=0", "check.faults=[]"});
  EXPECT_THAT(design, Violates(Cause::DroppedHead));
}

TEST(Generated, AnExchangeThatIsNotModelledMayNameAMissingAlternate) {
  const Overrides unused = {"exchanges.late={not-modelled: a plugin, alternate-exchange: missing}"};
  EXPECT_THAT(with_overrides(textbook(), unused), Guarantees());
}

TEST(Generated, EveryReportedTraceReplaysToItsFinding) {
  std::size_t replayed = 0;
  EXPECT_TRUE(holds_in(120, [&] {
    Report searched;
    const Design design = any_design_with_a_complete_check(searched);
    for (const Report& report : {searched, simulate_small(design)}) {
      for (const Finding& finding : findings_of(report)) {
        RC_LOG() << finding.trace.violation.id() << "\n";
        const Replay again = replay(parse_trace(write_trace(finding.trace), "trace.json"));
        RC_ASSERT(again.result == Replay::Result::Reproduced);
        RC_ASSERT(write_trace(again.finding->trace) == write_trace(finding.trace));
        ++replayed;
      }
    }
  }));
  EXPECT_GT(replayed, 50U);
}

TEST(Generated, AllowingMoreFaultsTakesNoFindingAway) {
  std::size_t violated = 0;
  EXPECT_TRUE(holds_in(120, [&] {
    Report fewer;
    Design design = any_design_with_a_complete_check(fewer);
    design.check.faults.insert(*rc::gen::elementOf(Faults::all().values()));
    design.check.max_faults += *rc::gen::inRange(0U, 2U);
    const Report more = check_small(design);
    if (fewer.verdict() != Verdict::Violated) return;
    ++violated;
    RC_ASSERT(more.verdict() != Verdict::Holds);
    if (is_complete(more)) RC_ASSERT(std::ranges::includes(ids_of(more), ids_of(fewer)));
  }));
  EXPECT_GT(violated, 25U);
}

TEST(Generated, ResultsDoNotDependOnTheNumberOfThreads) {
  const auto results_of = [](const Report& report) {
    std::vector<std::string> results;
    for (const GuaranteeReport& each : report.guarantees)
      results.emplace_back(name_of(each.verdict));
    for (const Finding& finding : findings_of(report))
      results.push_back(write_trace(finding.trace));
    return results;
  };
  EXPECT_TRUE(holds_in(40, [&] {
    // Larger than elsewhere, since a small search stays on one thread.
    const Design design = *gen::designs({.most_producers = 1});
    const Report alone = check_small(design);
    RC_PRE(is_complete(alone));
    RC_ASSERT(results_of(alone) == results_of(check(design, {.limits = {.threads = 3}})));
    RC_ASSERT(results_of(simulate_small(design, 1, 400)) ==
              results_of(simulate_small(design, 3, 400)));
  }));
}

// How many copies of each message each queue holds, by the queue's place.
using Census = std::map<std::pair<Index, Index>, int>;

Census census_of(const Plan& plan, const GrowableWorld& world) {
  Census census;
  for (Index queue = 0; queue < plan.queues.size(); ++queue) {
    for (const QueuedMessage& copy : world.contents(queue, kNone).head)
      ++census[{plan.queues[queue].place, copy.message}];
  }
  return census;
}

void follow(const RawEvent& event, Census& census) {
  if (event.kind == EventKind::Enqueued) ++census[{event.other.index, event.message}];
  if (event.kind == EventKind::CameBack) ++census[{event.actor.index, event.message}];
  if (event.kind != EventKind::Removed) return;
  const std::pair copy(event.actor.index, event.message);
  RC_ASSERT(census.contains(copy));
  if (--census[copy] == 0) census.erase(copy);
}

TEST(Generated, NoCopyAppearsOrDisappearsWithoutAnEvent) {
  constexpr unsigned kSteps = 120;
  std::set<EventKind> seen;
  EXPECT_TRUE(holds_in(1000, [&] {
    const Design design =
        *gen::designs({.most_queues = 3, .most_consumers = 3, .most_messages = 4});
    const Plan plan = compile(design, {.guarantee = guarantees_of(design).values().front()});
    const std::unique_ptr<GrowableWorld> world = make_growable_world(plan);
    std::vector<RawEvent> events;
    world->observe(&events);
    Random random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>())));
    Census told;
    for (unsigned step = 0; step < kSteps; ++step) {
      const std::span<const Action> actions =
          random.one_in(8) ? world->fault_actions() : world->ordinary_actions();
      if (actions.empty()) continue;
      events.clear();
      world->apply(actions[random.below(actions.size())], random);
      for (const RawEvent& event : events) {
        follow(event, told);
        seen.insert(event.kind);
      }
      RC_ASSERT(told == census_of(plan, *world));
    }
  }));
  using enum EventKind;
  for (const EventKind kind :
       {Enqueued, CameBack, Removed, DeadLettered, DeadLetterHeld, Deleted, MirrorPromoted}) {
    EXPECT_TRUE(seen.contains(kind)) << name_of(kind);
  }
}

}  // namespace
}  // namespace ackcheck::test
