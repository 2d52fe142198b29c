#include "hops.hpp"

#include <ackcheck/model/route_graph.hpp>
#include <algorithm>

namespace ackcheck {

bool may_vanish(const QueuePlan& queue, const NamelessPlan& plan) {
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
  std::set<Index> passed;
  // A message may get to an alternate unless some match is sure to be there.
  const auto follow = [&](Index at, bool /*by_alternate*/, auto go_on_to) {
    const Index hop = hop_to(at);
    bool keeps_a_match = !topology.exchanges()[at].declared.unknown.empty();
    for (const unsigned index : topology.matching_edges(at, label.key, label.headers)) {
      const Topology::Edge& edge = topology.edges()[index];
      const bool fragile = edge.to_queue && may_vanish(plan.queues[edge.destination], plan);
      may_change |= fragile;
      keeps_a_match |= !fragile && !plan.exchanges_may_vanish;
      if (edge.to_queue) {
        hops[hop].queues.push_back(edge.destination);
      } else {
        const Index next = hop_to(edge.destination);
        hops[hop].next_hops.push_back(next);
        go_on_to(edge.destination);
      }
    }
    return keeps_a_match;
  };
  const auto alternate = [&](Index at) {
    const std::optional<unsigned> spare = topology.exchanges()[at].alternate;
    if (!spare) return kNone;
    const Index next = hop_to(*spare);
    hops[hop_to(at)].alternate = next;
    return *spare;
  };
  route_message(exchange, [&](Index at) { return passed.insert(at).second; }, follow, alternate);
  if (!may_change) hops.clear();
  return hops;
}

Indexes queues_before_alternates(const std::vector<Route::Hop>& hops) {
  Indexes queues;
  std::set<Index> passed;
  route_message(
      0, [&](Index at) { return hops[at].alternate == kNone && passed.insert(at).second; },
      [&](Index at, bool /*by_alternate*/, auto go_on_to) {
        queues.insert(queues.end(), hops[at].queues.begin(), hops[at].queues.end());
        std::ranges::for_each(hops[at].next_hops, go_on_to);
        return true;
      },
      [](Index /*at*/) { return kNone; });
  return queues;
}

}  // namespace ackcheck
