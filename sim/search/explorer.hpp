// One thread's part of the search: it works out states and their successors.
#pragma once

#include <ackcheck/model/packed_world.hpp>
#include <ackcheck/sim/search.hpp>

#include "tree.hpp"

namespace ackcheck {

// Some states of one level, and what comes of expanding them.
struct alignas(64) Chunk {
  struct Candidate {
    std::uint64_t fingerprint;
    Index position;  // In `links`.
  };
  struct Edge {
    Index from;
    std::uint64_t to;
  };
  struct alignas(64) Share {
    std::vector<Candidate> candidates;
  };

  Level states;
  bool by_faults = false;  // Expand by the fault actions, not by the ordinary ones.

  std::vector<Link> links;
  std::vector<Share> shares;  // By the table that they belong in.
  std::vector<std::pair<Breach, Link>> breaches;
  std::vector<ContainerFull> overflows;
  bool too_many_choices = false;
  std::uint64_t transitions = 0;
  // Only if the guarantee needs a way out.
  std::vector<Edge> edges;
  Indexes exits;
};

inline std::size_t table_for(std::uint64_t fingerprint, std::size_t tables) {
  return (fingerprint & 0xffff'ffff) * tables >> 32;
}

class alignas(64) Explorer {
 public:
  Explorer(const Plan& plan, const Capacities& capacities, const Tree& tree, bool reductions);

  std::uint64_t first_fingerprint();
  void expand(Chunk& chunk);
  // Puts the world in this state.
  PackedWorld& visit(Index state, Index depth);
  // The steps to a state, and then along one more link if given.
  Steps steps_to(Index state, std::optional<Link> last);
  [[nodiscard]] const Coverage& coverage() const { return world_->coverage(); }

 private:
  struct Ancestor {
    Index state = kNone;
    Index faults = 0;
  };

  void expand_by(Action action, Index state, Chunk& chunk);
  // Returns the fingerprint, or 0 if the state needs no further look.
  std::uint64_t take(Action action, Index state, Chunk& chunk);
  void follow(const Link& link, Index& faults, Steps* steps);
  void reduce(Index faults, Steps* steps);
  void note_breaches(std::span<const Breach> breaches);
  std::uint64_t fingerprint();
  std::byte* saved(Index depth) { return saved_.data() + std::size_t{depth} * state_.size(); }

  const Plan& plan_;
  const Tree& tree_;
  const bool reductions_;
  std::unique_ptr<PackedWorld> world_;
  std::span<std::byte> state_;
  // The way to the state last visited, by depth. Neighbours in a level share most of it.
  std::vector<Ancestor> ancestors_;
  std::vector<std::byte> saved_;
  bool changed_ = true;  // The world has moved on from the state visited.
  EveryChoice choices_;
  std::vector<Breach> breaches_;  // Of the step at hand.
  std::vector<Breach> reported_;
};

}  // namespace ackcheck
