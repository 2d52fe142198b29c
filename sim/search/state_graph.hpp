#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// States, numbered from 0, and the steps without a fault between them.
struct StateGraph {
  std::vector<std::pair<Index, Index>> edges;  // Sorted by where they start.
  std::vector<bool> has_exit;  // Per state: it is a goal, or has a step out of the graph.
};

// The sets of states that can all reach each other, and nothing else, and have no exit. Each is
// sorted, and they come in the order of their first states.
std::vector<Indexes> closed_components(const StateGraph& graph);

}  // namespace ackcheck
