// At-least-once dead-lettering: a quorum queue keeps a dead letter until its targets confirm it
// (D5).
#pragma once

#include "queue.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline const Routing& routing_of_held(Broker& broker, const Queue& queue, const Entry& held) {
  return dead_letter_routing(broker, queue, held.copy, held.reason);
}

// Calls visit(position) for the held dead letters, oldest first, until it returns true.
bool any_held(const Queue& queue, auto visit) {
  for (Index at = 0, left = queue.state->held; left > 0; ++at) {
    if (!queue.entries[at].is_held()) continue;
    if (visit(at)) return true;
    --left;
  }
  return false;
}

void for_each_held(Queue& queue, auto visit) {
  any_held(queue, [&](Index at) {
    visit(queue.entries[at]);
    return false;
  });
}

// A held dead letter has a bit for each target. Those from the eighth on share one, and so take it
// together.
inline Small target_bit(const Routing& routing, const Queue& target) {
  const auto found = std::ranges::find(routing.targets, target.index, &Routing::Target::queue);
  return small(1U << std::min<Index>(found - routing.targets.begin(), 7));
}

// Held dead letters are published as a client would, so a quorum queue that is over its limit may
// take them (D25, L4, L22). That is settled in advance, so that one that is refused can stay held.
inline void admit_to_full_targets(Broker& broker, const Queue& queue, Entry& held,
                                  const Queue* only = nullptr) {
  const Routing& routing = routing_of_held(broker, queue, held);
  for_each_target(broker, routing, [&](const Queue& target, Small /*kind*/) {
    if (!target.state->over_limit || (only != nullptr && only != &target)) return;
    const Small bit = target_bit(routing, target);
    if (((held.targets_reached | held.admitted_by) & bit) != 0) return;
    if (broker.either(Question::TakesHeld, target.index)) held.admitted_by |= bit;
  });
}

inline void admit_all_held(Broker& broker, const Queue& target) {
  for (Queue& source : broker.queues) {
    for_each_held(source,
                  [&](Entry& held) { admit_to_full_targets(broker, source, held, &target); });
  }
}

// A new leader publishes them over a new channel (L22).
inline void send_held_anew(Broker& broker, Queue& queue) {
  for_each_held(queue, [&](Entry& held) { admit_to_full_targets(broker, queue, held); });
}

// The targets that a held dead letter has yet to reach.
struct TargetsLeft {
  Small open = 0;
  Small blocked = 0;
  bool can_end = false;

  [[nodiscard]] bool are_clear() const { return can_end && blocked == 0; }
};

TargetsLeft targets_left(Broker& broker, const Queue& queue, const Entry& held,
                         auto is_out_of_reach) {
  const Routing& routing = routing_of_held(broker, queue, held);
  TargetsLeft left;
  const Index targets = for_each_target(broker, routing, [&](const Queue& target, Small /*kind*/) {
    const Small bit = target_bit(routing, target);
    const bool lets_it_in = is_replicated(target) && (held.admitted_by & bit) != 0;
    const bool refuses = is_out_of_reach(target) || (is_at_limit(target) && !lets_it_in);
    (refuses ? left.blocked : left.open) |= bit & ~held.targets_reached;
  });
  left.open &= ~left.blocked;
  const bool stays = held.status == Status::StaysHeld && held.targets_reached != 0;
  left.can_end = (targets > 0 || routing.opaque) && !stays;
  return left;
}

inline TargetsLeft targets_left_now(Broker& broker, const Queue& queue, const Entry& held) {
  return targets_left(broker, queue, held,
                      [&](const Queue& target) { return !is_available(broker, target); });
}

// One that fails its first try waits minutes for the next, and later ones pass it (D5). Returns
// whether this one has just failed.
inline bool postpone_if_refused(Broker& broker, const Queue& queue, Entry& held) {
  const auto refuses = [](const Queue& target) {
    return target.state->down || is_filled_by_backlog(target);
  };
  if (held.status != Status::Held || targets_left(broker, queue, held, refuses).are_clear())
    return false;
  held.status = Status::Postponed;
  return true;
}

