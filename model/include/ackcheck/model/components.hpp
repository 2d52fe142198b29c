#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace ackcheck {

// The strongly connected components of a graph. No edge leads to one with a higher number.
struct Components {
  std::vector<std::uint32_t> of_vertex;
  std::uint32_t count = 0;
};

// The edges are sorted by where they start.
Components components_of(std::uint32_t vertices,
                         std::span<const std::pair<std::uint32_t, std::uint32_t>> edges);

}  // namespace ackcheck
