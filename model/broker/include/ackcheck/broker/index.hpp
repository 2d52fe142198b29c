#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace ackcheck {

using Index = std::uint32_t;
using Indexes = std::vector<Index>;
inline constexpr Index kNone = std::numeric_limits<Index>::max();

// For a limit that is not set, as in `retries: forever` and `max-faults: unlimited`.
inline constexpr unsigned kUnlimited = std::numeric_limits<unsigned>::max();

}  // namespace ackcheck
