#include "state_graph.hpp"

#include <ackcheck/model/graph.hpp>

namespace ackcheck {

std::vector<Indexes> closed_components(const StateGraph& graph) {
  const Index states = graph.has_exit.size();
  const auto [component_of, count] = Digraph(states, graph.edges).components();
  std::vector<bool> open(count);
  for (const auto& [from, to] : graph.edges) {
    if (component_of[from] != component_of[to]) open[component_of[from]] = true;
  }
  for (Index state = 0; state < states; ++state) {
    if (graph.has_exit[state]) open[component_of[state]] = true;
  }
  std::vector<Indexes> closed;
  Indexes position_of(count, kNone);
  for (Index state = 0; state < states; ++state) {
    if (open[component_of[state]]) continue;
    Index& position = position_of[component_of[state]];
    if (position == kNone) {
      position = closed.size();
      closed.emplace_back();
    }
    closed[position].push_back(state);
  }
  return closed;
}

}  // namespace ackcheck
