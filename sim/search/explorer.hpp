// One thread's part of the search: it works out states and their successors.
#pragma once

#include <ackcheck/sim/checkpoint_timer.hpp>
#include <ackcheck/sim/packed_world.hpp>
#include <ackcheck/sim/search.hpp>

#include "chunk.hpp"
#include "parents.hpp"

namespace ackcheck {

class alignas(64) Explorer {
 public:
  Explorer(const Plan& plan, std::unique_ptr<PackedWorld> world, const Tree& tree);

  std::uint64_t first_fingerprint();
  void expand(Chunk& chunk, const Parents& parents);
  // Puts the world in this state.
  PackedWorld& visit(Index state, Index depth);
  // The steps to a state, and then along one more link if given.
  Steps steps_to(Index state, std::optional<Link> last);
  [[nodiscard]] std::size_t state_size() const { return state_.size(); }
  [[nodiscard]] const Coverage& coverage() const { return world_->coverage(); }

 private:
  struct Ancestor {
    Index state = kNone;
    Index faults = 0;
  };

  void work_out_states(Chunk& chunk, const Parents& parents);
  void expand_by(Action action, Index state, const std::byte* bytes, Chunk& chunk);
  // Returns the fingerprint, or 0 if the state needs no further look.
  std::uint64_t take(Action action, Index way, Index state, Chunk& chunk);
  void report_breaches(const Link& link, Chunk& chunk);
  // `faults` counts the link's own.
  void follow(const Link& link, Index faults, Steps* steps);
  // Leaves the state as it is, and the choices ready for the way after so many.
  EveryChoice skip_ways(Action action, Index count);
  // Adds the step to `steps`, if given.
  std::span<const Breach> apply(Action action, Chooser& chooser, Steps* steps);
  void reduce(Index faults, Steps* steps);
  void note_breaches(std::span<const Breach> breaches);
  std::uint64_t fingerprint();
  std::byte* saved(Index depth) { return saved_.data() + std::size_t{depth} * state_.size(); }

  const Plan& plan_;
  const Tree& tree_;
  const bool reductions_;
  const bool maps_graph_;
  std::unique_ptr<PackedWorld> world_;
  std::span<std::byte> state_;
  CheckpointTimer timer_;
  // The way to the state last visited, by depth. Neighbours in a level share most of it.
  std::vector<Ancestor> ancestors_;
  std::vector<std::byte> saved_;
  EveryChoice choices_;
  std::vector<Breach> breaches_;  // Of the step at hand.
  std::vector<Breach> reported_;
};

}  // namespace ackcheck
