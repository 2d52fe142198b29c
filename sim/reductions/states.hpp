// The reductions that work on single states, each with its argument. What a plan can decide once is
// in reductions/reduce.cpp, and the settings that each argument is known to cover in
// reductions/admission.cpp.
#pragma once

#include "one_copy.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Eager steps. A step may be taken at once if nothing can disable it and it commutes with every
// other step: each run is then the same as one that takes it first.

// A subscriber is offered messages but need not take any, so subscribing early takes no behaviour
// away, unless the queue counts its subscribers or the client can tell its channels apart. While a
// node is down, it would also settle that the connection is not to that node.
inline bool may_subscribe_at_once(const System& sys, const Instance& instance, bool faults_remain) {
  const Queue& queue = sys.queues[instance.plan->queue];
  return !sys.is_subscribed(instance) && queue.exists() && is_available(sys, queue) &&
         !plan_of(queue).counts_subscribers() && !instance.plan->sends_stale_acks &&
         (sys.cluster->down == 0 || !faults_remain);
}

// A stale delivery's settlement goes nowhere, so nobody can tell when it is dropped.
inline bool may_drop_settlement_at_once(Instance& instance) {
  if (instance.stale.empty() || instance.plan->sends_stale_acks) return false;
  const Instruction& next = Handler{instance, true, 0}.instruction();
  return instance.plan->concurrency == 1 && next.settles();
}

// Once faults are spent, nothing closes the channel of a calm consumer. A step of its one handler
// then commutes with every other step, unless it touches what another handler reads.
inline bool step_commutes(System& sys, const Handler& handler) {
  const Instruction& next = handler.instruction();
  const ConsumerPlan& consumer = *handler.instance.plan;
  if (next.settles()) return !would_ack_too_soon(sys, handler);
  if (next.is(StepKind::Publish)) {
    return handler.instance.stale.empty() && can_step(sys, handler) &&
           !sys.plan.exchanges_may_vanish &&
           exchange_exists(sys, sys.route(route_of(sys, handler)).exchange);
  }
  // The other guarantees tell which copy, or which message, is processed first.
  const bool order_is_free =
      sys.plan.guarantee == Guarantee::AtLeastOnce || sys.plan.guarantee == Guarantee::Progress;
  return next.is(StepKind::Process) && order_is_free && !sys.plan.reconciles &&
         consumer.max_attempts == kUnlimited && consumer.deduplicate <= Deduplicate::Atomic;
}

inline std::optional<ActionKind> eager_consuming(System& sys, Instance& instance,
                                                 bool faults_remain) {
  if (may_subscribe_at_once(sys, instance, faults_remain)) return ActionKind::Connect;
  if (may_drop_settlement_at_once(instance)) return ActionKind::HandleStale;
  if (faults_remain || !instance.plan->disturbs_nothing) return std::nullopt;
  if (may_take_ack(sys, instance)) return ActionKind::Settle;
  if (instance.deliveries.empty() || instance.plan->concurrency > 1) return std::nullopt;
  if (step_commutes(sys, {instance, false, 0})) return ActionKind::Handle;
  return std::nullopt;
}

// Once faults are spent, a confirm only lets its publisher go on.
inline bool confirm_commutes(System& sys, const Channel& publisher) {
  if (!has_plain_confirm_due(sys, publisher)) return false;
  if (!exchange_exists(sys, sys.route(publisher.publishes[0].route).exchange)) return false;
  if (publisher.index < sys.producer_count) return true;
  const Instance& instance = owner_of(sys, publisher);
  return instance.plan->disturbs_nothing && instance.stale.empty();
}

