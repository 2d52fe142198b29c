#include <ackcheck/model/wording.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/testing/adapters.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <charconv>
#include <set>

#include "failures.hpp"

namespace ackcheck {
namespace {

using Listener = ::testing::MatchResultListener;

// GoogleTest asks for an explanation only after a mismatch, so a match writes no file.
template <class Subject>
struct Judge {
  using is_gtest_matcher = void;

  std::string description;
  std::function<bool(const Subject&, Listener&)> judge;

  bool MatchAndExplain(const Subject& subject, Listener* listener) const {
    return judge(subject, *listener);
  }
  void DescribeTo(std::ostream* out) const { *out << description; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not: " << description; }
};

// No guarantees means the design's own.
Report check_for(const Design& design, GuaranteeSet guarantees, const CheckOptions& options) {
  return check(guarantees.empty() ? design : asking_for(design, guarantees), options);
}

bool has_finding(const Report& report, const std::function<bool(const Violation&)>& is_wanted) {
  return std::ranges::any_of(report.guarantees, [&](const GuaranteeReport& each) {
    return std::ranges::any_of(
        each.findings, [&](const Finding& finding) { return is_wanted(finding.trace.violation); });
  });
}

bool told(bool matches, const Report& report, Listener& listener) {
  if (listener.IsInterested()) listener << explain(report, Runner::GoogleTest);
  return matches;
}

bool is_cured(const Design& design, Trace trace, Listener& listener) {
  const Violation violation = trace.violation;
  Design bounded = asking_for(design, {row_of(violation.cause).guarantee});
  bounded.check.faults = trace.design->check.faults;
  bounded.check.max_faults = trace.design->check.max_faults;
  bounded.check.messages = trace.design->check.messages;
  std::erase_if(bounded.check.accept,
                [](const Acceptance& each) { return each.fault.has_value(); });
  trace.design = std::make_shared<const Design>(std::move(bounded));
  trace.seed.reset();
  const Replay again = replay(trace);
  if (again.finding) {
    if (listener.IsInterested())
      listener << "\n" << explain(Failure{again.finding->trace, again.run}, Runner::GoogleTest);
    return false;
  }
  // By cause alone, so that renaming the place cures nothing.
  const bool recurs = has_finding(
      *again.check, [&](const Violation& each) { return each.cause == violation.cause; });
  return told(!recurs && again.check->guarantees.front().gaps.empty(), *again.check, listener);
}

std::optional<std::uint64_t> seed_from_environment() {
  const char* variable = std::getenv("ACKCHECK_SEED");
  if (variable == nullptr) return std::nullopt;
  const std::string_view text = variable;
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
  if (error != std::errc{} || end != text.end())
    throw InputError({}, "ACKCHECK_SEED takes a whole number, not " + in_quotes(text));
  return seed;
}

bool survives(const Experiment& experiment, SimulateOptions options, Listener& listener) {
  const std::optional<std::uint64_t> seed = seed_from_environment();
  if (seed) options = {.seed = *seed, .runs = 1, .limits = options.limits};
  const ExperimentReport report = simulate(experiment, options);
  if (report.failure) {
    if (listener.IsInterested()) listener << "\n" << explain(*report.failure, Runner::GoogleTest);
    return false;
  }
  listener << "\n" << report.tally;
  if (!report.gaps.empty()) listener << "\ninconclusive: " << joined(report.gaps, "; ");
  // One run cannot be expected to reach everything.
  return report.gaps.empty() || seed.has_value();
}

[[noreturn]] void fail_case(const std::string& story) { RC_FAIL(story); }

// RapidCheck would put quotes around a string.
struct Tag {
  std::string_view text;

  friend std::ostream& operator<<(std::ostream& out, Tag tag) { return out << tag.text; }
};

}  // namespace

::testing::Matcher<const Design&> Guarantees(GuaranteeSet guarantees, const CheckOptions& options) {
  return Judge<Design>{"guarantees " + (guarantees.empty() ? "what it asks for"
                                                           : listed(names_of(guarantees.values()))),
                       [=](const Design& design, Listener& listener) {
                         const Report report = check_for(design, guarantees, options);
                         return told(report.verdict() == Verdict::Holds, report, listener);
                       }};
}

::testing::Matcher<const Design&> Violates(Cause cause, const CheckOptions& options) {
  return Judge<Design>{
      "has a finding with the cause " + std::string(name_of(cause)),
      [=](const Design& design, Listener& listener) {
        const Report report = check_for(design, {row_of(cause).guarantee}, options);
        return told(has_finding(report, [&](const Violation& each) { return each.cause == cause; }),
                    report, listener);
      }};
}

::testing::Matcher<const Design&> IsCuredOf(const std::string& trace_file) {
  const Trace trace = load_trace(trace_file);
  return Judge<Design>{
      "is cured of " + trace.violation.id() + " (" + trace_file + ")",
      [=](const Design& design, Listener& listener) { return is_cured(design, trace, listener); }};
}

::testing::Matcher<const Experiment&> SurvivesSimulation(const SimulateOptions& options) {
  return Judge<Experiment>{"survives " + counted(options.runs, "simulated run"),
                           [=](const Experiment& experiment, Listener& listener) {
                             return survives(experiment, options, listener);
                           }};
}

void rc_assert_guarantees(const Design& design, GuaranteeSet guarantees,
                          const CheckOptions& options) {
  const Report report = check_for(design, guarantees, options);
  if (report.verdict() != Verdict::Holds) fail_case(explain(report, Runner::RapidCheck));
}

LabRun rc_assert_survives(Lab& lab, const FaultSchedule& schedule) {
  LabRun run = lab.run(schedule);
  if (run.failure) fail_case(explain(*run.failure, Runner::RapidCheck));
  if (!lab.unknowns().empty()) fail_case("inconclusive: " + joined(lab.unknowns(), "; "));
  for (const Fault fault : std::set(run.faults.begin(), run.faults.end()))
    RC_TAG(Tag{name_of(fault)});
  if (run.faults.empty()) RC_TAG(Tag{"no fault struck"});
  if (!run.came_to_rest) RC_TAG(Tag{"reached the step limit"});
  return run;
}

LabRun rc_assert_survives(const Design& design, const FaultSchedule& schedule) {
  Lab lab({design});
  return rc_assert_survives(lab, schedule);
}

std::ostream& operator<<(std::ostream& out, const Experiment& experiment) {
  return out << experiment.design;
}

std::ostream& operator<<(std::ostream& out, const LabTally& tally) {
  out << counted(tally.runs, "run") << (tally.faults.empty() ? "; no fault ever struck" : "");
  for (const auto& [fault, runs] : tally.faults)
    out << "; " << name_of(fault) << " struck in " << grouped(runs);
  for (const auto& [name, runs] : tally.reached)
    out << "; " << in_quotes(name) << " came true in " << grouped(runs);
  return out;
}

}  // namespace ackcheck
