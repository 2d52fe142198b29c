// A consumer's channel: subscribing, settling deliveries, and what a close gives back to the queue.
#pragma once

#include "queue.hpp"

namespace ackcheck::ACKCHECK_RULES {

// Above this many unacked deliveries, renumbering tags would cost more than it saves.
inline constexpr Index kMostRenumbered = 64;

inline bool can_subscribe(const System& sys, const Queue& queue, const Instance& instance) {
  return !instance.state->subscribed && is_available(sys, queue) &&
         !(queue.plan->exclusive && has_subscribers(sys, queue));  // L9
}

inline void subscribe(System& sys, Queue& queue, Instance& instance) {
  if (!queue.exists()) declare_queue(sys, queue, at(instance));
  instance.state->subscribed = 1;
  instance.state->not_on = is_idle(queue, instance) ? Nodes{0} : sys.cluster->down;
  ACKCHECK_TELL(sys, Subscribed, .actor = at(instance), .other = at(queue));
}

// Puts an unacked entry back. Call enforce_limits() after the last.
inline void give_back(System& sys, Queue& queue, Index position, bool counts, bool asked_for) {
  Entry& held = queue.entries[position];
  held.holder = held.tag = held.abandoned = 0;
  held.redelivered = queue.plan->tracks_redelivered;
  const bool limited = queue.plan->delivery_limit != kUnlimited;
  if (limited && counts) count_up(held.count, queue.plan->place);  // D10
  // K2a, K4: with no delivery limit, only what a closed channel held goes to the front of a quorum
  // queue. The count then marks it.
  const bool to_front = limited || !asked_for;
  if (is_replicated(queue) && !limited) held.count = to_front ? 1 : 0;
  const Entry entry = held;
  ACKCHECK_TELL(sys, Requeued, .actor = at(queue), .message = entry.message,
                .count = limited ? entry.count : 0U);
  if (!is_replicated(queue)) return make_ready(queue, position);  // K3

  // At the front, it is behind those returned before it.
  erase_entry(queue, position);
  const auto is_fresh = [limited](const Entry& other) {
    return other.status == Status::Ready && (limited ? !other.redelivered : other.count == 0);
  };
  const Index to =
      std::min(to_front ? find_entry(queue, is_fresh, position) : kNone, queue.entries.size());
  if (to > 0) mark_written_through(queue, to - 1);
  queue.entries.insert(to, entry);
  make_ready(queue, to);
}

inline void enforce_limits(System& sys, Queue& queue) {
  const QueuePlan& plan = *queue.plan;
  for (Index at = 0; plan.delivery_limit != kUnlimited && at < queue.entries.size(); ++at) {
    const Entry& entry = queue.entries[at];
    if (entry.status != Status::Ready) continue;
    if (!entry.redelivered) break;
    if (entry.count <= plan.delivery_limit) continue;  // D9
    note_reached(sys, Threshold::DeliveryLimit, plan.place);
    dead_letter(sys, queue, at, Cause::DeliveryLimit);
    at = kNone;  // Entries have moved, so start again.
  }
  // Its node has gone down: the rest waits until every subscriber has been dealt with.
  if (queue.state->interrupted) return;
  while (plan.zero_ttl && queue.state->ready > 0) {
    dead_letter(sys, queue, head_of(queue), Cause::MessageExpired);  // D14
  }
  enforce_length(sys, queue);
}

inline void give_back_all(System& sys, Queue& queue, Status status, Index holder, Index count,
                          bool counts) {
  const auto is_held = [&](const Entry& entry) {
    return entry.status == status && entry.holder == holder;
  };
  for (Index position = 0; count > 0; --count) {
    position = find_entry(queue, is_held, position);
    give_back(sys, queue, position, counts, false);
  }
}

// It comes before any limit, so nothing that the last consumer held is dead-lettered.
inline void delete_if_deserted(System& sys, Queue& queue, bool connection_gone) {
  if (queue.state->interrupted || !queue.exists() || has_subscribers(sys, queue)) return;
  if (queue.plan->exclusive && connection_gone) {
    delete_queue(sys, queue, Cause::ExclusiveDeleted);  // L9
  } else if (queue.plan->auto_delete) {
    delete_queue(sys, queue, Cause::AutoDeleted);  // L8
  }
}

// The broker goes on counting the subscription, with all that it holds (K12).
inline void leave_dead_connection(System& sys, Queue& queue, const Instance& instance) {
  const Index position = queue.dead.size();
  const DeadConnection dead = {.consumer = small(sys.plan.instances[instance.index].consumer),
                               .unacked = instance.state->unacked,
                               .active = instance.state->active};
  if (sys.plan.merges_dead_connections && dead.unacked == 0 && !dead.active) {
    for (DeadConnection& other : queue.dead) {
      if (other.consumer != dead.consumer || other.unacked != 0 || other.active) continue;
      other.many = 1;
      return;
    }
  }
  queue.dead.push_back(dead);
  for (Index at = 0, left = dead.unacked; left > 0; ++at) {
    Entry& entry = queue.entries[at];
    if (entry.status != Status::Unacked || entry.holder != instance.index) continue;
    --left;
    entry.status = Status::UnackedByDead;
    entry.holder = small(position);
    entry.tag = entry.abandoned = 0;
  }
}

inline void notice_dead_connection(System& sys, Queue& queue, Index which) {
  const DeadConnection dead = queue.dead[which];
  ACKCHECK_TELL(sys, DeadNoticed, .actor = at(queue),
                .other = at_place(sys.plan.consumers[dead.consumer].place));
  give_back_all(sys, queue, Status::UnackedByDead, which, dead.unacked, true);
  if (dead.active) queue.state->has_active = 0;
  queue.dead.erase(which);
  Index later = 0;
  for (Index at = which; at < queue.dead.size(); ++at) later += queue.dead[at].unacked;
  for (Index at = 0; later > 0; ++at) {
    Entry& entry = queue.entries[at];
    if (entry.status != Status::UnackedByDead || entry.holder < which) continue;
    --later;
    --entry.holder;
  }
  delete_if_deserted(sys, queue, true);
  enforce_limits(sys, queue);
}

// The cause of a loss when this instance has the last copy, and neither processes nor passes it on.
inline Cause letting_go(const Instance& instance) {
  return instance.plan->auto_ack ? Cause::AutoAck : Cause::AckedUnprocessed;
}

inline void end_job(System& sys, const Instance& instance, const Job& job) {
  release(sys, job.message, sys.form(job.form).standing, letting_go(instance),
          instance.plan->place);
}

// The client may still finish what it had received. Two alike can do no more harm than one, and
// counting them would make a loop through a close endless.
inline void make_jobs_stale(System& sys, const Queue& queue, Instance& instance) {
  Index unstarted = 0;
  const Index count = instance.jobs.size();
  while (unstarted < count && !instance.jobs[count - 1 - unstarted].started()) ++unstarted;
  const Index received =
      count - sys.choose(Question::DeliveriesLost, instance.index, unstarted + 1);
  const Index earlier = instance.stale.size();
  for (Index position = 0; position < count; ++position) {
    Job job = instance.jobs[position];
    if (!instance.plan->sends_stale_acks) job.tag = 0;
    const auto is_twin = [&](Index other) { return instance.stale[other] == job; };
    if (position < received && (job.waiting || !any_below(earlier, is_twin))) {
      instance.stale.push_back(job);
      continue;
    }
    if (!job.started()) {
      ACKCHECK_TELL(sys, FrameLost, .actor = at(queue), .other = at(instance),
                    .message = job.message, .detail = Detail::DeliveryFrame);
    }
    end_job(sys, instance, job);
  }
  instance.jobs.clear();
}

inline void lose_settlements(System& sys, const Queue& queue, Instance& instance) {
  for (Index index = 0; is_observed(sys) && index < instance.settlements.size(); ++index) {
    const Settlement settlement = instance.settlements[index];
    const Index position = find_delivery(queue, instance, settlement.tag);
    ACKCHECK_TELL(sys, FrameLost, .actor = at(instance), .other = at(queue),
                  .message = position == kNone ? kNone : Index{queue.entries[position].message},
                  .detail = Detail::SettlementFrame,
                  .step = static_cast<StepKind>(settlement.step));
  }
  instance.settlements.clear();
}

inline void close_channel(System& sys, Instance& instance, Detail why) {
  if (!instance.state->subscribed) return;
  Queue& queue = sys.queue_of(instance);
  ACKCHECK_TELL(sys, ChannelClosed, .actor = at(instance), .detail = why);
  lose_settlements(sys, queue, instance);
  make_jobs_stale(sys, queue, instance);
  if (why == Detail::NetworkDrop) {
    leave_dead_connection(sys, queue, instance);
    *instance.state = {};
    return;
  }
  const bool counts =
      why != Detail::ConsumerTimeout || row_of(sys.plan.version).timeout_counts_as_delivery;
  give_back_all(sys, queue, Status::Unacked, instance.index, instance.state->unacked, counts);
  if (instance.state->active) queue.state->has_active = 0;
  *instance.state = {};
  delete_if_deserted(sys, queue, why == Detail::NodeDown || why == Detail::ClientCrash);
  enforce_limits(sys, queue);
}

// Tags count only the open deliveries, so that a loop comes back to the same state. A client that
// sends stale acks can tell, so its first tags keep their true numbers.
inline void retire_tag(const System& sys, Queue& queue, Instance& instance, Small tag) {
  const Index true_tags = instance.plan->sends_stale_acks ? 2 * sys.plan.total_messages() + 2 : 0;
  if (sys.plan.keeps_true_tags || tag <= true_tags) return;
  if (instance.state->unacked > kMostRenumbered) return;
  const auto renumber = [tag](Small& other) {
    if (other >= tag) other = other == tag ? 0 : other - 1;
  };
  for (Index at = 0, left = instance.state->unacked; left > 0; ++at) {
    Entry& entry = queue.entries[at];
    if (entry.status != Status::Unacked || entry.holder != instance.index) continue;
    --left;
    renumber(entry.tag);
  }
  for (Job& job : instance.jobs) renumber(job.tag);
  for (Settlement& settlement : instance.settlements) {
    if (!settlement.stale) renumber(settlement.tag);
  }
  --instance.state->last_tag;
}

// `cause` is what an ack is blamed for if the message turns out not to be processed, if anything.
inline void settle_one(System& sys, Queue& queue, Instance& instance, Index position, StepKind step,
                       Cause cause) {
  Entry& held = queue.entries[position];
  const Small tag = held.tag;
  ACKCHECK_TELL(sys, Settled, .actor = at(instance), .other = at(queue), .message = held.message,
                .step = step);
  --instance.state->unacked;
  instance.state->abandoned -= held.abandoned;
  held.holder = small(kNone);
  retire_tag(sys, queue, instance, tag);
  if (step == StepKind::Requeue) {
    give_back(sys, queue, position, instance.plan->requeue_counts, true);
    return enforce_limits(sys, queue);
  }
  if (step == StepKind::Reject) return dead_letter(sys, queue, position, Cause::Rejected);  // D1
  const Entry entry = remove(sys, queue, position, Cause::None);
  const Standing& standing = sys.form(entry.form).standing;
  if (cause != Cause::None) blame(sys, entry.message, standing, cause, instance.plan->place);
  release(sys, entry.message, standing, Cause::AckedUnprocessed, instance.plan->place);
}

// The broker takes the oldest frame of the channel.
inline void settle(System& sys, Queue& queue, Instance& instance) {
  const Settlement settlement = instance.settlements[0];
  const auto step = static_cast<StepKind>(settlement.step);
  instance.settlements.erase(0);
  const Index position = find_delivery(queue, instance, settlement.tag);
  if (position == kNone) return close_channel(sys, instance, Detail::UnknownTag);  // K6
  const Cause cause = settlement.excused ? Cause::None : Cause::AckedUnprocessed;
  settle_one(sys, queue, instance, position, step, settlement.stale ? Cause::StaleAck : cause);
  if (step != StepKind::AckMultiple) return;

  // K5. Going down from the newest leaves the lower tags as they are.
  for (Index below = settlement.tag;;) {
    Index newest = kNone;
    for (Index at = 0, left = instance.state->unacked; left > 0; ++at) {
      const Entry& entry = queue.entries[at];
      if (entry.status != Status::Unacked || entry.holder != instance.index) continue;
      --left;
      if (entry.tag < below && (newest == kNone || entry.tag > queue.entries[newest].tag))
        newest = at;
    }
    if (newest == kNone) return;
    below = queue.entries[newest].tag;
    settle_one(sys, queue, instance, newest, step,
               settlement.stale ? Cause::StaleAck : Cause::MultipleAck);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
