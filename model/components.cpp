#include <ackcheck/model/components.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace ackcheck {

Components components_of(std::uint32_t vertices,
                         std::span<const std::pair<std::uint32_t, std::uint32_t>> edges) {
  using Rows =
      boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                         boost::no_property, std::uint32_t>;
  const Rows rows(boost::edges_are_sorted, edges.begin(), edges.end(), vertices, edges.size());
  Components components = {std::vector<std::uint32_t>(vertices)};
  std::vector<boost::default_color_type> colours(vertices);
  const auto per_vertex = [&](auto& values) {
    return boost::make_iterator_property_map(values.begin(), get(boost::vertex_index, rows));
  };
  components.count = boost::strong_components(rows, per_vertex(components.of_vertex),
                                              boost::color_map(per_vertex(colours)));
  return components;
}

}  // namespace ackcheck
