// The reductions that work on single states. Each says when it is sound, and is off otherwise.
// The conditions that a plan can decide once are in parts/independence.cpp.
#pragma once

#include "goals.hpp"

namespace ackcheck::ACKCHECK_RULES {

// An idle subscriber is offered messages but need not take any, so subscribing early takes no
// behaviour away, unless the queue counts its subscribers or the client can tell its channels
// apart.
inline bool may_subscribe_at_once(const System& sys, const Queue& queue, const Instance& instance) {
  return !instance.state->subscribed && queue.exists() && is_available(sys, queue) &&
         is_idle(queue, instance);
}

// A stale delivery's settlement goes nowhere, so nobody can tell when it is dropped.
inline bool may_drop_settlement_at_once(Instance& instance) {
  if (instance.stale.empty() || instance.plan->sends_stale_acks) return false;
  const Instruction& next = Handler{instance, true, 0}.instruction();
  return instance.plan->concurrency == 1 && next.settles();
}

// Once faults are spent, nothing closes the channel of a calm consumer. A step of its one handler
// then commutes with every other step, unless it touches what another handler reads.
inline bool step_commutes(const System& sys, const Handler& handler) {
  const Instruction& next = handler.instruction();
  const ConsumerPlan& consumer = *handler.instance.plan;
  if (next.settles()) return true;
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

// An ack only takes a keeper away and frees a slot. When one copy is followed, that can only make
// its loss easier, whatever faults are to come.
inline std::optional<ActionKind> eager_consuming(System& sys, Instance& instance,
                                                 bool faults_remain) {
  const Queue& queue = sys.queue_of(instance);
  if (may_subscribe_at_once(sys, queue, instance)) return ActionKind::Connect;
  if (may_drop_settlement_at_once(instance)) return ActionKind::HandleStale;
  const bool undisturbed = !faults_remain && instance.plan->calm;
  if (!undisturbed && !sys.plan.follows_one_copy) return std::nullopt;
  if (!instance.settlements.empty() && is_available(sys, queue) && !queue.plan->zero_ttl &&
      instance.settlements[0].step == static_cast<Small>(StepKind::Ack)) {
    return ActionKind::Settle;
  }
  if (instance.jobs.empty() || instance.plan->concurrency > 1) return std::nullopt;
  const Handler handler = {instance, false, 0};
  if (undisturbed ? step_commutes(sys, handler) : handler.instruction().is(StepKind::Ack)) {
    return ActionKind::Handle;
  }
  return std::nullopt;
}

inline bool has_unwritten_copy(const System& sys, const Publication& publication) {
  return std::ranges::any_of(
      sys.route(publication.route).targets, [&](const Route::Target& target) {
        const Queue& queue = sys.queues[target.queue];
        const auto is_unwritten = [&](const Entry& entry) {
          return entry.message == publication.message && !entry.written;
        };
        return queue.plan->bystander || sys.route(publication.route).hands_over ||
               find_entry(queue, is_unwritten) != kNone;
      });
}

// A confirm lets its publisher go on, and makes a copy safe from a crash. It can be taken at once
// if no crash can come, or if one copy is followed and that is as safe as it will get.
inline bool may_confirm_at_once(System& sys, const Publisher& publisher, bool faults_remain) {
  if (publisher.first_in_flight() == 0) return false;
  const Publication& oldest = publisher.publications[0];
  if (oldest.stage != Stage::Accepted || !can_answer(sys, oldest)) return false;
  bool undisturbed = !faults_remain && exchange_exists(sys, sys.route(oldest.route).exchange);
  if (publisher.instance == kNone) {
    if (sends_in_batches(sys.producers[publisher.index])) return false;
  } else {
    const Instance& instance = sys.instances[publisher.instance];
    if (instance.plan->concurrency > 1 || publisher.publications.size() > 1) return false;
    undisturbed = undisturbed && instance.plan->calm && instance.stale.empty();
  }
  if (sys.plan.follows_one_copy) return !faults_remain || !has_unwritten_copy(sys, oldest);
  // Under no-silent-loss, whoever lets go last takes the blame.
  return undisturbed && sys.plan.guarantee != Guarantee::NoSilentLoss;
}

inline std::optional<Action> eager_action(System& sys, bool faults_remain) {
  if (sys.cluster->down != 0 && sys.plan.outages_only_delay) {
    return Action{ActionKind::Restart,
                  static_cast<Index>(std::countr_zero(Index{sys.cluster->down}))};
  }
  for (Instance& instance : sys.instances) {
    if (const auto kind = eager_consuming(sys, instance, faults_remain)) {
      return Action{*kind, instance.index};
    }
  }
  if (faults_remain && !sys.plan.follows_one_copy) return std::nullopt;
  for (const Publisher& publisher : sys.publishers) {
    if (may_confirm_at_once(sys, publisher, faults_remain)) {
      return Action{ActionKind::Answer, publisher.index};
    }
  }
  if (!sys.plan.follows_one_copy) return std::nullopt;
  // Whatever a dead connection could still do to one copy, a later drop does as well.
  for (const Queue& queue : sys.queues) {
    if (!queue.dead.empty() && !queue.plan->counts_subscribers() && is_available(sys, queue)) {
      return Action{ActionKind::NoticeDead, queue.index};
    }
  }
  return std::nullopt;
}

// Only a fault reads where a thing is placed, what is written, or what was removed.
inline void forget_what_only_faults_read(System& sys) {
  *sys.cluster = {.down = sys.cluster->down};
  for (Publisher& publisher : sys.publishers) publisher.state->not_on = 0;
  for (Instance& instance : sys.instances) instance.state->not_on = 0;
  for (Queue& queue : sys.queues) {
    if (!queue.state->down) queue.state->not_on = 0;
    for (Index at = queue.entries.size(); at-- > 0;) {
      Entry& entry = queue.entries[at];
      entry.written = 1;
      entry.in_commit = 0;
      if (entry.status == Status::Removed) take_out(sys, queue, at, Cause::None);
    }
  }
}

// Lets a copy go without a trace, if others keep all its debts.
inline bool shed(System& sys, Index message, const Standing& standing) {
  const auto needs_it = [&](Index debt) { return debt_of(sys, message, debt).keepers == 1; };
  if (std::ranges::any_of(standing.kept, needs_it)) return false;
  release(sys, message, standing, Cause::None, 0);
  return true;
}

// Whether an older twin, or a written copy further on, keeps all that this entry does.
inline bool is_surplus(System& sys, const Queue& queue, Index position) {
  const Entry& entry = queue.entries[position];
  const auto is_twin = [&](const Entry& older) {
    return older.message == entry.message && older.form == entry.form;
  };
  const auto covers = [&](const Entry& other) {
    const Indexes& kept = sys.form(other.form).standing.kept;
    return other.message == entry.message && other.written &&
           std::ranges::all_of(sys.form(entry.form).standing.kept, [&](Index debt) {
             return !debt_of(sys, entry.message, debt).open ||
                    std::ranges::binary_search(kept, debt);
           });
  };
  const auto is_further_on = [&](const Queue& other) {
    const auto is_ahead = [&](const Entry& each) {
      return sys.form(each.form).standing.kept.size() < sys.form(entry.form).standing.kept.size() &&
             covers(each);
    };
    return find_entry(other, is_ahead) != kNone;
  };
  return find_entry(queue, is_twin) < position || std::ranges::any_of(sys.queues, is_further_on);
}

// An abstraction: with fewer copies a loss is only easier, so a "holds" carries over. A trace that
// needs it does not replay, and is searched for again without it.
inline void shed_surplus_copies(System& sys) {
  for (Queue& queue : sys.queues) {
    for (Index at = queue.entries.size(); at-- > 0;) {
      const Entry entry = queue.entries[at];
      const bool unheld = entry.status == Status::Ready || entry.status == Status::DeadLetter;
      if (unheld && is_surplus(sys, queue, at) &&
          shed(sys, entry.message, sys.form(entry.form).standing)) {
        take_out(sys, queue, at, Cause::None);
      }
    }
  }
  for (Publisher& publisher : sys.publishers) {
    for (Index at = publisher.publications.size(); at-- > publisher.first_in_flight();) {
      const Publication frame = publisher.publications[at];
      const auto is_twin = [&](Index other) {
        const Publication& twin = publisher.publications[other];
        return other != at && twin.message == frame.message && twin.route == frame.route;
      };
      if (!frame.awaited && any_below(publisher.publications.size(), is_twin) &&
          shed(sys, frame.message, sys.route(frame.route).standing)) {
        --publisher.state->in_flight;
        erase_publication(publisher, at);
      }
    }
  }
}

inline void forget(System& sys, bool faults_remain) {
  if (sys.plan.sheds_copies) shed_surplus_copies(sys);
  if (!faults_remain) forget_what_only_faults_read(sys);
}

// When one copy is followed, the close that kept a delivery could as well have lost it. Only what
// its handler publishes can change who is blamed.
inline bool has_needless_stale_job(const System& sys) {
  return sys.plan.follows_one_copy && std::ranges::any_of(sys.instances, [](const Instance& each) {
           return each.plan->concurrency == 1 && !each.plan->publishes && !each.stale.empty() &&
                  !each.stale[each.stale.size() - 1].started();
         });
}

// A closed debt never opens again, so once all are closed nothing can be lost or left unprocessed.
inline bool has_closed_all_debts(System& sys) {
  const Guarantee guarantee = sys.plan.guarantee;
  const auto has_sent_all = [&](const Producer& each) {
    return each.state->sent == sys.plan.messages;
  };
  return (guarantee == Guarantee::NoSilentLoss || guarantee == Guarantee::AtLeastOnce) &&
         std::ranges::all_of(sys.producers, has_sent_all) &&
         std::ranges::none_of(sys.debts, [](const Debt& debt) { return debt.open || debt.due; });
}

inline bool can_be_skipped(System& sys) {
  return has_closed_all_debts(sys) || has_needless_stale_job(sys);
}

}  // namespace ackcheck::ACKCHECK_RULES
