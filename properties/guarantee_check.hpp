// The exhaustive check of one guarantee: what its searches add up to.
#pragma once

#include <ackcheck/properties/check.hpp>

#include "scope.hpp"
#include "strategy.hpp"
#include "trace_validator.hpp"

namespace ackcheck {

class GuaranteeCheck {
 public:
  GuaranteeCheck(const std::shared_ptr<const Design>& design, Guarantee guarantee,
                 const CheckOptions& options, Budget& budget);

  // No one search goes past `most_states`. A later run reuses the searches that were complete.
  // If a limit cuts it short, it keeps the findings of the `report` before.
  GuaranteeReport run(std::uint64_t most_states, GuaranteeReport report = {});
  // Whether a higher `most_states` could close a gap of the last run.
  [[nodiscard]] bool wants_more() const { return wants_more_; }
  // Tries a few random runs of the exact model, and adds any finding that the report lacks.
  // Returns their ids.
  std::vector<std::string> challenge(GuaranteeReport& report);
  [[nodiscard]] const Plan& plan() const { return validator_.plan(); }

 private:
  const SearchResult& random_runs();
  // Returns false if a trace is no run of the whole design, and it is worth trying again.
  bool add_up(const Evidence& evidence, bool is_cut_short, GuaranteeReport& report);
  std::optional<Finding> confirm(const Violation& violation, const Evidence::Searched& searched,
                                 const Steps& steps);

  std::shared_ptr<const Design> design_;
  bool reductions_;
  std::uint64_t small_;
  Budget& budget_;
  TraceValidator validator_;
  Searches searches_;
  std::optional<SearchResult> random_runs_;
  bool wants_more_ = false;
  double seconds_ = 0;
};

}  // namespace ackcheck
