// A directed graph on the numbers from 0. It keeps Boost.Graph, which does the work, out of
// headers.
#pragma once

#include <ackcheck/broker/index.hpp>
#include <functional>
#include <memory>
#include <span>

namespace ackcheck {

class Digraph {
 public:
  using Edge = std::pair<Index, Index>;
  // The strongly connected components. No edge leads to one with a higher number.
  struct Components {
    Indexes of_vertex;
    Index count = 0;
  };

  // The edges are sorted by where they start, and are known by their positions.
  Digraph(Index vertices, std::span<const Edge> edges);

  [[nodiscard]] Components components() const;
  // Breadth first: calls visit(edge, from, to) for the last edge of a shortest way to each vertex
  // that is not a root. It takes time only for those that it reaches.
  void search(std::span<const Index> roots,
              const std::function<void(Index edge, Index from, Index to)>& visit) const;

 private:
  struct Rows;
  std::shared_ptr<const Rows> rows_;
};

}  // namespace ackcheck
