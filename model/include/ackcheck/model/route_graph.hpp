// Where copies can go, as a graph of routes and copy kinds.
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// The routes on which a copy of this kind, or one made from it, can leave its queue.
Indexes exits_of(const CopyKind& copy_kind);

// The strongly connected components of the routes, where one leads to another through a copy kind.
// No route leads to a component with a higher number than its own.
struct RouteComponents {
  explicit RouteComponents(const NamelessPlan& plan);

  // Whether what takes the route can get to it again.
  [[nodiscard]] bool comes_round(Index route) const { return is_cycle[of_route[route]]; }

  Indexes of_route;
  std::vector<bool> is_cycle;  // Per component.
};

// Whether there can be a moment at which the queue and its bindings are missing.
bool may_vanish(const QueuePlan& queue, const NamelessPlan& plan);

// Sets QueuePlan::fillable, which no rule reads. The routes must be compiled.
void mark_fillable_queues(NamelessPlan& plan);

}  // namespace ackcheck
