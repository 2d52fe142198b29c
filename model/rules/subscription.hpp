// A consumer's channel opens, closes or dies.
#pragma once

#include "requeue.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline bool can_subscribe(const System& sys, const Queue& queue, const Instance& instance) {
  return !instance.state->subscribed && is_available(sys, queue) &&
         !(queue.plan->exclusive && has_subscribers(sys, queue));  // L9
}

inline void subscribe(System& sys, Queue& queue, Instance& instance) {
  if (!queue.exists()) declare_queue(sys, queue, at(instance));
  instance.state->subscribed = 1;
  instance.state->not_on = sys.cluster->down;
  ACKCHECK_TELL(sys, Subscribed, .actor = at(instance), .other = at(queue));
}

// Calls visit(position) for each entry that the instance's channel holds.
void for_each_unacked(const Queue& queue, const Instance& instance, auto visit) {
  for (Index at = 0, left = instance.state->unacked; left > 0; ++at) {
    const Entry& entry = queue.entries[at];
    if (entry.status != Status::Unacked || entry.holder != instance.index) continue;
    --left;
    visit(at);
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
  if (sys.plan.uses(Reduction::MergedDeadConnections) && dead.unacked == 0 && !dead.active) {
    for (DeadConnection& other : queue.dead) {
      if (other.consumer != dead.consumer || other.unacked != 0 || other.active) continue;
      other.many = 1;
      return;
    }
  }
  queue.dead.push_back(dead);
  for_each_unacked(queue, instance, [&](Index at) {
    Entry& entry = queue.entries[at];
    entry.status = Status::UnackedByDead;
    entry.holder = small(position);
    entry.tag = entry.abandoned = 0;
  });
}

// Entries name a dead connection by its position, so those of the later ones move up.
inline void erase_dead_connection(Queue& queue, Index which) {
  queue.dead.erase(which);
  Index later = 0;
  for (Index at = which; at < queue.dead.size(); ++at) later += queue.dead[at].unacked;
  for (Index at = 0; later > 0; ++at) {
    Entry& entry = queue.entries[at];
    if (entry.status != Status::UnackedByDead || entry.holder < which) continue;
    --later;
    --entry.holder;
  }
}

inline void notice_dead_connection(System& sys, Queue& queue, Index which) {
  const DeadConnection dead = queue.dead[which];
  ACKCHECK_TELL(sys, DeadNoticed, .actor = at(queue),
                .other = at_place(sys.plan.consumers[dead.consumer].place));
  give_back_all(sys, queue, Status::UnackedByDead, which, dead.unacked, true);
  if (dead.active) queue.state->has_active = 0;
  erase_dead_connection(queue, which);
  delete_if_deserted(sys, queue, true);
  enforce_limits(sys, queue);
}

// The cause of a loss when this instance has the last copy, and neither processes nor passes it on.
inline Cause letting_go(const Instance& instance) {
  return instance.plan->auto_ack ? Cause::AutoAck : Cause::AckedUnprocessed;
}

inline void end_job(System& sys, const Instance& instance, const Job& job) {
  release(sys, job.message, sys.copy_kind(job.copy_kind).expected, letting_go(instance),
          instance.plan->place);
}

inline bool is_dropped_as_repeat(System& sys, const Instance& instance, const Job& job) {
  const Index alike = sys.bounds_repeats ? 1 + std::ranges::count(instance.stale, job) : 1;
  return sys.chooser->decided(Question::RepeatDropped, instance.index,
                              instance.state->hears_nothing || is_too_many(sys, alike));
}

// The client may still finish what it had received.
inline void make_jobs_stale(System& sys, const Queue& queue, Instance& instance) {
  Index unstarted = 0;
  const Index count = instance.jobs.size();
  while (!instance.state->hears_nothing && unstarted < count &&
         !instance.jobs[count - 1 - unstarted].started())
    ++unstarted;
  const Index received =
      count - sys.choose(Question::DeliveriesLost, instance.index, unstarted + 1);
  for (Index position = 0; position < count; ++position) {
    Job job = instance.jobs[position];
    if (!instance.plan->sends_stale_acks) job.tag = 0;
    if (position < received && (job.waiting || !is_dropped_as_repeat(sys, instance, job))) {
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

}  // namespace ackcheck::ACKCHECK_RULES
