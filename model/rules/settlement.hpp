// The broker takes an ack, a requeue or a reject, and finds the delivery by its tag.
#pragma once

#include "subscription.hpp"

namespace ackcheck::ACKCHECK_RULES {

// Above this many unacked deliveries, renumbering tags would cost more than it saves.
inline constexpr Index kMostRenumbered = 64;

// Tags count only the open deliveries, so that a loop comes back to the same state. A client that
// sends stale acks can tell, so its first tags keep their true numbers.
inline void retire_tag(const System& sys, Queue& queue, Instance& instance, Small tag) {
  const Index true_tags = instance.plan->sends_stale_acks ? 2 * sys.plan.total_messages() + 2 : 0;
  if (sys.plan.keeps_true_tags || tag <= true_tags) return;
  if (instance.state->unacked > kMostRenumbered) return;
  const auto renumber = [tag](Small& other) {
    if (other >= tag) other = other == tag ? 0 : other - 1;
  };
  for_each_unacked(queue, instance, [&](Index at) { renumber(queue.entries[at].tag); });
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
    for_each_unacked(queue, instance, [&](Index at) {
      const Small tag = queue.entries[at].tag;
      if (tag < below && (newest == kNone || tag > queue.entries[newest].tag)) newest = at;
    });
    if (newest == kNone) return;
    below = queue.entries[newest].tag;
    settle_one(sys, queue, instance, newest, step,
               settlement.stale ? Cause::StaleAck : Cause::MultipleAck);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
