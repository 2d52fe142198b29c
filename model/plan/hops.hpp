// The ways through the exchanges that a message may take once parts of the topology have vanished.
#pragma once

#include "compile.hpp"

namespace ackcheck {

// Every exchange that a message could pass, whichever bindings have vanished. Empty if none of them
// can vanish, so that the message always goes the usual way.
std::vector<Route::Hop> possible_hops(const Topology& topology, const Plan& plan, Index exchange,
                                      const Label& label);

// The queues that a message reaches without passing an exchange that has an alternate.
Indexes queues_before_alternates(const std::vector<Route::Hop>& hops);

}  // namespace ackcheck
