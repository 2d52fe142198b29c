// Any fix must rule out each finding, so the search branches on the remedies of just one.
#include "search.hpp"

#include <ackcheck/model/formats/design_file.hpp>
#include <numeric>
#include <utility>

namespace ackcheck {
namespace {

constexpr std::size_t kMostRounds = 30;
constexpr std::size_t kMostUnproved = 6;
constexpr unsigned kNoFix = kUnlimited / 2;

}  // namespace

unsigned effort_of(const Changes& changes) {
  return std::accumulate(changes.begin(), changes.end(), 0U,
                         [](unsigned sum, const Change& change) { return sum + change.effort; });
}

FixSearch::FixSearch(const Design& design, const Diagnosis& before, ChangeChecker& checker,
                     SharedDeadline::Seconds patience, FixReport& tally)
    : design_(design),
      checker_(checker),
      patience_(patience),
      tally_(tally),
      trials_{{Key{}, trial_of(design, before, {})}},
      best_(kNoFix) {}

FixSearch::Key FixSearch::key_of(const Changes& changes) {
  Key key;
  for (const Change& change : changes) key.insert(change.what);
  return key;
}

FixSearch::Trial FixSearch::trial_of(const Design& design, const Diagnosis& diagnosis,
                                     const Key& made) {
  Trial trial{!diagnosis.clues.empty(), diagnosis.is_hurried, {}, diagnosis.gaps};
  for (const Clue& clue : diagnosis.clues) {
    Changes& remedies = trial.remedies.emplace_back(remedies_for(design, clue));
    std::erase_if(remedies, [&](const Change& change) { return made.contains(change.what); });
  }
  return trial;
}

// Findings that share no remedy each need one of their own.
unsigned FixSearch::least_further_effort(const Trial& trial) {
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

const FixSearch::Trial& FixSearch::trial(const Changes& changes) {
  const auto [entry, is_new] = trials_.try_emplace(key_of(changes));
  if (!is_new) return entry->second;
  ++tally_.designs;
  tally_.depth = std::max(tally_.depth, changes.size());
  tally_.tried.insert(entry->first.begin(), entry->first.end());
  try {
    const Design changed = with_overrides(design_, overrides_of(changes));
    entry->second = trial_of(changed, checker_.examine(changed, patience_), entry->first);
  } catch (const InputError&) {
    entry->second = {};  // The broker would refuse it, or one change needs another.
  }
  return entry->second;
}

std::optional<Changes> FixSearch::descend(Changes changes) {
  for (std::size_t round = 0; round < kMostRounds && !is_spent(); ++round) {
    const Trial& last = trial(changes);
    if (!last.is_violated) return changes;
    Key made = key_of(changes);
    const std::size_t size = changes.size();
    for (const Changes& remedies : last.remedies) {
      if (!remedies.empty() && made.insert(remedies.front().what).second) {
        changes.push_back(remedies.front());
      }
    }
    if (changes.size() == size) break;
    // What the other changes leave may have a plainer remedy than the last resort.
    const auto is_plain = [](const Change& change) { return change.effort < kLastResort; };
    const auto rest = std::stable_partition(changes.begin() + size, changes.end(), is_plain);
    if (rest != changes.begin() + size) changes.erase(rest, changes.end());
  }
  return std::nullopt;
}

void FixSearch::keep(Changes changes) {
  const Trial& proof = trial(changes);
  // What the model does not know about the design stays unknown whatever is changed.
  const bool is_unprovable = !trials_.at({}).gaps.empty() && !proof.is_hurried;
  if (proof.gaps.empty() || is_unprovable) best_ = std::min(best_, effort_of(changes));
  fixes_.push_back({std::move(changes), proof.gaps});
}

void FixSearch::keep_pruned(Changes changes) {
  Changes order = changes;
  std::ranges::stable_sort(order, std::greater(), &Change::effort);
  for (const Change& candidate : order) {
    if (is_spent() || trial(changes).is_hurried) break;
    Changes fewer = changes;
    std::erase_if(fewer, [&](const Change& change) { return change.what == candidate.what; });
    const Trial& without = trial(fewer);
    if (!without.is_violated && without.gaps == trial(changes).gaps) changes = std::move(fewer);
  }
  if (found_.insert(key_of(changes)).second) keep(std::move(changes));
}

bool FixSearch::search_by_effort(std::size_t most_designs, unsigned slack) {
  std::multimap<unsigned, Changes> open = {{0, {}}};
  std::set<Key> seen;
  most_designs += tally_.designs;
  while (!open.empty() && open.begin()->first < best_ + slack) {
    const bool has_enough = fixes_.size() >= kMostUnproved && best_ == kNoFix;
    if (tally_.designs >= most_designs || is_spent() || has_enough) break;
    const Changes changes = std::move(open.extract(open.begin()).mapped());
    const Key key = key_of(changes);
    const auto is_within = [&](const Key& fix) { return std::ranges::includes(key, fix); };
    if (!seen.insert(key).second || std::ranges::any_of(found_, is_within)) continue;
    const Trial& tried = trial(changes);
    if (!tried.is_violated) keep_pruned(changes);
    if (tried.remedies.empty()) continue;
    const unsigned further = least_further_effort(tried);
    for (const Change& remedy : *std::ranges::min_element(tried.remedies, {}, &Changes::size)) {
      open.emplace(effort_of(changes) + std::max(remedy.effort, further), changes)
          ->second.push_back(remedy);
    }
  }
  const auto may_be_better = [&](const Fix& fix) {
    return trial(fix.changes).is_hurried && effort_of(fix.changes) < best_;
  };
  return (open.empty() || open.begin()->first >= best_) &&
         std::ranges::none_of(fixes_, may_be_better);
}

void FixSearch::prove_at_leisure() {
  if (best_ < kLastResort) return;
  std::vector<Fix> fixes = std::exchange(fixes_, {});
  std::ranges::stable_sort(fixes, {}, [](const Fix& fix) { return effort_of(fix.changes); });
  for (Fix& fix : fixes) {
    patience_ = checker_.deadline().left() / (&fix == &fixes.back() ? 1 : 2);
    const bool is_worth_it = effort_of(fix.changes) < best_ && !is_spent();
    if (is_worth_it && trial(fix.changes).is_hurried) trials_.erase(key_of(fix.changes));
    if (!trial(fix.changes).is_violated) keep(std::move(fix.changes));
  }
}

std::vector<Fix> FixSearch::ranked() const {
  std::vector<Fix> fixes = fixes_;
  std::ranges::stable_sort(fixes, {}, [](const Fix& fix) {
    return std::tuple(!fix.gaps.empty(), effort_of(fix.changes), fix.changes.size());
  });
  return fixes;
}

}  // namespace ackcheck
