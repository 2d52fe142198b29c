#pragma once

#include <ackcheck/sim/steps.hpp>
#include <functional>

namespace ackcheck {

// Tries a list of steps. If it still fails in the same way, returns the steps that really did so.
using Attempt = std::function<std::optional<Steps>(const Steps&)>;

// Leaves out steps and simplifies answers for as long as the failure stays: fewest faults first,
// then fewest steps. It stops once its attempts add up to `most_steps` steps.
Steps shrink(Steps steps, const Attempt& attempt, std::uint64_t most_steps);

}  // namespace ackcheck
