#include "hops.hpp"

#include <algorithm>

namespace ackcheck {

bool may_vanish(const QueuePlan& queue, const Blueprint& plan) {
  const bool restarts = plan.faults.intersects(kRestarts);
  const bool loses_disk = plan.faults.contains(Fault::NodeLoss) &&
                          (plan.nodes == 1 || queue.type == QueueType::Classic);
  return queue.auto_delete || queue.exclusive || queue.expires || queue.declared_by_consumer ||
         (restarts && !queue.durable) || loses_disk;
}

std::vector<Route::Hop> possible_hops(const Topology& topology, const Plan& plan, Index exchange,
                                      const Label& label) {
  std::vector<Route::Hop> hops;
  const auto hop_to = [&](Index wanted) -> Index {
    const auto found = std::ranges::find(hops, wanted, &Route::Hop::exchange);
    if (found != hops.end()) return found - hops.begin();
    hops.push_back({.exchange = wanted});
    return hops.size() - 1;
  };
  bool may_change = plan.exchanges_may_vanish;
  for (Index at = hop_to(exchange); at < hops.size(); ++at) {
    Route::Hop hop = hops[at];
    const Topology::ExchangeNode& node = topology.exchanges()[hop.exchange];
    bool keeps_a_match = !node.declared.unknown.empty();
    for (const unsigned index : topology.matching_edges(hop.exchange, label.key, label.headers)) {
      const Topology::Edge& edge = topology.edges()[index];
      const bool fragile = edge.to_queue && may_vanish(plan.queues[edge.destination], plan);
      may_change |= fragile;
      keeps_a_match |= !fragile && !plan.exchanges_may_vanish;
      if (edge.to_queue) {
        hop.queues.push_back(edge.destination);
      } else {
        hop.next_hops.push_back(hop_to(edge.destination));
      }
    }
    if (node.alternate && !keeps_a_match) hop.alternate = hop_to(*node.alternate);
    hops[at] = hop;
  }
  if (!may_change) hops.clear();
  return hops;
}

Indexes queues_before_alternates(const std::vector<Route::Hop>& hops) {
  Indexes queues;
  Indexes passed = {0};
  for (std::size_t at = 0; at < passed.size(); ++at) {
    const Route::Hop& hop = hops[passed[at]];
    if (hop.alternate != kNone) continue;
    queues.insert(queues.end(), hop.queues.begin(), hop.queues.end());
    for (const Index next : hop.next_hops) {
      if (std::ranges::count(passed, next) == 0) passed.push_back(next);
    }
  }
  return queues;
}

}  // namespace ackcheck
