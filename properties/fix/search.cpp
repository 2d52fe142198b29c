// Any fix must rule out each finding, so the search branches on the remedies of just one. A greedy
// descent finds some fix quickly; a best-first search then looks for those of least effort.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/allowance.hpp>
#include <numeric>
#include <set>
#include <utility>

#include "moves.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostFixes = 3;
constexpr std::size_t kMostRounds = 30;
// Bounded by count, not by time, so that the answer is the same on any machine.
constexpr std::size_t kMostDesigns = 400;
// The rest of the time is kept for the other guarantees.
constexpr double kSearchShare = 0.75;
// One check gets this part of the search's time, or this many times what the first check took.
constexpr double kTrialShare = 0.02;
constexpr double kTrialSlowdown = 3;
constexpr unsigned kNoFix = kUnlimited - 1;

using Key = std::set<std::string>;

Key key_of(const Changes& changes) {
  Key key;
  for (const Change& change : changes) key.insert(change.what);
  return key;
}

unsigned effort_of(const Changes& changes) {
  return std::accumulate(changes.begin(), changes.end(), 0U,
                         [](unsigned sum, const Change& change) { return sum + change.effort; });
}

struct Trial {
  bool is_violated = true;
  bool is_hurried = false;        // Its check ran out of time.
  std::vector<Changes> remedies;  // Of each finding. None if the changes do not fit together.
  std::vector<std::string> gaps;
};

// Findings that share no remedy each need one of their own.
unsigned least_further_effort(const Trial& trial) {
  Key used;
  unsigned effort = 0;
  for (const Changes& remedies : trial.remedies) {
    const auto is_used = [&](const Change& change) { return used.contains(change.what); };
    if (remedies.empty() || std::ranges::any_of(remedies, is_used)) continue;
    used.merge(key_of(remedies));
    effort += std::ranges::min_element(remedies, {}, &Change::effort)->effort;
  }
  return effort;
}

class Search {
 public:
  Search(const Design& design, const CheckOptions& options, FixReport& report)
      : design_(design),
        allowance_(options),
        report_(report),
        patience_(std::max(options.limits.time * kTrialShare,
                           Allowance::Seconds(kTrialSlowdown * report.before.stats.seconds))) {}

  void run() {
    trials_.emplace(Key{}, trial_of(design_, report_.before, {}));
    descend();
    report_.is_complete = search_best_first();
    if (best_ >= kLastResort) prove_at_leisure();
    for (const Fix& fix : report_.fixes) {
      if (trial(fix.changes).is_hurried && effort_of(fix.changes) < best_)
        report_.is_complete = false;
    }
  }

 private:
  static Trial trial_of(const Design& design, const Report& report, const Key& made) {
    Trial trial{.is_violated = report.verdict() == Verdict::Violated};
    for (const Finding* finding : open_findings(report)) {
      Changes& remedies = trial.remedies.emplace_back(remedies_for(design, *finding));
      std::erase_if(remedies, [&](const Change& change) { return made.contains(change.what); });
    }
    for (const GuaranteeReport& guarantee : report.guarantees) {
      trial.gaps.insert(trial.gaps.end(), guarantee.gaps.begin(), guarantee.gaps.end());
    }
    return trial;
  }

  // Most candidates fail within small bounds, where a check costs next to nothing.
  Trial check_rising(Design design, const Key& made) {
    const unsigned messages = design.check.messages;
    const unsigned faults = design.check.max_faults;
    const std::set<std::pair<unsigned, unsigned>> bounds = {{1, std::min(faults, 1U)},
                                                            {1, faults},
                                                            {messages, std::min(faults, 1U)},
                                                            {messages, faults}};
    Trial trial;
    for (const auto& bound : bounds) {
      std::tie(design.check.messages, design.check.max_faults) = bound;
      const Allowance::Seconds limit = std::min(patience_, allowance_.left());
      const Report report = allowance_.check(design, limit);
      trial = trial_of(design, report, made);
      trial.is_hurried =
          !trial.is_violated && !trial.gaps.empty() && report.stats.seconds >= limit.count();
      if (trial.is_violated || trial.is_hurried) break;
    }
    return trial;
  }

  const Trial& trial(const Changes& changes) {
    const auto [entry, is_new] = trials_.try_emplace(key_of(changes));
    if (!is_new) return entry->second;
    ++report_.designs;
    report_.depth = std::max(report_.depth, changes.size());
    for (const Change& change : changes) {
      if (std::ranges::count(report_.tried, change.what) == 0) report_.tried.push_back(change.what);
    }
    try {
      entry->second = check_rising(with_overrides(design_, overrides_of(changes)), entry->first);
    } catch (const InputError&) {
      entry->second = {};  // The broker would refuse it, or one change needs another.
    }
    return entry->second;
  }

  // Takes out each change that the fix can do without, the costliest first.
  void record(Changes changes) {
    Changes order = changes;
    std::ranges::stable_sort(order, std::greater(), &Change::effort);
    for (const Change& candidate : order) {
      if (allowance_.is_spent() || trial(changes).is_hurried) break;
      Changes fewer = changes;
      std::erase_if(fewer, [&](const Change& change) { return change.what == candidate.what; });
      const Trial& without = trial(fewer);
      if (!without.is_violated && without.gaps == trial(changes).gaps) changes = std::move(fewer);
    }
    if (found_.insert(key_of(changes)).second) add_fix(std::move(changes));
  }

  void add_fix(Changes changes) {
    const Trial& proof = trial(changes);
    // What the model does not know about the design stays unknown whatever is changed.
    const bool is_unprovable = !trials_.at({}).gaps.empty() && !proof.is_hurried;
    if (proof.gaps.empty() || is_unprovable) best_ = std::min(best_, effort_of(changes));
    report_.fixes.push_back({std::move(changes), proof.gaps});
  }

