// The one pass that switches reductions of single states on, where the plan meets their conditions.
#include <ackcheck/sim/parts.hpp>
#include <algorithm>

#include "independence.hpp"

namespace ackcheck {
namespace {

// Unread flags. The redelivered flag changes a run only where a handler looks at it, where it
// orders a quorum queue or lets a message expire early (D14), and in naming a duplicate's cause.
void forget_unread_flags(NamelessPlan& plan) {
  for (QueuePlan& queue : plan.queues) {
    queue.tracks_redelivered = queue.type == QueueType::Quorum || queue.has_ttl ||
                               plan.guarantee == Guarantee::NoDuplicates;
  }
  bool is_read = false;
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (consumer.on_redelivered_failure == consumer.on_failure) continue;
    plan.queues[consumer.queue].tracks_redelivered = is_read = true;
  }
  plan.tracks_failed_deliveries &= is_read;
}

// Short outages. A node may be back at once if, while it is down, others can only wait for it or
// carry on as they could later. That is not so where a publish can fail meanwhile. A producer's
// failures only end in a report, which cannot lose the copy that a search follows. A cluster also
// has to keep its majority, which states.hpp asks of each state.
bool outages_only_delay(const NamelessPlan& plan) {
  if (plan.nodes == 1) {
    const auto can_fail = [&](const Route& route) {
      if (route.place >= plan.producers.size()) return route.confirmed;
      const ProducerPlan& producer = plan.producers[route.place];
      const bool resends = producer.retries > 0 || producer.outbox;
      return resends && producer.retries != kUnlimited && !plan.uses(Reduction::OneCopy);
    };
    return std::ranges::none_of(plan.routes, can_fail);
  }
  const auto is_quorum = [](const QueuePlan& queue) {
    return queue.type == QueueType::Quorum && !queue.zero_ttl && queue.max_length > 0;
  };
  return std::ranges::all_of(plan.queues, is_quorum) && !plan.exchanges_may_vanish;
}

}  // namespace

void reduce(NamelessPlan& plan, Reductions admitted) {
  const auto use_if = [&](Reduction reduction, bool applies) {
    if (admitted.contains(reduction) && applies) plan.reductions.insert(reduction);
  };
  use_if(Reduction::InstanceSymmetry, plan.instances.size() > 1);
  use_if(Reduction::NodeSymmetry, plan.nodes > 1);
  use_if(Reduction::IdleConsumers, plan.nodes > 1);
  for (const Reduction unconditional :
       {Reduction::UnreadFlags, Reduction::EagerSteps, Reduction::Forgetting,
        Reduction::NothingExpected, Reduction::NothingLeftToFind}) {
    use_if(unconditional, true);
  }
  use_if(Reduction::OneCopy, one_copy_tells_all(plan));
  use_if(Reduction::ShortOutages, outages_only_delay(plan));
  use_if(Reduction::QuietStops, plan.nodes == 1 && spare_deliveries_do_no_harm(plan));
  use_if(Reduction::SurplusCopies, plan.uses(Reduction::OneCopy));
  // Dead connections that hold nothing differ only in number, and "two or more" covers any number.
  use_if(Reduction::MergedDeadConnections, plan.max_faults == kUnlimited);

  if (plan.uses(Reduction::UnreadFlags)) forget_unread_flags(plan);
  for (ConsumerPlan& consumer : plan.consumers) {
    consumer.disturbs_nothing =
        plan.uses(Reduction::EagerSteps) && !disturbs_other_deliveries(consumer, plan);
  }
  // A copy that comes back is one that a run might as well never have removed.
  for (QueuePlan& queue : plan.queues) queue.remembers_removed &= !plan.uses(Reduction::OneCopy);
}

}  // namespace ackcheck
