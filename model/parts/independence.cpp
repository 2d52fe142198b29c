// If messages are independent, leaving all but one out of a run gives a run again, in which that
// message has the same fate. Each condition here names a way in which that can fail.
#include "independence.hpp"

#include <ackcheck/model/packed_world.hpp>
#include <ackcheck/model/parts.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

bool can_fail(const Instruction& instruction, const ConsumerPlan& consumer, const Blueprint& plan) {
  if (instruction.is(StepKind::Process)) {
    return plan.faults.intersects({Fault::HandlerError, Fault::PoisonMessage});
  }
  return instruction.is(StepKind::Publish) &&
         std::ranges::any_of(plan.forms, [&](const Form& form) {
           return form.queue == consumer.queue && !form.published.empty() &&
                  plan.routes[form.published[instruction.publish]].confirmed;
         });
}

bool is_settlement(const Instruction& instruction) {
  return instruction.is(StepKind::Ack) || instruction.is(StepKind::Requeue) ||
         instruction.is(StepKind::Reject);
}

}  // namespace

// A search that would need more copies than this of one message is inconclusive anyway.
bool can_reach_length_limit(const QueuePlan& queue, const Blueprint& plan) {
  return queue.max_length < std::uint64_t{plan.total_messages()} * Capacities::kMostCopies &&
         queue.max_length != kUnlimited;
}

// Walks every path through the program, with whether the delivery is settled by then.
bool disturbs_other_deliveries(const ConsumerPlan& consumer, const Blueprint& plan) {
  if (consumer.program.empty()) return false;
  if (consumer.sends_stale_acks) return true;
  const QueuePlan& queue = plan.queues[consumer.queue];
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
      if (!settled && timeout_hits_others) return true;
      continue;
    }
    if (instruction.is(StepKind::Close) || instruction.is(StepKind::Crash) ||
        instruction.is(StepKind::AckMultiple) || (is_settlement(instruction) && settled)) {
      return true;
    }
    waiting.emplace_back(instruction.is(StepKind::Retry) ? 0 : at + 1,
                         settled || is_settlement(instruction));
    if (instruction.handles_failure || !can_fail(instruction, consumer, plan)) continue;
    for (const Index list :
         {consumer.on_failure, consumer.on_redelivered_failure, consumer.on_exhausted}) {
      waiting.emplace_back(list, settled);
    }
  }
  return false;
}

bool messages_are_independent(const Blueprint& plan) {
  const auto shares_fate = [](const ProducerPlan& producer) {
    const bool batches =
        producer.confirm == Confirm::Batch || producer.confirm == Confirm::Transaction;
    return producer.reconcile || (batches && producer.window > 1);
  };
  // Others fill it, keep its consumers busy, or are what its mirrors lack.
  const auto feels_others = [&](const QueuePlan& queue) {
    return queue.reached &&
           (can_reach_length_limit(queue, plan) || queue.zero_ttl || queue.replicas > 1);
  };
  const auto disturbs = [&](const ConsumerPlan& consumer) {
    const QueuePlan& queue = plan.queues[consumer.queue];
    return queue.reached && !queue.bystander && disturbs_other_deliveries(consumer, plan);
  };
  // One publish closes the channel of the others, or declares an exchange that reroutes them.
  const auto reroutes = [&](const Route& route) {
    const auto has_alternate = [](const Route::Hop& hop) { return hop.alternate != kNone; };
    const bool from_client = route.place < plan.producers.size() ||
                             route.place >= plan.producers.size() + plan.queues.size();
    return (from_client && !plan.exchanges[route.exchange].exists) ||
           (plan.exchanges_may_vanish && std::ranges::any_of(route.hops, has_alternate));
  };
  return std::ranges::none_of(plan.producers, shares_fate) &&
         std::ranges::none_of(plan.queues, feels_others) &&
         std::ranges::none_of(plan.consumers, disturbs) &&
         std::ranges::none_of(plan.routes, reroutes);
}

}  // namespace ackcheck
