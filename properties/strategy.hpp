// Which searches settle a guarantee for a part of a design. The cheapest that is sound comes first.
#pragma once

#include <ackcheck/model/parts.hpp>
#include <set>

#include "searches.hpp"

namespace ackcheck {

// What a search that is not large takes at most.
inline constexpr std::uint64_t kStatesAtFirst = 100'000;

struct Evidence {
  struct Searched {
    std::shared_ptr<const Part> part;
    Plan plan;
    const SearchResult* result = nullptr;
    bool is_hypothetical = false;  // See Stage.
  };

  std::vector<Searched> searches;
  std::vector<std::string> gaps;
  std::optional<unsigned> faults_covered = kUnlimited;
  std::set<std::string> reductions;

  // Both have to be complete.
  void add(Evidence other);
  // Only what the other found counts, and not what it covers.
  void add_findings(Evidence other);
  [[nodiscard]] bool has_findings() const;
  [[nodiscard]] bool is_clean() const { return gaps.empty() && !has_findings(); }
};

class Strategy {
 public:
  Strategy(Searches& searches, Abstraction abstraction, std::uint64_t most_states)
      : searches_(searches), abstraction_(abstraction), most_states_(most_states) {}

  // `plan` is the part's own.
  Evidence examine_branches(const Part& part, const Plan& plan);
  // One search of all of it.
  Evidence examine_as_one(const Part& part, Guarantee guarantee, Purpose purpose);
  // Whether `most_states` cut a search short.
  [[nodiscard]] bool wants_more() const { return wants_more_; }

 private:
  using SharedPart = std::shared_ptr<const Part>;

  Evidence examine(const SharedPart& branch, Guarantee guarantee);
  std::optional<Evidence> prove_in_stages(const Part& branch, const Plan& plan);
  std::optional<Evidence> prove_progress(const Part& branch);
  Evidence cover(const SharedPart& part, const Plan& plan);
  Evidence cover_large(const SharedPart& part, const Plan& plan, Evidence begun);
  Evidence first_look(const SharedPart& part, const Plan& plan, Purpose purpose);
  Evidence search(const SharedPart& part, Plan plan, Purpose purpose, std::uint64_t most_states);

  Searches& searches_;
  Abstraction abstraction_;
  std::uint64_t most_states_;
  bool wants_more_ = false;
};

}  // namespace ackcheck
