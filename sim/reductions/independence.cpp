// If messages are independent, leaving all but one out of a run gives a run again, in which that
// message has the same fate. Each condition here names a way in which that can fail.
#include "independence.hpp"

#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

// What handling one delivery can do to the others on its channel.
struct HandlerEffects {
  bool abandons_after_failure = false;  // The consumer timeout then closes the channel.
  bool does_worse = false;
  bool abandons = false;  // In any way. That delivery then keeps its share of the prefetch.
  bool requeues = false;
};

bool any_kind_in(const NamelessPlan& plan, Index queue, auto qualifies) {
  return std::ranges::any_of(plan.copy_kinds, [&](const CopyKind& copy_kind) {
    return copy_kind.queue == queue && qualifies(copy_kind);
  });
}

bool can_fail(const Instruction& instruction, const ConsumerPlan& consumer,
              const NamelessPlan& plan) {
  if (instruction.is(StepKind::Process)) {
    return plan.faults.intersects({Fault::HandlerError, Fault::PoisonMessage});
  }
  return instruction.is(StepKind::Publish) &&
         any_kind_in(plan, consumer.queue, [&](const CopyKind& copy_kind) {
           return !copy_kind.published.empty() &&
                  plan.routes[copy_kind.published[instruction.publish]].confirmed;
         });
}

// Walks every path through the program, with whether the delivery is settled by then.
HandlerEffects effects_of(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  const QueuePlan& queue = plan.queues[consumer.queue];
  if (consumer.program.empty() || !queue.reached || queue.bystander) return {};
  HandlerEffects effects = {.does_worse = consumer.sends_stale_acks};
  const bool timeout_hits_others =
      queue.has_consumer_timeout && (consumer.prefetch > 1 || queue.counts_subscribers());
  std::set<std::pair<Index, bool>> seen;
  std::vector<std::pair<Index, bool>> waiting = {{0, consumer.auto_ack}};
  while (!waiting.empty()) {
    const auto [at, settled] = waiting.back();
    waiting.pop_back();
    if (!seen.emplace(at, settled).second) continue;
    const Instruction& instruction = consumer.program[at];
    if (instruction.kind == Instruction::Kind::End) {
      (instruction.handles_failure ? effects.abandons_after_failure : effects.does_worse) |=
          !settled && timeout_hits_others;
      effects.abandons |= !settled;
      continue;
    }
    effects.does_worse |= instruction.is(StepKind::Close) || instruction.is(StepKind::Crash) ||
                          instruction.is(StepKind::AckMultiple) ||
                          (instruction.settles() && settled);
    effects.requeues |= instruction.is(StepKind::Requeue);
    waiting.emplace_back(instruction.is(StepKind::Retry) ? 0 : at + 1,
                         settled || instruction.settles());
    if (instruction.handles_failure || !can_fail(instruction, consumer, plan)) continue;
    for (const Index list :
         {consumer.on_failure, consumer.on_redelivered_failure, consumer.on_exhausted}) {
      waiting.emplace_back(list, settled);
    }
  }
  return effects;
}

// A transient message that a restart drops takes the redelivered flag from those behind it (R20).
bool reads_flag_that_others_clear(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  return consumer.on_redelivered_failure != consumer.on_failure &&
         plan.faults.contains(Fault::BrokerCrash) &&
         any_kind_in(plan, consumer.queue,
                     [](const CopyKind& copy_kind) { return !copy_kind.persistent; });
}

// One message can go round through a queue for ever only until another is left unacked there, and
// takes up the prefetch.
Indexes places_where_one_blocks_a_loop(const NamelessPlan& plan) {
  if (plan.guarantee != Guarantee::Progress) return {};
  Indexes places;
  std::optional<RouteComponents> routes;
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (consumer.prefetch == kUnlimited || !effects_of(consumer, plan).abandons) continue;
    if (!routes) routes.emplace(plan);
    const auto requeues = [&](const ConsumerPlan& each) {
      return each.queue == consumer.queue && effects_of(each, plan).requeues;
    };
    const auto comes_round = [&](const CopyKind& kind) {
      return std::ranges::any_of(exits_of(kind),
                                 [&](Index exit) { return routes->comes_round(exit); });
    };
    if (std::ranges::any_of(plan.consumers, requeues) ||
        any_kind_in(plan, consumer.queue, comes_round)) {
      places.push_back(consumer.place);
    }
  }
  return places;
}

