// Which searches settle a guarantee for a part of a design. The cheapest that is sound comes first.
#pragma once

#include <ackcheck/sim/parts.hpp>
#include <set>

#include "searches.hpp"

namespace ackcheck {

inline constexpr const char* kCheckedOnce = "identical parts checked once";

struct Evidence {
  struct Searched {
    std::shared_ptr<const Part> part;
    std::shared_ptr<const Plan> plan;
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

struct SearchSizes {
  std::uint64_t small = 0;  // A search with more states is large.
  std::uint64_t most = 0;   // No one search goes past this.
};

class Strategy {
 public:
  // Of the `wanted` reductions, each part of a design gets those that are admitted for it.
  Strategy(Searches& searches, Reductions wanted, SearchSizes sizes)
      : searches_(searches), wanted_(wanted), sizes_(sizes) {}

  // `plan` is the part's own.
  Evidence examine_branches(const Part& part, const Plan& plan);
  // One search of all of it.
  Evidence examine_as_one(const Part& part, const Plan& plan);
  // What is left of an examination that a limit has cut short: the findings, and this gap.
  [[nodiscard]] Evidence cut_short(const std::string& gap) const;
  // Whether the most states cut a search short.
  [[nodiscard]] bool wants_more() const { return wants_more_; }

 private:
  using SharedPart = std::shared_ptr<const Part>;

  void admit(const Design& design, Guarantee guarantee);
  Evidence examine(const SharedPart& branch, Guarantee guarantee);
  std::optional<Evidence> prove_in_stages(const Part& branch, const Plan& plan);
  std::optional<Evidence> prove_progress(const Part& branch);
  Evidence cover(const SharedPart& part, const Plan& plan);
  Evidence cover_large(const SharedPart& part, const Plan& plan, Evidence begun);
  Evidence first_look(const SharedPart& part, const Plan& plan, Purpose purpose);
  Evidence search(const SharedPart& part, Plan plan, Purpose purpose, std::uint64_t most_states);

  Searches& searches_;
  Reductions wanted_;
  SearchSizes sizes_;
  std::vector<std::string> features_;  // Of the part at hand.
  Reductions admitted_;                // For that part, and the guarantee that is asked.
  std::vector<Evidence::Searched> with_findings_;
  bool wants_more_ = false;
};

}  // namespace ackcheck
