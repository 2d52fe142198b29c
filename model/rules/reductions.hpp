// The reductions that work on single states. Each says when it is sound, and is off otherwise.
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

inline std::optional<Action> eager_action(System& sys, bool faults_remain) {
  // While the only node is down, only clients can act, and they could do the same after it is back.
  if (sys.plan.nodes == 1 && sys.cluster->down != 0) return Action{ActionKind::Restart, 0};
  for (const Instance& instance : sys.instances) {
    if (may_subscribe_at_once(sys, sys.queue_of(instance), instance)) {
      return Action{ActionKind::Connect, instance.index};
    }
  }
  (void)faults_remain;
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

inline void forget(System& sys, bool faults_remain) {
  if (!faults_remain) forget_what_only_faults_read(sys);
}

// A closed debt never opens again, so once all are closed nothing can be lost or left unprocessed.
inline bool is_decided(System& sys) {
  if (sys.plan.guarantee != Guarantee::NoSilentLoss &&
      sys.plan.guarantee != Guarantee::AtLeastOnce) {
    return false;
  }
  return std::ranges::all_of(
             sys.producers,
             [&](const Producer& each) { return each.state->sent == sys.plan.messages; }) &&
         std::ranges::none_of(sys.debts, [](const Debt& debt) { return debt.open || debt.due; });
}

}  // namespace ackcheck::ACKCHECK_RULES
