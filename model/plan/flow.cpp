#include "flow.hpp"

#include <ackcheck/model/components.hpp>

namespace ackcheck {

Indexes exits_of(const Form& form) {
  Indexes exits = form.published;
  exits.insert(exits.end(), {form.rejected, form.died});
  std::erase(exits, kNone);
  return exits;
}

RouteComponents::RouteComponents(const Blueprint& plan) {
  std::vector<std::pair<Index, Index>> edges;
  for (Index route = 0; route < plan.routes.size(); ++route) {
    for (const Route::Target& target : plan.routes[route].targets) {
      for (const Index exit : exits_of(plan.forms[target.form])) edges.emplace_back(route, exit);
    }
  }
  Components components = components_of(plan.routes.size(), edges);
  of_route = std::move(components.of_vertex);
  is_cycle.resize(components.count);
  for (const auto& [from, to] : edges) {
    if (of_route[from] == of_route[to]) is_cycle[of_route[from]] = true;
  }
}

}  // namespace ackcheck
