// The exhaustive check of one guarantee: which searches it takes, and what they add up to.
#pragma once

#include <ackcheck/sim/search.hpp>
#include <set>

#include "scope.hpp"
#include "witness.hpp"

namespace ackcheck {

class GuaranteeCheck {
 public:
  GuaranteeCheck(const std::shared_ptr<const Design>& design, Guarantee guarantee, bool reductions,
                 Budget& budget);

  // No one search goes past `most_states`. A later run reuses the searches that were complete.
  GuaranteeReport run(std::uint64_t most_states);
  // Whether `most_states` cut a search of the last run short.
  [[nodiscard]] bool wants_more() const { return wants_more_; }
  [[nodiscard]] const Plan& plan() const { return witness_.plan(); }

 private:
  struct Searched {
    Part part;
    Plan plan;
    const SearchResult* result = nullptr;
  };
  struct Remembered {
    Blueprint blueprint;
    bool reductions = true;
    SearchResult result;
    std::uint64_t most_states = 0;
  };

  std::vector<Searched> search_branch(const Part& branch);
  std::vector<Searched> search_each_message(const Part& branch, Guarantee guarantee);
  Searched search_part(Part part, Plan plan, bool reductions);
  // Returns false if a trace is no run of the whole design.
  bool add_up(const std::vector<Searched>& searches, GuaranteeReport& report);

  std::shared_ptr<const Design> design_;
  Guarantee guarantee_;
  bool reductions_;
  Budget& budget_;
  Witness witness_;
  std::uint64_t most_states_ = 0;
  Abstraction abstraction_ = Abstraction::None;
  bool wants_more_ = false;
  double seconds_ = 0;
  std::set<std::string> reductions_used_;
  std::multimap<std::size_t, Remembered> remembered_;  // By a cheap digest of the blueprint.
};

}  // namespace ackcheck
