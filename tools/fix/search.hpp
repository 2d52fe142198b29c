// The search for sets of changes under which a design is no longer violated.
#pragma once

#include <set>

#include "change_checker.hpp"

namespace ackcheck {

unsigned effort_of(const Changes& changes);

// The design and the examiner must outlive it.
class FixSearch {
 public:
  // `patience` is the time that one check gets at first. `tally` counts what is tried.
  FixSearch(const Design& design, const Diagnosis& before, ChangeChecker& checker,
            SharedDeadline::Seconds patience, FixReport& tally);

  // Follows the likeliest remedies, from these changes on, until nothing is violated.
  std::optional<Changes> descend(Changes changes);
  // Keeps a fix as it is.
  void keep(Changes changes);
  // Keeps a fix without each change that it can do without.
  void keep_pruned(Changes changes);
  // Tries up to `most_designs` further sets, by rising effort and below the least that works plus
  // `slack`. Returns whether it saw every set of less effort than the best fix.
  bool search_by_effort(std::size_t most_designs, unsigned slack);
  // If no ordinary fix was proved quickly, those that may hold get the time that is left.
  void prove_at_leisure();
  // Those that are proved come first, then those of least effort, then those of fewest changes.
  [[nodiscard]] std::vector<Fix> ranked() const;

 private:
  using Key = std::set<std::string>;
  struct Trial {
    bool is_violated = true;
    bool is_hurried = false;
    std::vector<Changes> remedies;  // Of each finding. None if the changes do not fit together.
    std::vector<std::string> gaps;
  };

  static Key key_of(const Changes& changes);
  static Trial trial_of(const Design& design, const Diagnosis& diagnosis, const Key& made);
  static unsigned least_further_effort(const Trial& trial);
  [[nodiscard]] bool is_spent() const { return checker_.deadline().is_spent(); }
  const Trial& trial(const Changes& changes);

  const Design& design_;
  ChangeChecker& checker_;
  SharedDeadline::Seconds patience_;
  FixReport& tally_;
  std::map<Key, Trial> trials_;
  std::set<Key> found_;
  std::vector<Fix> fixes_;
  unsigned best_;  // The least effort of a fix.
};

}  // namespace ackcheck
