// Where copies can go, as a graph of routes and forms.
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// The routes on which a copy of this form, or one made from it, can leave its queue.
Indexes exits_of(const Form& form);

// Whether what takes the route can get to it again. In a very large plan the answer is yes.
bool may_come_round(Index route, const Blueprint& plan);

}  // namespace ackcheck
