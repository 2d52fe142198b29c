#include <ackcheck/model/graph.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <unordered_map>

namespace ackcheck {
namespace {

using Graph = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property,
                                                 boost::no_property, boost::no_property, Index>;

struct TreeEdges : boost::default_bfs_visitor {
  const std::function<void(Index, Index, Index)>* visit;

  void tree_edge(Graph::edge_descriptor edge, const Graph& graph) const {
    (*visit)(get(boost::edge_index, graph, edge), source(edge, graph), target(edge, graph));
  }
};

}  // namespace

struct Digraph::Rows : Graph {
  using Graph::Graph;
};

Digraph::Digraph(Index vertices, std::span<const Edge> edges)
    : rows_(std::make_shared<const Rows>(boost::edges_are_sorted, edges.begin(), edges.end(),
                                         vertices, edges.size())) {}

Digraph::Components Digraph::components() const {
  const Graph& graph = *rows_;
  Components components = {Indexes(num_vertices(graph))};
  std::vector<boost::default_color_type> colours(num_vertices(graph));
  const auto per_vertex = [&](auto& values) {
    return boost::make_iterator_property_map(values.begin(), get(boost::vertex_index, graph));
  };
  components.count = boost::strong_components(graph, per_vertex(components.of_vertex),
                                              boost::color_map(per_vertex(colours)));
  return components;
}

void Digraph::search(std::span<const Index> roots,
                     const std::function<void(Index, Index, Index)>& visit) const {
  const Graph& graph = *rows_;
  std::unordered_map<Index, boost::default_color_type> colours;
  boost::queue<Index> waiting;
  boost::breadth_first_visit(graph, roots.begin(), roots.end(), waiting, TreeEdges{{}, &visit},
                             boost::make_assoc_property_map(colours));
}

}  // namespace ackcheck
