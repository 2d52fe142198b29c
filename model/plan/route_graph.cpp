#include <ackcheck/model/graph.hpp>
#include <ackcheck/model/route_graph.hpp>

namespace ackcheck {

Indexes exits_of(const CopyKind& copy_kind) {
  Indexes exits = copy_kind.published;
  exits.insert(exits.end(), {copy_kind.rejected, copy_kind.died});
  std::erase(exits, kNone);
  return exits;
}

RouteComponents::RouteComponents(const NamelessPlan& plan) {
  std::vector<std::pair<Index, Index>> edges;
  for (Index route = 0; route < plan.routes.size(); ++route) {
    for (const Route::Target& target : plan.routes[route].targets) {
      for (const Index exit : exits_of(plan.copy_kinds[target.copy_kind]))
        edges.emplace_back(route, exit);
    }
  }
  Digraph::Components components = Digraph(plan.routes.size(), edges).components();
  of_route = std::move(components.of_vertex);
  is_cycle.resize(components.count);
  for (const auto& [from, to] : edges) {
    if (of_route[from] == of_route[to]) is_cycle[of_route[from]] = true;
  }
}

}  // namespace ackcheck
