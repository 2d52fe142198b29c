#pragma once

#include <ackcheck/properties/check.hpp>

namespace ackcheck {

// One time limit, shared by many checks.
class SharedDeadline {
 public:
  using Seconds = std::chrono::duration<double>;

  explicit SharedDeadline(CheckOptions options) : options_(std::move(options)) {}

  [[nodiscard]] Seconds left() const;
  // Options whose time limit is this part of what is left.
  [[nodiscard]] CheckOptions share(double part = 1) const;
  // Progress counts the states of all the checks.
  Report check(const Design& design, Seconds limit);
  Report check(const Design& design, double part = 1) { return check(design, left() * part); }
  [[nodiscard]] bool is_spent() const { return left() <= Seconds::zero(); }

 private:
  CheckOptions options_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t states_ = 0;
};

// Each of the guarantees is inconclusive, with this gap.
Report report_cut_short(GuaranteeSet guarantees, const std::string& gap);
// The design, asking for exactly these guarantees on every queue.
Design asking_for(Design design, GuaranteeSet guarantees);
// Whatever `other` asks is asked of `design` too: guarantees, faults and bounds.
void ask_as_much(Design& design, const Design& other);
// The findings that are not accepted, of all guarantees.
std::vector<const Finding*> open_findings(const Report& report);

}  // namespace ackcheck
