// The rules are written once and compiled for each kind of storage, each in its own namespace.
// ACKCHECK_PACKED_BYTES selects packed storage with numbers of that size; without it, it is
// growable.
#pragma once

#if !defined(ACKCHECK_PACKED_BYTES)
#include "growable.hpp"
#define ACKCHECK_RULES growable
#elif ACKCHECK_PACKED_BYTES == 1
#define ACKCHECK_RULES narrow
#include "packed.hpp"
#else
#define ACKCHECK_RULES wide
#include "packed.hpp"
#endif

namespace ackcheck::ACKCHECK_RULES {

inline constexpr unsigned kSmallBits = 8 * sizeof(Small);

constexpr Small small(Index number) { return static_cast<Small>(number); }

// For counts that the plan cannot bound.
inline void count_up(Small& count, Index place) {
  if (count == std::numeric_limits<Small>::max()) throw ContainerFull(Container::Counter, place);
  ++count;
}

}  // namespace ackcheck::ACKCHECK_RULES