// Others fill a queue, keep its consumers busy, or are what its mirrors lack. One publish closes
// the channel of the others, or declares an exchange that reroutes them.
Indexes places_where_broker_links(const NamelessPlan& plan) {
  const auto feels_others = [&](const QueuePlan& queue) {
    return queue.reached && (queue.fillable || queue.zero_ttl || queue.replicas > 1);
  };
  const auto reroutes = [&](const Route& route) {
    const auto has_alternate = [](const Route::Hop& hop) { return hop.alternate != kNone; };
    const bool from_client = route.place < plan.producers.size() ||
                             route.place >= plan.producers.size() + plan.queues.size();
    return (from_client && !plan.exchanges[route.exchange].exists) ||
           (plan.exchanges_may_vanish && std::ranges::any_of(route.hops, has_alternate));
  };
  Indexes places;
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (reads_flag_that_others_clear(consumer, plan)) places.push_back(consumer.place);
  }
  for (const QueuePlan& queue : plan.queues) {
    if (feels_others(queue)) places.push_back(queue.place);
  }
  for (const Index queue : queues_that_others_write(plan)) {
    places.push_back(plan.queues[queue].place);
  }
  for (const Route& route : plan.routes) {
    if (reroutes(route)) places.push_back(route.place);
  }
  return places;
}

bool broker_links_messages(const NamelessPlan& plan) {
  return plan.reconciles || !places_where_broker_links(plan).empty();
}

bool fails_together(const ProducerPlan& producer) {
  const bool batches =
      producer.confirm == Confirm::Batch || producer.confirm == Confirm::Transaction;
  return batches && producer.window > 1;
}

// A requeue on account of another message only sets this one back, unless it leaves a mark. It may
// count towards a delivery limit if the message could fail there by itself, and goes no further.
bool shrugs_off_requeues(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  const QueuePlan& queue = plan.queues[consumer.queue];
  const auto flag_matters = [&](const ConsumerPlan& each) {
    return each.queue == consumer.queue && each.on_redelivered_failure != each.on_failure;
  };
  if (queue.counts_subscribers() || std::ranges::any_of(plan.consumers, flag_matters)) return false;
  const auto goes_further = [&](const CopyKind& copy_kind) {
    return copy_kind.died != kNone &&
           std::ranges::any_of(plan.routes[copy_kind.died].targets, [&](const auto& target) {
             return !plan.queues[target.queue].parks();
           });
  };
  return queue.delivery_limit == kUnlimited ||
         (!consumer.publishes && !any_kind_in(plan, consumer.queue, goes_further));
}

// One copy's marker decides what becomes of another. Skipping a copy does no harm only if the one
// that set the marker has paid the same expectations.
bool marker_links_copies(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  if (consumer.deduplicate == Deduplicate::MarkFirst) return true;
  return consumer.deduplicate != Deduplicate::None &&
         any_kind_in(plan, consumer.queue, [&](const CopyKind& one) {
           return any_kind_in(plan, consumer.queue,
                              [&](const CopyKind& other) { return other.meets != one.meets; });
         });
}

// The expectations of publishes that get to some queue, but perhaps to none that stands for them.
std::set<Index> expectations_that_a_publish_can_miss(const NamelessPlan& plan) {
  std::set<Index> missed;
  for (const Route& route : plan.routes) {
    if (!route.confirmed || route.targets.empty()) continue;
    std::set<Index> left(route.expected.tracked.begin(), route.expected.tracked.end());
    for (const Route::Target& target : route.targets) {
      if (!target.usual || plan.exchanges_may_vanish || may_vanish(plan.queues[target.queue], plan))
        continue;
      for (const Index expectation : plan.copy_kinds[target.copy_kind].expected.tracked)
        left.erase(expectation);
    }
    missed.merge(left);
  }
  return missed;
}

// A copy that is passed on can reach an owed queue that its publish missed. It then stands for that
// expectation only if the publisher's own copy has kept the expectation open meanwhile, which takes
// two copies.
bool a_copy_makes_up_for_a_missed_queue(const NamelessPlan& plan) {
  const std::set<Index> missed = expectations_that_a_publish_can_miss(plan);
  if (missed.empty()) return false;
  for (const CopyKind& copy_kind : plan.copy_kinds) {
    for (const Index exit : exits_of(copy_kind)) {
      for (const Route::Target& target : plan.routes[exit].targets) {
        const Index expectation = plan.queues[target.queue].expectation;
        if (missed.contains(expectation) &&
            std::ranges::binary_search(plan.copy_kinds[target.copy_kind].expected.tracked,
                                       expectation) &&
            !std::ranges::binary_search(copy_kind.expected.tracked, expectation)) {
          return true;
        }
      }
    }
  }
  return false;
}

}  // namespace

std::set<Index> queues_that_others_write(const NamelessPlan& plan) {
  if (!plan.faults.contains(Fault::PowerLoss)) return {};
  std::set<Index> tracking;
  std::set<Index> confirming;
  std::set<Index> confirming_tracked;
  for (const Route& route : plan.routes) {
    for (const Route::Target& target : route.targets) {
      const CopyKind& copy_kind = plan.copy_kinds[target.copy_kind];
      if (!copy_kind.persistent || plan.queues[target.queue].type == QueueType::Quorum) continue;
      const bool is_tracked = !copy_kind.expected.tracked.empty();
      if (is_tracked) tracking.insert(target.queue);
      if (route.confirmed) confirming.insert(target.queue);
      if (route.confirmed && is_tracked && target.usual) confirming_tracked.insert(target.queue);
    }
  }
  std::erase_if(tracking, [&](Index queue) {
    return !confirming.contains(queue) || confirming_tracked.contains(queue);
  });
  return tracking;
}

