// The rules are written once and compiled for each host, in the namespace that ACKCHECK_HOST names.
// ACKCHECK_PACKED_BYTES selects packed storage with numbers of that size; without it, storage
// grows.
#pragma once

#ifdef ACKCHECK_PACKED_BYTES
#include "packed.hpp"
#else
#include "growable.hpp"
#endif

namespace ackcheck::ACKCHECK_HOST {

inline constexpr unsigned kSmallBits = 8 * sizeof(Small);

constexpr Small small(Index number) { return static_cast<Small>(number); }

}  // namespace ackcheck::ACKCHECK_HOST
