#include "guarantee_check.hpp"

#include <algorithm>

namespace ackcheck {
namespace {

std::size_t digest_of(const Blueprint& plan) {
  std::size_t digest = plan.routes.size();
  for (const QueuePlan& queue : plan.queues)
    digest = digest * 31 + queue.max_length + queue.delivery_limit;
  return digest * 31 + plan.forms.size();
}

bool is_clean(const SearchResult& result) { return result.found.empty() && result.gaps.empty(); }

}  // namespace

GuaranteeCheck::GuaranteeCheck(const std::shared_ptr<const Design>& design, Guarantee guarantee,
                               bool reductions, Budget& budget)
    : design_(design),
      guarantee_(guarantee),
      reductions_(reductions),
      budget_(budget),
      witness_(design, guarantee) {}

GuaranteeReport GuaranteeCheck::run(std::uint64_t most_states) {
  const double start = budget_.seconds_used();
  most_states_ = most_states;
  wants_more_ = false;
  const Part whole = Part::whole(*design_);
  GuaranteeReport report;
  // An abstraction whose trace is no real run is done without, and after that the division into
  // parts.
  bool real = false;
  for (const Abstraction abstraction : {Abstraction::Allowed, Abstraction::None}) {
    if (real || !reductions_) break;
    abstraction_ = abstraction;
    std::vector<Searched> searches;
    std::vector<Part> branches = branches_of(whole, plan());
    if (branches.size() > 1) reductions_used_.insert("branches checked apart");
    for (const Part& branch : branches) {
      std::ranges::move(search_branch(branch), std::back_inserter(searches));
    }
    real = add_up(searches, report);
  }
  for (const bool reductions : {true, false}) {
    if (real || (reductions && !reductions_)) continue;
    reductions_used_.clear();
    real = add_up({search_part(whole, whole.compile(guarantee_), reductions)}, report);
  }
  report.reductions.assign(reductions_used_.begin(), reductions_used_.end());
  report.stats.seconds = seconds_ += budget_.seconds_used() - start;
  return report;
}

std::vector<GuaranteeCheck::Searched> GuaranteeCheck::search_branch(const Part& branch) {
  Plan plan = branch.compile(guarantee_);
  if (plan.total_messages() > 1 && messages_are_independent(plan)) {
    // A message that can always come to rest holds no other up for ever, so then what is true of
    // one alone is true of each. A way into a trap, though, has to be found among them all.
    const auto all_clean = [](const std::vector<Searched>& searches) {
      return std::ranges::all_of(searches,
                                 [](const Searched& each) { return is_clean(*each.result); });
    };
    std::vector<Searched> alone = search_each_message(branch, guarantee_);
    if (plan.guarantee == Guarantee::AtLeastOnce && all_clean(alone)) {
      std::ranges::move(search_each_message(branch, Guarantee::Progress),
                        std::back_inserter(alone));
    }
    if (!plan.needs_way_out() || all_clean(alone)) {
      reductions_used_.insert("independent messages checked one at a time");
      return alone;
    }
  }
  std::vector<Searched> searches;
  searches.push_back(search_part(branch, std::move(plan), true));
  // A run with fewer messages is a run too, and shows a violation that a large search never gets
  // to.
  const Searched& all = searches.front();
  if (!all.result->gaps.empty() && !all.plan.needs_way_out() && all.plan.total_messages() > 1) {
    std::ranges::move(search_each_message(branch, guarantee_), std::back_inserter(searches));
  }
  return searches;
}

// Order is a matter of two messages; the other guarantees are about one.
std::vector<GuaranteeCheck::Searched> GuaranteeCheck::search_each_message(const Part& branch,
                                                                          Guarantee guarantee) {
  Part single = branch;
  Check& check = single.design.check;
  check.messages = std::min(check.messages, guarantee == Guarantee::InOrder ? 2U : 1U);
  if (guarantee == Guarantee::Progress) {
    check.guarantees = {guarantee};
    for (Queue& queue : single.design.queues) queue.guarantees.reset();
  }
  std::vector<Searched> searches;
  for (const Producer& producer : branch.design.producers) {
    single.design.producers = {producer};
    for (Part& part : branches_of(single, single.compile(guarantee))) {
      Plan plan = part.compile(guarantee);
      searches.push_back(search_part(std::move(part), std::move(plan), true));
    }
  }
  return searches;
}

GuaranteeCheck::Searched GuaranteeCheck::search_part(Part part, Plan plan, bool reductions) {
  if (reductions) allow_reductions(plan, abstraction_);
  const Blueprint& blueprint = plan;
  const auto [begin, end] = remembered_.equal_range(digest_of(plan));
  auto found = std::find_if(begin, end, [&](const auto& each) {
    return each.second.reductions == reductions && each.second.blueprint == blueprint;
  });
  if (found == end) found = remembered_.emplace(digest_of(plan), Remembered{blueprint, reductions});
  Remembered& known = found->second;
  const auto was_cut_short = [&] { return known.result.states > known.most_states; };
  if (known.most_states == 0 || (was_cut_short() && known.most_states < most_states_)) {
    SearchResult result = search(plan, {reductions, most_states_}, budget_);
    // With little of the budget left, a second search may not get as far as the first.
    if (result.states < known.result.states && !result.gaps.empty()) {
      known.result.gaps = result.gaps;
    } else {
      known.result = std::move(result);
    }
    known.most_states = most_states_;
  }
  wants_more_ |= was_cut_short();
  return {std::move(part), std::move(plan), &known.result};
}

bool GuaranteeCheck::add_up(const std::vector<Searched>& searches, GuaranteeReport& report) {
  report = {.guarantee = guarantee_, .faults_covered = plan().max_faults};
  Reached reached;
  std::set<const SearchResult*> counted;
  std::map<Violation, std::pair<const Searched*, const Counterexample*>> best;
  const auto size_of = [](const Counterexample& found) {
    return std::pair(count_faults(found.steps), found.steps.size());
  };
  for (const Searched& searched : searches) {
    const SearchResult& result = *searched.result;
    reached.add(searched.plan, result.coverage);
    report.faults_covered = std::min(report.faults_covered, result.faults_covered);
    for (const std::string& gap : result.gaps) add_gap(report, gap);
    for (const Counterexample& found : result.found) {
      auto& [by, kept] = best[{found.breach.cause, searched.plan.places[found.breach.place]}];
      if (kept != nullptr && size_of(*kept) <= size_of(found)) continue;
      by = &searched;
      kept = &found;
    }
    if (!counted.insert(&result).second) {
      reductions_used_.insert("identical parts checked once");
      continue;
    }
    report.stats.states += result.states;
    report.stats.transitions += result.transitions;
  }

  bool real = true;
  for (const auto& [violation, way] : best) {
    std::vector<NamedStep> named;
    for (const Step& step : way.second->steps) {
      named.push_back(way.first->part.in_whole(name_step(way.first->plan, step)));
    }
    const Steps steps = witness_.find_steps(named);
    // The way into a trap is as short as can be already, but for steps that it needs anyway.
    std::optional<Finding> finding = way.second->trapped
                                         ? witness_.confirm(violation, steps)
                                         : witness_.confirm_shrunk(violation, steps);
    if (finding) {
      report.findings.push_back(std::move(*finding));
    } else {
      real = false;
      add_gap(report, "a trace of " + violation.id() + " could not be played again");
    }
  }
  conclude(report, plan(), reached, Verdict::Holds);
  return real;
}

}  // namespace ackcheck
