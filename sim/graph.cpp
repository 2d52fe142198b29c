#include "graph.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace ackcheck {

std::vector<Indexes> closed_components(const StateGraph& graph) {
  using Rows = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                  boost::no_property, boost::no_property, Index>;
  const Index states = graph.has_exit.size();
  const Rows rows(boost::edges_are_sorted, graph.edges.begin(), graph.edges.end(), states,
                  graph.edges.size());
  Indexes component_of(states);
  std::vector<boost::default_color_type> colours(states);
  const auto per_state = [&](auto& values) {
    return boost::make_iterator_property_map(values.begin(), get(boost::vertex_index, rows));
  };
  const Index count =
      boost::strong_components(rows, per_state(component_of), boost::color_map(per_state(colours)));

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
