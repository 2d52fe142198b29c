// Where copies can go, as a graph of routes and forms.
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// The routes on which a copy of this form, or one made from it, can leave its queue.
Indexes exits_of(const Form& form);

// The strongly connected components of the routes, where one leads to another through a form.
// No route leads to a component with a higher number than its own.
struct RouteComponents {
  explicit RouteComponents(const Blueprint& plan);

  // Whether what takes the route can get to it again.
  [[nodiscard]] bool comes_round(Index route) const { return is_cycle[of_route[route]]; }

  Indexes of_route;
  std::vector<bool> is_cycle;  // Per component.
};

// Sets QueuePlan::fillable, which no rule reads. The routes must be compiled.
void mark_fillable_queues(Blueprint& plan);

}  // namespace ackcheck
