#pragma once

#include <ackcheck/properties/check.hpp>

namespace ackcheck::differential {

struct Comparison {
  // Both searches ended. Otherwise only what the exact model has shown so far was compared.
  bool is_complete = false;
  Verdict verdict = Verdict::Inconclusive;  // Of the exact model.
  std::string difference;                   // Empty if there is none.
};

// Ends the check by its states, and not by the clock.
Report check_up_to(std::uint64_t most_states, const Design& design, CheckOptions options = {});

// The reduced check must give the same findings as the exact one, each with as few faults, and no
// random run may be needed for that. The design asks for one guarantee.
Comparison compare(const Report& exact, const Report& reduced);

// With `as_if_large`, the reduced check goes the way that searches of many states do.
Comparison compare_reductions(const Design& design, bool as_if_large = false);

}  // namespace ackcheck::differential
