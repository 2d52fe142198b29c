// The ways through the exchanges that a message may take once parts of the topology have vanished.
#pragma once

#include "compile.hpp"

namespace ackcheck {

// A mask names the hops of a route.
inline constexpr std::size_t kMostHops = 64;

// Every exchange that a message could pass, whichever bindings have vanished. Empty if none of them
// can vanish, so that the message always goes the usual way.
std::vector<Route::Hop> possible_hops(const Topology& topology, const Plan& plan, Index exchange,
                                      const Label& label);

// The queues that a message reaches without passing an exchange that has an alternate.
Indexes queues_before_alternates(const std::vector<Route::Hop>& hops);

// Whether there can be a moment at which the queue and its bindings are missing.
bool may_vanish(const QueuePlan& queue, const Blueprint& plan);

}  // namespace ackcheck