// A full reject-publish-dlx target dead-letters each try that it refuses (D26). Two are a duplicate
// already, and stand for any number.
inline void refuse_tries(Broker& broker, const Queue& queue, Entry held) {
  const Routing& routing = routing_of_held(broker, queue, held);
  for_each_target(broker, routing, [&](Queue& target, Small kind) {
    if (target.settings->overflow != Overflow::RejectPublishDlx || target.state->down) return;
    if (!is_at_limit(target) && !is_filled_by_backlog(target)) return;
    const Copy copy = {held.copy.message, kind};
    if (!target.settings->has_dead_letter_exchange ||
        dead_letter_routing(broker, target, copy, Removal::MaxLength).targets.empty()) {
      return;
    }
    if ((held.targets_reached & target_bit(routing, target)) != 0) return;
    for (Index tries = broker.choose(Question::RefusedTries, target.index, 3); tries > 0; --tries) {
      notify(broker, event::Refused{routing, target, copy, Refusal::Full});
      dead_letter_if_full(broker, target, copy, Refusal::Full, held.failed);
    }
  });
}

// A queue has filled up, perhaps before the first try of a dead letter that is held for it.
inline void postpone_all_refused(Broker& broker) {
  std::vector<std::pair<const Queue*, Entry>> refused;
  for (Queue& source : broker.queues) {
    for_each_held(source, [&](Entry& held) {
      if (postpone_if_refused(broker, source, held)) refused.emplace_back(&source, held);
    });
  }
  for (const auto& [source, held] : refused) refuse_tries(broker, *source, held);
}

inline void hold_dead_letter(Broker& broker, Queue& queue, Index position, Removal reason) {
  mark_written_through(queue, position);
  Entry& entry = queue.entries[position];
  uncount(queue, entry);
  entry = Entry{.copy = entry.copy,
                .reason = reason,
                .status = Status::Held,
                .written = 1,
                .failed = entry.failed};
  ++queue.state->held;
  notify(broker, event::DeadLetterHeld{queue, entry.copy, reason});
  admit_to_full_targets(broker, queue, entry);
  if (postpone_if_refused(broker, queue, entry)) refuse_tries(broker, queue, entry);
  if (reason == Removal::Rejected)
    enforce_length(broker, queue);  // While unacked, it did not count.
}

// It waits for a target that is missing (D19), and each target takes it when it can, whatever the
// others do (D24).
inline bool would_be_taken(Broker& broker, const Queue& queue, const Entry& held) {
  const TargetsLeft left = targets_left_now(broker, queue, held);
  return left.are_clear() || left.open != 0;
}

inline void forward_held_dead_letter(Broker& broker, Queue& queue) {
  Indexes next;
  any_held(queue, [&](Index at) {
    if (!would_be_taken(broker, queue, queue.entries[at])) return false;
    next.push_back(at);
    return queue.entries[at].status == Status::Held;
  });
  const Index position = next[broker.choose(Question::WhichDeadLetter, queue.index, next.size())];
  Entry& held = queue.entries[position];
  const Routing& routing = routing_of_held(broker, queue, held);
  const TargetsLeft left = targets_left_now(broker, queue, held);
  held.targets_reached |= left.open;
  held.admitted_by &= ~left.open;
  if (held.status != Status::Held) {
    // A retry also waits for the targets that the cycle rule takes away (D27).
    const bool stays = left.are_clear() && left.open != 0 && routing.cycles &&
                       broker.either(Question::StaysHeld, queue.index);
    held.status = stays ? Status::StaysHeld : Status::Postponed;
  }
  const bool leaves = left.are_clear() && held.status != Status::StaysHeld;
  const Entry entry = leaves ? remove(broker, queue, position, Removal::Forwarded) : held;
  notify(broker, event::DeadLettered{queue, entry.copy, entry.reason, routing});
  notify(broker, event::HeldDeadLetterArriving{entry.copy, routing});
  hand_to_targets(broker, routing, entry.copy.message, [&](Queue& target, Copy copy) {
    if ((left.open & target_bit(routing, target)) == 0) return;
    enqueue(broker, target, routing, {.copy = copy, .failed = entry.failed});
    mark_confirmed(broker, target, copy);
    if (!leaves || &target != &queue) return;
    enforce_length(broker, queue, 1);  // Back in its own queue, it counts twice for a moment (D7).
    note_shorter(queue);
  });
  if (leaves) notify(broker, event::HeldDeadLetterEnded{queue, entry.copy});
  postpone_all_refused(broker);
}

}  // namespace ackcheck::ACKCHECK_HOST