  // No ordinary fix was proved quickly, so those that may hold get the time that is left.
  void prove_at_leisure() {
    std::vector<Fix> fixes = std::exchange(report_.fixes, {});
    std::ranges::stable_sort(fixes, {}, [](const Fix& fix) { return effort_of(fix.changes); });
    for (Fix& fix : fixes) {
      patience_ = allowance_.left() / 2;
      const bool is_worth_it = effort_of(fix.changes) < best_ && !allowance_.is_spent();
      if (is_worth_it && trial(fix.changes).is_hurried) trials_.erase(key_of(fix.changes));
      if (!trial(fix.changes).is_violated) add_fix(std::move(fix.changes));
    }
  }

  void descend() {
    Changes changes;
    for (std::size_t round = 0; round < kMostRounds && !allowance_.is_spent(); ++round) {
      const Trial& last = trial(changes);
      if (!last.is_violated) return record(changes);
      Key made = key_of(changes);
      const std::size_t size = changes.size();
      for (const Changes& remedies : last.remedies) {
        if (!remedies.empty() && made.insert(remedies.front().what).second) {
          changes.push_back(remedies.front());
        }
      }
      if (changes.size() == size) return;
    }
  }

  // Returns whether it saw every set of less effort than the best fix.
  bool search_best_first() {
    std::multimap<unsigned, Changes> open = {{0, {}}};
    std::set<Key> seen;
    const std::size_t most_designs = report_.designs + kMostDesigns;
    // A fix of a little more effort may break less.
    while (!open.empty() && open.begin()->first <= best_ + 1) {
      const bool has_enough = report_.fixes.size() >= 2 * kMostFixes && best_ == kNoFix;
      if (report_.designs >= most_designs || allowance_.is_spent() || has_enough)
        return open.begin()->first >= best_;
      const Changes changes = std::move(open.extract(open.begin()).mapped());
      const Key key = key_of(changes);
      const auto is_within = [&](const Key& fix) { return std::ranges::includes(key, fix); };
      if (!seen.insert(key).second || std::ranges::any_of(found_, is_within)) continue;
      const Trial& tried = trial(changes);
      if (!tried.is_violated) record(changes);
      if (tried.remedies.empty()) continue;
      const unsigned further = least_further_effort(tried);
      for (const Change& remedy : *std::ranges::min_element(tried.remedies, {}, &Changes::size)) {
        open.emplace(effort_of(changes) + std::max(remedy.effort, further), changes)
            ->second.push_back(remedy);
      }
    }
    return true;
  }

  const Design& design_;
  Allowance allowance_;
  FixReport& report_;
  Allowance::Seconds patience_;
  std::map<Key, Trial> trials_;
  std::set<Key> found_;
  unsigned best_ = kNoFix;  // The least effort of a fix.
};

void keep_the_best(std::vector<Fix>& fixes) {
  const auto rank = [](const Fix& fix) {
    return std::pair(!fix.gaps.empty(), effort_of(fix.changes));
  };
  std::ranges::stable_sort(fixes, {}, rank);
  const auto [is_unproved, effort] = rank(fixes.front());
  std::erase_if(fixes, [limit = std::pair(is_unproved, effort + 1), &rank](const Fix& fix) {
    return rank(fix) > limit;
  });
  std::set<Key> seen;  // Different changes can come to the same edits.
  std::erase_if(fixes, [&](const Fix& fix) {
    const std::vector<std::string> overrides = overrides_of(fix.changes);
    return !seen.emplace(overrides.begin(), overrides.end()).second;
  });
  fixes.resize(std::min(fixes.size(), kMostFixes));
}

void add_effects(const Design& design, FixReport& report, Allowance& allowance) {
  const bool is_uniform = std::ranges::none_of(
      design.queues, [](const Queue& queue) { return queue.guarantees.has_value(); });
  auto checks_left = static_cast<double>(kGuarantees.size() * (report.fixes.size() + 1));
  for (const GuaranteeRow& row : kGuarantees) {
    const auto verdict_on = [&](const Design& candidate) {
      return allowance.check(asking_for(candidate, {row.value}), 1 / checks_left--);
    };
    const auto asked =
        std::ranges::find(report.before.guarantees, row.value, &GuaranteeReport::guarantee);
    const bool is_known = is_uniform && asked != report.before.guarantees.end();
    const Verdict before = is_known ? asked->verdict : verdict_on(design).verdict();
    for (Fix& fix : report.fixes) {
      Effect& effect = fix.effects.emplace_back(Effect{row.value, before});
      if (is_known) {
        effect.after = fix.gaps.empty() ? Verdict::Holds : Verdict::Inconclusive;
        continue;
      }
      const Report after = verdict_on(with_overrides(design, overrides_of(fix.changes)));
      effect.after = after.verdict();
      if (effect.after == Verdict::Violated)
        effect.how = open_findings(after).front()->trace.violation;
    }
  }
}

}  // namespace

FixReport fix(const Design& design, const CheckOptions& options, Effects effects) {
  Allowance allowance(options);
  FixReport report{.before = allowance.check(design, 0.5)};
  if (report.before.verdict() != Verdict::Violated) return report;
  Search(design, allowance.share(kSearchShare), report).run();
  if (report.fixes.empty()) return report;
  keep_the_best(report.fixes);
  if (effects == Effects::Check) add_effects(design, report, allowance);
  std::ranges::stable_sort(report.fixes, {}, [](const Fix& fix) {
    return std::ranges::count_if(fix.effects, &Effect::breaks);
  });
  return report;
}

}  // namespace ackcheck
