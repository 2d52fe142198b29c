// The checks of the many changed designs that a fix is chosen from.
#pragma once

#include <ackcheck/fix/fix.hpp>
#include <ackcheck/model/plan.hpp>
#include <ackcheck/properties/shared_deadline.hpp>

#include "properties/remedies/moves.hpp"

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
class ChangeChecker {
 public:
  explicit ChangeChecker(const CheckOptions& options) : deadline_(options) {}

  [[nodiscard]] const SharedDeadline& deadline() const { return deadline_; }
  // It stops at the smallest bounds that show a violation, so it may not have every finding.
  Diagnosis examine(const Design& design, SharedDeadline::Seconds limit);

 private:
  struct Known {
    std::vector<Plan> plans;  // One for each guarantee.
    Diagnosis diagnosis;
  };

  Diagnosis check_rising(Design design, SharedDeadline::Seconds limit);

  SharedDeadline deadline_;
  std::map<std::size_t, std::vector<Known>> known_;  // By the number of routes.
};

}  // namespace ackcheck
