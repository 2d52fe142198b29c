// If messages are independent, leaving all but one out of a run gives a run again, in which that
// message has the same fate. Each condition here names a way in which that can fail.
#include "independence.hpp"

#include <ackcheck/model/parts.hpp>
#include <algorithm>
#include <set>

#include "../plan/flow.hpp"
#include "../plan/hops.hpp"

namespace ackcheck {
namespace {

// What handling one delivery can do to the others on its channel.
struct Conduct {
  bool abandons_after_failure = false;  // The consumer timeout then closes the channel.
  bool does_worse = false;
};

bool any_form_in(const Blueprint& plan, Index queue, auto qualifies) {
  return std::ranges::any_of(
      plan.forms, [&](const Form& form) { return form.queue == queue && qualifies(form); });
}

bool can_fail(const Instruction& instruction, const ConsumerPlan& consumer, const Blueprint& plan) {
  if (instruction.is(StepKind::Process)) {
    return plan.faults.intersects({Fault::HandlerError, Fault::PoisonMessage});
  }
  return instruction.is(StepKind::Publish) &&
         any_form_in(plan, consumer.queue, [&](const Form& form) {
           return !form.published.empty() &&
                  plan.routes[form.published[instruction.publish]].confirmed;
         });
}

// Walks every path through the program, with whether the delivery is settled by then.
Conduct conduct_of(const ConsumerPlan& consumer, const Blueprint& plan) {
  const QueuePlan& queue = plan.queues[consumer.queue];
  if (consumer.program.empty() || !queue.reached || queue.bystander) return {};
  Conduct conduct = {.does_worse = consumer.sends_stale_acks};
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
      (instruction.handles_failure ? conduct.abandons_after_failure : conduct.does_worse) |=
          !settled && timeout_hits_others;
      continue;
    }
    conduct.does_worse |= instruction.is(StepKind::Close) || instruction.is(StepKind::Crash) ||
                          instruction.is(StepKind::AckMultiple) ||
                          (instruction.settles() && settled);
    waiting.emplace_back(instruction.is(StepKind::Retry) ? 0 : at + 1,
                         settled || instruction.settles());
    if (instruction.handles_failure || !can_fail(instruction, consumer, plan)) continue;
    for (const Index list :
         {consumer.on_failure, consumer.on_redelivered_failure, consumer.on_exhausted}) {
      waiting.emplace_back(list, settled);
    }
  }
  return conduct;
}

// R20: a transient message that a restart drops takes the redelivered flag from those behind it.
bool reads_flag_that_others_clear(const ConsumerPlan& consumer, const Blueprint& plan) {
  return consumer.on_redelivered_failure != consumer.on_failure &&
         plan.faults.contains(Fault::BrokerCrash) &&
         any_form_in(plan, consumer.queue, [](const Form& form) { return !form.persistent; });
}

// Others fill a queue, keep its consumers busy, or are what its mirrors lack. One publish closes
// the channel of the others, or declares an exchange that reroutes them.
Indexes places_where_broker_links(const Blueprint& plan) {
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

bool broker_links_messages(const Blueprint& plan) {
  return plan.reconciles || !places_where_broker_links(plan).empty();
}

bool fails_together(const ProducerPlan& producer) {
  const bool batches =
      producer.confirm == Confirm::Batch || producer.confirm == Confirm::Transaction;
  return batches && producer.window > 1;
}

// A requeue on account of another message only sets this one back, unless it leaves a mark. It may
// count towards a delivery limit if the message could fail there by itself, and goes no further.
bool shrugs_off_requeues(const ConsumerPlan& consumer, const Blueprint& plan) {
  const QueuePlan& queue = plan.queues[consumer.queue];
  const auto flag_matters = [&](const ConsumerPlan& each) {
    return each.queue == consumer.queue && each.on_redelivered_failure != each.on_failure;
  };
  if (queue.counts_subscribers() || std::ranges::any_of(plan.consumers, flag_matters)) return false;
  const auto goes_further = [&](const Form& form) {
    return form.died != kNone &&
           std::ranges::any_of(plan.routes[form.died].targets, [&](const auto& target) {
             return !plan.queues[target.queue].parks();
           });
  };
  return queue.delivery_limit == kUnlimited ||
         (!consumer.publishes && !any_form_in(plan, consumer.queue, goes_further));
}

// One copy's marker decides what becomes of another. Skipping a copy does no harm only if the one
// that set the marker has paid the same debts.
bool marker_links_copies(const ConsumerPlan& consumer, const Blueprint& plan) {
  if (consumer.deduplicate == Deduplicate::MarkFirst) return true;
  return consumer.deduplicate != Deduplicate::None &&
         any_form_in(plan, consumer.queue, [&](const Form& one) {
           return any_form_in(plan, consumer.queue,
                              [&](const Form& other) { return other.pays != one.pays; });
         });
}

// The debts of publishes that get to some queue, but perhaps to none that stands for them.
std::set<Index> debts_that_a_publish_can_miss(const Blueprint& plan) {
  std::set<Index> missed;
  for (const Route& route : plan.routes) {
    if (!route.confirmed || route.targets.empty()) continue;
    std::set<Index> left(route.standing.kept.begin(), route.standing.kept.end());
    for (const Route::Target& target : route.targets) {
      if (!target.usual || plan.exchanges_may_vanish || may_vanish(plan.queues[target.queue], plan))
        continue;
      for (const Index debt : plan.forms[target.form].standing.kept) left.erase(debt);
    }
    missed.merge(left);
  }
  return missed;
}

// A copy that is passed on can reach an owed queue that its publish missed. It then stands for that
// debt only if the publisher's own copy has kept the debt open meanwhile, which takes two copies.
bool a_copy_makes_up_for_a_missed_queue(const Blueprint& plan) {
  const std::set<Index> missed = debts_that_a_publish_can_miss(plan);
  if (missed.empty()) return false;
  for (const Form& form : plan.forms) {
    for (const Index exit : exits_of(form)) {
      for (const Route::Target& target : plan.routes[exit].targets) {
        const Index debt = plan.queues[target.queue].debt;
        if (missed.contains(debt) &&
            std::ranges::binary_search(plan.forms[target.form].standing.kept, debt) &&
            !std::ranges::binary_search(form.standing.kept, debt)) {
          return true;
        }
      }
    }
  }
  return false;
}

}  // namespace

