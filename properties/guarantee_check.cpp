#include "guarantee_check.hpp"

#include <ackcheck/sim/scout.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

// A few milliseconds' worth. A step takes time in the number of actors.
constexpr std::uint64_t kRunsToChallenge = 500;
constexpr std::uint64_t kWorkToChallenge = 100'000;
constexpr unsigned kMostMessagesToChallenge = 16;

}  // namespace

GuaranteeCheck::GuaranteeCheck(const std::shared_ptr<const Design>& design, Guarantee guarantee,
                               const CheckOptions& options, Budget& budget)
    : design_(design),
      reductions_(options.reductions),
      small_(options.states_of_small_search),
      budget_(budget),
      witness_(design, guarantee),
      searches_(budget) {}

GuaranteeReport GuaranteeCheck::run(std::uint64_t most_states) {
  const double start = budget_.seconds_used();
  const Part whole = Part::whole(*design_);
  const SearchSizes sizes = {small_, most_states};
  Reductions without_abstractions = Reductions::all();
  without_abstractions.erase(kAbstractions);
  Strategy bold(searches_, Reductions::all(), sizes);
  Strategy careful(searches_, without_abstractions, sizes);
  Strategy exact(searches_, {}, sizes);
  GuaranteeReport report;
  // Where a trace is no real run, the search does without abstractions, then without the division
  // into parts, then without any reduction.
  const bool done = reductions_ && (add_up(bold.examine_branches(whole, plan()), report) ||
                                    add_up(careful.examine_branches(whole, plan()), report) ||
                                    add_up(careful.examine_as_one(whole, plan()), report));
  if (!done) add_up(exact.examine_as_one(whole, plan()), report);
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
      scout(shortened, budget_, {kRunsToChallenge, kWorkToChallenge / actors + 1, 0}));
}

std::vector<std::string> GuaranteeCheck::challenge(GuaranteeReport& report) {
  std::vector<std::string> missed;
  for (const auto& [breach, steps] : random_runs().found) {
    const Violation violation = {breach.cause, plan().places[breach.place]};
    if (has_finding(report.findings, violation)) continue;
    if (std::optional<Finding> finding = witness_.confirm(violation, steps)) {
      report.findings.push_back(std::move(*finding));
      missed.push_back(violation.id());
    }
  }
  give_verdict(report, Verdict::Holds);
  return missed;
}

bool GuaranteeCheck::add_up(const Evidence& evidence, GuaranteeReport& report) {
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
    if (!searched.is_hypothetical) reached.add(searched.plan, result.coverage);
    for (const auto& [breach, steps] : result.found) {
      auto& [by, kept] = best[{breach.cause, searched.plan.places[breach.place]}];
      if (kept != nullptr && size_of(*kept) <= size_of(steps)) continue;
      by = &searched;
      kept = &steps;
    }
    if (!counted.insert(&result).second) {
      reductions.insert("identical parts checked once");
      continue;
    }
    report.stats.states += result.states;
    report.stats.transitions += result.transitions;
  }
  report.reductions.assign(reductions.begin(), reductions.end());

  for (const auto& [violation, way] : best) {
    if (std::optional<Finding> finding = confirm(violation, *way.first, *way.second)) {
      report.findings.push_back(std::move(*finding));
    } else {
      add_gap(report, "a trace of " + violation.id() + " could not be played again");
    }
  }
  // A search that had nothing to find may have ended before it got to any processing.
  if (kAboutProcessing.contains(plan().guarantee) && !reached.has_processed && best.empty()) {
    reached.has_processed = random_runs().coverage.has_processed;
  }
  conclude(report, plan(), reached, Verdict::Holds);
  return report.findings.size() == best.size();
}

std::optional<Finding> GuaranteeCheck::confirm(const Violation& violation,
                                               const Evidence::Searched& searched,
                                               const Steps& steps) {
  std::vector<NamedStep> named;
  named.reserve(steps.size());
  for (const Step& step : steps) {
    named.push_back(searched.part->in_whole(name_step(searched.plan, step)));
  }
  return witness_.confirm(violation, witness_.find_steps(named));
}

}  // namespace ackcheck
