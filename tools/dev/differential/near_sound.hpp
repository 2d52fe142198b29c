// Most random designs are violated at once. These are a few changes away from a sound one, and so
// get to where the reductions have to be right.
#pragma once

#include <ackcheck/model/design.hpp>
#include <span>

namespace ackcheck::differential {

// The first bytes choose a shape and the bounds, and each further group of them one change. Any
// bytes will do, and leaving a group out leaves the other changes as they are.
inline constexpr std::size_t kBytesOfBounds = 8;
inline constexpr std::size_t kBytesOfChange = 6;
inline constexpr std::size_t kMostChanges = 8;

using Bytes = std::vector<std::uint8_t>;

Bytes bytes_from_seed(std::uint64_t seed);

// None if the broker would refuse the mixture.
std::optional<Design> near_sound_design(std::span<const std::uint8_t> bytes);

// Whether these bytes ask that every search be treated as a large one.
bool takes_large_path(std::span<const std::uint8_t> bytes);

}  // namespace ackcheck::differential
