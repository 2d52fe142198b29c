// A dead letter of the default strategy travels by itself (D22). Mostly nobody can tell that from a
// queue that gave it up later, and then it arrives in the step in which it leaves.
#include <algorithm>
#include <set>

#include "../parts/independence.hpp"
#include "compile.hpp"

namespace ackcheck {
namespace {

// Whether it gives a message up in the step that brings it one. Putting that step off would put off
// the rest of the channel too.
bool displaces(const QueuePlan& queue, const Blueprint& plan) {
  const bool may_be_filled = queue.has_length_limit && plan.faults.contains(Fault::Backlog);
  return queue.zero_ttl ||
         (queue.overflow != Overflow::RejectPublish && can_reach_length_limit(queue, plan)) ||
         (queue.overflow == Overflow::RejectPublishDlx && may_be_filled);
}

// D23: its dead letters overtake each other.
bool reverses(const QueuePlan& queue, const Blueprint& plan) {
  return row_of(plan.version).drops_heads_newest_first && queue.type == QueueType::Quorum &&
         queue.overflow == Overflow::DropHead && !queue.instances.empty() &&
         can_reach_length_limit(queue, plan);
}

bool feels_order(const QueuePlan& queue, const Blueprint& plan) {
  return !queue.parks() || can_reach_length_limit(queue, plan);
}

}  // namespace

void find_races(Plan& plan, bool observed) {
  std::vector<std::set<Index>> senders(plan.queues.size());
  for (const Route& route : plan.routes) {
    for (const Route::Target& target : route.targets) senders[target.queue].insert(route.place);
  }
  // Between nodes, even what a consumer does after a rejection can overtake the dead letter.
  const bool all_may_lag = plan.nodes > 1 && plan.guarantee == Guarantee::InOrder;
  for (const Form& form : plan.forms) {
    QueuePlan& queue = plan.queues[form.queue];
    if (queue.holds_dead_letters) continue;
    const auto races = [&](const Route::Target& target) {
      const bool has_rival = senders[target.queue].size() > 1;
      return (observed || feels_order(plan.queues[target.queue], plan)) &&
             (reverses(queue, plan) || (has_rival && (all_may_lag || displaces(queue, plan))));
    };
    for (const Index route : {form.died, all_may_lag ? form.rejected : kNone}) {
      if (route == kNone) continue;
      queue.dead_letters_race |= std::ranges::any_of(plan.routes[route].targets, races);
    }
  }
  // What a message displaces may arrive after its other copies or, this way, before them.
  for (Route& route : plan.routes) {
    std::ranges::stable_partition(route.targets, [&](const Route::Target& target) {
      return plan.queues[target.queue].dead_letters_race;
    });
  }
}

}  // namespace ackcheck