// Once faults are spent, nobody can tell when a dead letter gets to queues that take it for good.
inline bool dead_letter_commutes(System& sys, const Queue& queue) {
  if (queue.leaving.size() != 1 || !is_available(sys, queue)) return false;
  const DeadLetter& letter = queue.leaving[0];
  const Routing& route = dead_letter_routing(sys, queue, letter.copy, letter.reason);
  const auto takes_it_for_good = [&](const Route::Target& target) {
    const Queue& taker = sys.queues[target.queue];
    return plan_of(taker).parks() && !plan_of(taker).fillable && !plan_of(taker).expires &&
           !taker.state->full && !taker.state->down;
  };
  return route.hops.empty() && std::ranges::all_of(route.targets, takes_it_for_good);
}

inline std::optional<Action> commuting_action(System& sys, bool faults_remain) {
  for (Instance& instance : sys.instances) {
    if (const auto kind = eager_consuming(sys, instance, faults_remain)) {
      return Action{*kind, instance.index};
    }
  }
  // Under no-silent-loss, whoever lets go last takes the blame.
  if (faults_remain || sys.plan.guarantee == Guarantee::NoSilentLoss) return std::nullopt;
  for (const Channel& publisher : sys.publishers()) {
    if (confirm_commutes(sys, publisher)) return Action{ActionKind::Answer, publisher.index};
  }
  for (const Queue& queue : sys.queues) {
    if (dead_letter_commutes(sys, queue)) return Action{ActionKind::ForwardDeadLetter, queue.index};
  }
  return std::nullopt;
}

// Short outages, in a cluster: only if no fault, past or to come, can cost it its majority.
inline bool may_restart_at_once(const System& sys, bool faults_remain) {
  if (sys.cluster->down == 0 || !sys.plan.uses(Reduction::ShortOutages)) return false;
  const Index most_down = faults_remain ? sys.plan.max_faults : count_nodes(sys.cluster->down);
  return sys.plan.nodes == 1 || most_down <= sys.plan.nodes - sys.majority();
}

inline std::optional<Action> eager_action(System& sys, bool faults_remain) {
  if (may_restart_at_once(sys, faults_remain)) {
    return Action{ActionKind::Restart,
                  static_cast<Index>(std::countr_zero(Index{sys.cluster->down}))};
  }
  if (sys.plan.uses(Reduction::EagerSteps)) {
    if (const auto action = commuting_action(sys, faults_remain)) return action;
  }
  if (!sys.plan.uses(Reduction::OneCopy)) return std::nullopt;
  return action_that_ends_a_copy(sys, faults_remain);
}

// Forgetting. Only a fault reads where a thing is placed, what is written, or what was removed.
inline void forget_what_only_faults_read(System& sys) {
  sys.cluster->wiped = 0;
  *sys.history = {};
  for (Channel& channel : sys.channels) channel.state->not_on = 0;
  for (Queue& queue : sys.queues) {
    if (!queue.state->down) queue.state->not_on = 0;
    for (Index at = queue.entries.size(); at-- > 0;) {
      Entry& entry = queue.entries[at];
      entry.written = 1;
      entry.in_commit = 0;
      if (entry.status == Status::Removed) take_out(sys, queue, at, Removal::None);
    }
  }
}

inline void forget(System& sys, bool faults_remain) {
  if (sys.plan.uses(Reduction::SurplusCopies)) shed_surplus_copies(sys);
  if (!faults_remain && sys.plan.uses(Reduction::Forgetting)) forget_what_only_faults_read(sys);
}

// Nothing expected. An expected delivery never opens again, so once all are closed nothing can be
// lost or left unprocessed.
inline bool has_closed_all_expectations(System& sys) {
  const auto has_sent_all = [&](const Producer& each) {
    return each.state->sent == sys.plan.messages;
  };
  return std::ranges::all_of(sys.producers, has_sent_all) &&
         std::ranges::none_of(sys.expectations, [](const ExpectedDelivery& expectation) {
           return expectation.open || expectation.due;
         });
}

inline bool can_be_skipped(System& sys) {
  return (sys.plan.uses(Reduction::NothingExpected) && has_closed_all_expectations(sys)) ||
         (sys.plan.uses(Reduction::OneCopy) && has_needless_stale_delivery(sys));
}

}  // namespace ackcheck::ACKCHECK_HOST