// A batch that fails on account of another message is sent again or reported, which loses nothing.
bool one_copy_tells_all(const NamelessPlan& plan) {
  if (plan.guarantee != Guarantee::NoSilentLoss || broker_links_messages(plan)) return false;
  const auto forgets_batches = [](const ProducerPlan& each) {
    return fails_together(each) && !each.ignores.empty();
  };
  const auto links_copies = [&](const ConsumerPlan& consumer) {
    const HandlerEffects effects = effects_of(consumer, plan);
    return effects.does_worse || consumer.max_attempts != kUnlimited ||
           marker_links_copies(consumer, plan) ||
           (effects.abandons_after_failure && !shrugs_off_requeues(consumer, plan));
  };
  return std::ranges::none_of(plan.producers, forgets_batches) &&
         std::ranges::none_of(plan.consumers, links_copies) &&
         !a_copy_makes_up_for_a_missed_queue(plan);
}

// They must have no count to use up, no limit to reach and no channel or marker to spoil.
bool spare_deliveries_do_no_harm(const NamelessPlan& plan) {
  const auto may_do_harm = [&](const ConsumerPlan& each) {
    return effects_of(each, plan).does_worse || each.max_attempts != kUnlimited ||
           marker_links_copies(each, plan);
  };
  return !broker_links_messages(plan) && std::ranges::none_of(plan.consumers, may_do_harm);
}

bool disturbs_other_deliveries(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  const HandlerEffects effects = effects_of(consumer, plan);
  return effects.abandons_after_failure || effects.does_worse;
}

bool messages_are_independent(const NamelessPlan& plan) {
  // A queue that does not ask for progress may owe it to another producer's messages.
  const auto asks_nothing = [](const QueuePlan& queue) {
    return queue.reached && !queue.bystander && !queue.watched;
  };
  if (plan.guarantee == Guarantee::Progress && plan.producers.size() > 1 &&
      std::ranges::any_of(plan.queues, asks_nothing)) {
    return false;
  }
  if (!places_where_one_blocks_a_loop(plan).empty()) return false;
  const auto disturbs = [&](const ConsumerPlan& each) {
    return disturbs_other_deliveries(each, plan);
  };
  return one_copy_tells_all(plan) ||
         (!broker_links_messages(plan) && std::ranges::none_of(plan.producers, fails_together) &&
          std::ranges::none_of(plan.consumers, disturbs));
}

Indexes places_where_messages_free_others(const NamelessPlan& plan) {
  Indexes places = places_where_broker_links(plan);
  std::ranges::copy(places_where_one_blocks_a_loop(plan), std::back_inserter(places));
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (effects_of(consumer, plan).does_worse) places.push_back(consumer.place);
  }
  return places;
}

// Stages leave other copies out, so those must do no more than hold one up or use up its attempts.
bool is_worth_staging(const NamelessPlan& plan) {
  const bool has_relay = std::ranges::any_of(plan.consumers, &ConsumerPlan::publishes);
  if (!plan.needs_way_out() && !(plan.guarantee == Guarantee::NoSilentLoss && has_relay)) {
    return false;
  }
  const auto links_copies = [&](const ConsumerPlan& each) {
    return disturbs_other_deliveries(each, plan) || marker_links_copies(each, plan);
  };
  return !broker_links_messages(plan) &&
         (one_copy_tells_all(plan) || std::ranges::none_of(plan.consumers, links_copies));
}

// A marker that is set no later than the effect lets no message be processed twice.
std::optional<std::size_t> most_findings(const NamelessPlan& plan) {
  const bool duplicates = plan.guarantee == Guarantee::NoDuplicates;
  if (!duplicates && plan.guarantee != Guarantee::InOrder) return std::nullopt;
  std::map<Index, std::vector<Deduplicate>> processors;
  for (const ConsumerPlan& consumer : plan.consumers) {
    const QueuePlan& queue = plan.queues[consumer.queue];
    const auto processes = [](const Instruction& each) { return each.is(StepKind::Process); };
    if (queue.watched && queue.reached && std::ranges::any_of(consumer.program, processes)) {
      processors[consumer.queue].push_back(consumer.deduplicate);
    }
  }
  if (!duplicates) return processors.size();
  return 2 * std::ranges::count_if(processors, [](const auto& queue) {
           return queue.second != std::vector{Deduplicate::Atomic} &&
                  queue.second != std::vector{Deduplicate::MarkFirst};
         });
}

}  // namespace ackcheck