std::set<Index> queues_that_others_write(const Blueprint& plan) {
  if (!plan.faults.contains(Fault::PowerLoss)) return {};
  std::set<Index> tracking;
  std::set<Index> confirming;
  std::set<Index> confirming_tracked;
  for (const Route& route : plan.routes) {
    for (const Route::Target& target : route.targets) {
      const Form& form = plan.forms[target.form];
      if (!form.persistent || plan.queues[target.queue].type == QueueType::Quorum) continue;
      const bool is_tracked = !form.standing.kept.empty();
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
bool one_copy_tells_all(const Blueprint& plan) {
  if (plan.guarantee != Guarantee::NoSilentLoss || broker_links_messages(plan)) return false;
  const auto forgets_batches = [](const ProducerPlan& each) {
    return fails_together(each) && !each.ignores.empty();
  };
  const auto links_copies = [&](const ConsumerPlan& consumer) {
    const Conduct conduct = conduct_of(consumer, plan);
    return conduct.does_worse || consumer.max_attempts != kUnlimited ||
           marker_links_copies(consumer, plan) ||
           (conduct.abandons_after_failure && !shrugs_off_requeues(consumer, plan));
  };
  return std::ranges::none_of(plan.producers, forgets_batches) &&
         std::ranges::none_of(plan.consumers, links_copies) &&
         !a_copy_makes_up_for_a_missed_queue(plan);
}

// They must have no count to use up, no limit to reach and no channel or marker to spoil.
bool spare_deliveries_do_no_harm(const Blueprint& plan) {
  const auto may_do_harm = [&](const ConsumerPlan& each) {
    return conduct_of(each, plan).does_worse || each.max_attempts != kUnlimited ||
           marker_links_copies(each, plan);
  };
  return !broker_links_messages(plan) && std::ranges::none_of(plan.consumers, may_do_harm);
}

bool disturbs_other_deliveries(const ConsumerPlan& consumer, const Blueprint& plan) {
  const Conduct conduct = conduct_of(consumer, plan);
  return conduct.abandons_after_failure || conduct.does_worse;
}

bool messages_are_independent(const Blueprint& plan) {
  // A queue that does not ask for progress may owe it to another producer's messages.
  const auto asks_nothing = [](const QueuePlan& queue) {
    return queue.reached && !queue.bystander && !queue.watched;
  };
  if (plan.guarantee == Guarantee::Progress && plan.producers.size() > 1 &&
      std::ranges::any_of(plan.queues, asks_nothing)) {
    return false;
  }
  const auto disturbs = [&](const ConsumerPlan& each) {
    return disturbs_other_deliveries(each, plan);
  };
  return one_copy_tells_all(plan) ||
         (!broker_links_messages(plan) && std::ranges::none_of(plan.producers, fails_together) &&
          std::ranges::none_of(plan.consumers, disturbs));
}

Indexes places_where_messages_free_others(const Blueprint& plan) {
  Indexes places = places_where_broker_links(plan);
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (conduct_of(consumer, plan).does_worse) places.push_back(consumer.place);
  }
  return places;
}

// Stages leave other copies out, so those must do no more than hold one up or use up its attempts.
bool is_worth_staging(const Blueprint& plan) {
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
std::optional<std::size_t> most_findings(const Blueprint& plan) {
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
