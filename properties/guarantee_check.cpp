#include "guarantee_check.hpp"

#include <ackcheck/sim/sample.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

// A few milliseconds' worth. A step takes time in the number of actors.
constexpr std::uint64_t kRunsToChallenge = 500;
constexpr std::uint64_t kWorkToChallenge = 100'000;
constexpr unsigned kMostMessagesToChallenge = 16;

void add_missing(std::vector<Finding> more, std::vector<Finding>& findings) {
  std::set<Violation> known;
  for (const Finding& finding : findings) known.insert(finding.trace.violation);
  for (Finding& finding : more) {
    if (!known.contains(finding.trace.violation)) findings.push_back(std::move(finding));
  }
}

}  // namespace

GuaranteeCheck::GuaranteeCheck(const std::shared_ptr<const Design>& design, Guarantee guarantee,
                               const CheckOptions& options, Budget& budget)
    : design_(design),
      reductions_(options.reductions),
      small_(options.states_of_small_search),
      budget_(budget),
      validator_(design, guarantee),
      searches_(budget) {}

GuaranteeReport GuaranteeCheck::run(std::uint64_t most_states, GuaranteeReport report) {
  const double start = budget_.seconds_used();
  const Part whole = Part::whole(*design_);
  const SearchSizes sizes = {small_, most_states};
  Reductions without_abstractions = Reductions::all();
  without_abstractions.erase(kAbstractions);
  Strategy bold(searches_, Reductions::all(), sizes);
  Strategy careful(searches_, without_abstractions, sizes);
  Strategy exact(searches_, {}, sizes);
  const auto settle = [&](Strategy& strategy, auto examine) {
    Evidence evidence;
    const auto stopped = budget_.attempt([&] { evidence = (strategy.*examine)(whole, plan()); });
    if (stopped) evidence = strategy.cut_short(*stopped);
    return add_up(evidence, stopped.has_value(), report);
  };
  // Where a trace is no real run, the search does without abstractions, then without the division
  // into parts, then without any reduction.
  const bool done = reductions_ && (settle(bold, &Strategy::examine_branches) ||
                                    settle(careful, &Strategy::examine_branches) ||
                                    settle(careful, &Strategy::examine_as_one));
  if (!done) settle(exact, &Strategy::examine_as_one);
  wants_more_ =
      !report.gaps.empty() && (bold.wants_more() || careful.wants_more() || exact.wants_more());
  report.stats.seconds = seconds_ += budget_.seconds_used() - start;
  return report;
}

const SearchResult& GuaranteeCheck::random_runs() {
  if (random_runs_) return *random_runs_;
  Plan shortened = plan();
  shortened.messages = std::min(shortened.messages, kMostMessagesToChallenge);
  const std::uint64_t actors = plan().places.size() + plan().instances.size() + 1;
  return random_runs_.emplace(
      sample_runs(shortened, budget_, {kRunsToChallenge, kWorkToChallenge / actors + 1, 0}));
}

std::vector<std::string> GuaranteeCheck::challenge(GuaranteeReport& report) {
  std::vector<std::string> missed;
  for (const auto& [breach, steps] : random_runs().found) {
    const Violation violation = {breach.cause, plan().places[breach.place]};
    if (has_finding(report.findings, violation)) continue;
    if (std::optional<Finding> finding = validator_.confirm(violation, steps)) {
      report.findings.push_back(std::move(*finding));
      missed.push_back(violation.id());
    }
  }
  give_verdict(report, Verdict::Holds);
  return missed;
}

bool GuaranteeCheck::add_up(const Evidence& evidence, bool is_cut_short, GuaranteeReport& report) {
  std::vector<Finding> earlier = std::move(report.findings);
  report = {.guarantee = plan().guarantee,
            .faults_covered = std::min(evidence.faults_covered, {plan().max_faults})};
  for (const std::string& gap : evidence.gaps) add_gap(report, gap);
  std::set<std::string> reductions = evidence.reductions;
  Reached reached;
  std::set<const SearchResult*> counted;
  std::map<Violation, std::pair<const Evidence::Searched*, const Steps*>> best;
  const auto size_of = [](const Steps& steps) {
    return std::pair(count_faults(steps), steps.size());
  };
  for (const Evidence::Searched& searched : evidence.searches) {
    const SearchResult& result = *searched.result;
    if (!searched.is_hypothetical) reached.add(*searched.plan, result.coverage);
    for (const auto& [breach, steps] : result.found) {
      auto& [by, kept] = best[{breach.cause, searched.plan->places[breach.place]}];
      if (kept != nullptr && size_of(*kept) <= size_of(steps)) continue;
      by = &searched;
      kept = &steps;
    }
    if (!counted.insert(&result).second) {
      reductions.insert(kCheckedOnce);
      continue;
    }
    report.stats.states += result.states;
    report.stats.transitions += result.transitions;
  }
  report.reductions.assign(reductions.begin(), reductions.end());

  // The simplest first, in case the budget does not last for all.
  std::multimap<std::pair<unsigned, std::size_t>, const Violation*> in_order;
  for (const auto& [violation, way] : best) in_order.emplace(size_of(*way.second), &violation);
  const auto confirm_all = [&] {
    for (const auto& [size, violation] : in_order) {
      const auto [searched, steps] = best.at(*violation);
      if (std::optional<Finding> finding = confirm(*violation, *searched, *steps)) {
        report.findings.push_back(std::move(*finding));
      } else {
        add_gap(report, "a trace of " + violation->id() + " could not be played again");
      }
    }
    // A search that had nothing to find may have ended before it got to any processing.
    if (kAboutProcessing.contains(plan().guarantee) && !reached.has_processed && best.empty()) {
      reached.has_processed = !is_cut_short && random_runs().coverage.has_processed;
    }
  };
  if (const auto stopped = budget_.attempt(confirm_all, Budget::Phase::Showing)) {
    add_gap(report, *stopped);
    if (!best.empty()) report.faults_covered.reset();
    is_cut_short = true;
  }
  if (is_cut_short) add_missing(std::move(earlier), report.findings);
  conclude(report, plan(), reached, Verdict::Holds);
  return is_cut_short || report.findings.size() == best.size();
}

std::optional<Finding> GuaranteeCheck::confirm(const Violation& violation,
                                               const Evidence::Searched& searched,
                                               const Steps& steps) {
  std::vector<NamedStep> named;
  named.reserve(steps.size());
  for (const Step& step : steps) {
    named.push_back(searched.part->in_whole(name_step(*searched.plan, step)));
  }
  return validator_.confirm(violation, validator_.find_steps(named));
}

}  // namespace ackcheck
