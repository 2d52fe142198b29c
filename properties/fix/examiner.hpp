// The checks of the many changed designs that a fix is chosen from.
#pragma once

#include <ackcheck/model/plan.hpp>
#include <ackcheck/properties/allowance.hpp>

#include "moves.hpp"

namespace ackcheck {

// What a check says, without its traces.
struct Diagnosis {
  std::vector<Clue> clues;  // Of the findings that are not accepted.
  std::vector<std::string> gaps;
  bool is_hurried = false;  // It ran out of time before it found any.

  static Diagnosis of(const Report& report);
  [[nodiscard]] Verdict verdict() const;
};

// Designs that differ only in their names are checked once.
class Examiner {
 public:
  explicit Examiner(const CheckOptions& options) : allowance_(options) {}

  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  // It stops at the smallest bounds that show a violation, so it may not have every finding.
  Diagnosis examine(const Design& design, Allowance::Seconds limit);

 private:
  struct Known {
    std::vector<Plan> plans;  // One for each guarantee.
    Diagnosis diagnosis;
  };

  Diagnosis check_rising(Design design, Allowance::Seconds limit);

  Allowance allowance_;
  std::map<std::size_t, std::vector<Known>> known_;  // By the number of routes.
};

}  // namespace ackcheck
