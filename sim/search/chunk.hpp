#pragma once

#include <ackcheck/sim/packed_world.hpp>

#include "tree.hpp"

namespace ackcheck {

// A step to a state that may be new.
struct Candidate {
  std::uint64_t fingerprint;
  Index position;  // In its chunk's links.
};

// Some states of one level, and what comes of expanding them.
struct alignas(64) Chunk {
  struct Edge {
    Index from;
    std::uint64_t to;
  };
  struct alignas(64) Share {
    std::vector<Candidate> candidates;
  };

  Level states;
  bool by_faults = false;  // Expand by the fault actions, not by the ordinary ones.
  std::optional<std::uint64_t> first_parent;  // Among the Parents, if its states' are there.

  std::vector<std::byte> bytes;  // Of its states.
  std::vector<Link> links;
  std::vector<std::uint64_t> fingerprints;  // Of the state that each link leads to.
  std::vector<Share> shares;                // By the table that they belong in.
  std::vector<std::pair<Breach, Link>> breaches;
  std::vector<ContainerFull> overflows;
  bool too_many_choices = false;
  std::uint64_t transitions = 0;
  // Only if the guarantee needs a way out.
  std::vector<Edge> edges;
  Indexes exits;

  [[nodiscard]] std::span<std::byte> bytes_of(Index state) {
    const std::size_t size = bytes.size() / (states.end - states.begin);
    return {bytes.data() + (state - states.begin) * size, size};
  }

  void clear_results() {
    links.clear();
    fingerprints.clear();
    for (Share& share : shares) share.candidates.clear();
    breaches.clear();
    overflows.clear();
    transitions = 0;
    edges.clear();
    exits.clear();
  }
};

}  // namespace ackcheck
