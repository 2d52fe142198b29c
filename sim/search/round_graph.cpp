#include "round_graph.hpp"

#include <ackcheck/model/checkpoint.hpp>

#include "state_graph.hpp"

namespace ackcheck {

void RoundGraph::add_steps(const Chunk& chunk) {
  edges_.insert(edges_.end(), chunk.edges.begin(), chunk.edges.end());
  exits_.insert(exits_.end(), chunk.exits.begin(), chunk.exits.end());
}

std::vector<Indexes> RoundGraph::take_stuck_states(const std::vector<SeenTable>& tables) {
  std::vector<Indexes> state_in_slot;
  for (const SeenTable& table : tables) state_in_slot.emplace_back(table.set().capacity(), kNone);
  const auto state_of = [&](std::uint64_t fingerprint) -> Index& {
    const std::size_t table = table_for(fingerprint, tables.size());
    return state_in_slot[table][tables[table].set().slot_of(fingerprint)];
  };
  const Index count = fingerprints_.size();
  for (Index state = 0; state < count; ++state) {
    checkpoint();
    state_of(fingerprints_[state]) = state;
  }

  StateGraph graph = {.has_exit = std::vector<bool>(count)};
  for (const Index state : exits_) graph.has_exit[state - first_state_] = true;
  for (; !edges_.empty(); edges_.pop_front()) {
    checkpoint();
    const Index from = edges_.front().from - first_state_;
    if (graph.has_exit[from]) continue;
    if (const Index to = state_of(edges_.front().to); to == kNone) {
      graph.has_exit[from] = true;
    } else {
      graph.edges.emplace_back(from, to);
    }
  }
  fingerprints_.clear();
  exits_.clear();
  std::vector<Indexes> stuck_sets = closed_components(graph);
  for (Indexes& stuck : stuck_sets) {
    for (Index& state : stuck) state += first_state_;
  }
  first_state_ += count;
  return stuck_sets;
}

}  // namespace ackcheck
