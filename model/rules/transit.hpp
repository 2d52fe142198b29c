// Dead letters between their queue and its targets: they arrive, are lost, or are sent again.
#pragma once

#include "queue.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline Way way_now(System& sys, const Entry& held) {
  return way_of(sys, held, [&](const Queue& target) { return !is_available(sys, target); });
}

// D5, D19. Each target takes it when it can, whatever the others do (D24).
inline bool would_be_taken(System& sys, const Entry& held) {
  const Way way = way_now(sys, held);
  return way.is_clear() || way.open != 0;
}

inline void forward_held_dead_letter(System& sys, Queue& queue) {
  Indexes next;
  any_held(queue, [&](Index at) {
    if (!would_be_taken(sys, queue.entries[at])) return false;
    next.push_back(at);
    return !queue.entries[at].abandoned;
  });
  const Index position = next[sys.choose(Question::WhichDeadLetter, queue.index, next.size())];
  Entry& held = queue.entries[position];
  const auto cause = static_cast<Cause>(held.tag);
  const Way way = way_now(sys, held);
  held.holder |= way.open;
  held.count &= ~way.open;
  // D27: a retry also waits for the targets that the cycle rule takes away.
  held.redelivered = way.is_clear() && way.open != 0 && held.abandoned &&
                     route_of_held(sys, held).cycles &&
                     sys.either(Question::StaysHeld, queue.index);
  const bool leaves = way.is_clear() && !held.redelivered;
  const Entry entry = leaves ? remove(sys, queue, position, Cause::None) : held;
  const CopyKind& copy_kind = sys.copy_kind(entry.copy_kind);
  const Route& route = tell_dead_lettered(sys, queue, entry.message, entry.copy_kind, cause);
  if (route.opaque) waive(sys, entry.message, route.expected);
  hand_to_targets(sys, route, [&](Queue& target, Index target_kind) {
    if ((way.open & target_bit(route, target)) == 0) return;
    enqueue(sys, target, route,
            {.message = entry.message, .copy_kind = small(target_kind), .failed = entry.failed});
    mark_confirmed(sys, target, entry.message, target_kind);
    if (!leaves || &target != &queue) return;
    enforce_length(sys, queue, 1);  // D7: back in its own queue, it counts twice for a moment.
    note_shorter(queue);
  });
  if (leaves) {
    release(sys, entry.message, copy_kind.expected, Cause::DeadLetterUnroutable, queue.plan->place);
  }
  put_off_all_refused(sys);
}

inline bool can_forward(System& sys, const Queue& queue) {
  return !queue.leaving.empty() ||
         any_held(queue, [&](Index at) { return would_be_taken(sys, queue.entries[at]); });
}

inline void forward_dead_letter(System& sys, Queue& queue) {
  if (queue.leaving.empty()) return forward_held_dead_letter(sys, queue);
  const Index which =
      sys.choose_where(Question::WhichDeadLetter, queue.index, queue.leaving.size(),
                       [&](Index at) { return at == 0 || queue.leaving[at].overtakes; });
  const DeadLetter letter = queue.leaving[which];
  queue.leaving.erase(which);
  pass_on(sys, queue, letter);
}

// For the middle of a step that takes the broker a while.
inline void let_dead_letters_arrive(System& sys) {
  for (Queue& queue : sys.queues) {
    while (!queue.leaving.empty() && sys.either(Question::DeadLetterArrives, queue.index)) {
      forward_dead_letter(sys, queue);
    }
  }
}

// A node has gone down. In a cluster, it need not be one that they pass.
inline void lose_dead_letters_in_flight(System& sys, Queue& queue) {
  if (sys.any_node_up()) send_held_anew(sys, queue);
  if (queue.leaving.empty()) return;
  if (sys.any_node_up() && !sys.either(Question::DeadLettersLost, queue.index)) return;
  for (const DeadLetter& letter : queue.leaving) {
    const CopyKind& copy_kind = sys.copy_kind(letter.copy_kind);
    const Route& route = dead_letter_route(sys, copy_kind, static_cast<Cause>(letter.cause));
    ACKCHECK_TELL(sys, FrameLost, .actor = at(queue), .other = at_exchange(route.exchange),
                  .message = letter.message, .detail = Detail::PublishFrame);
    destroy(sys, letter.message, copy_kind.expected, Cause::DeadLetterRefused, queue.plan->place);
  }
  queue.leaving.clear();
}

// R19: a quorum queue notes only now and then how far it has acted on its log, and after a kill
// acts on the rest again. Adds the dead letters that it will send a second time, oldest first.
inline void take_replayed(System& sys, Queue& queue, std::vector<DeadLetter>& replayed) {
  if (queue.state->removed == 0) return;
  const auto is_logged = [&](const Entry& entry) { return is_logged_dead_letter(queue, entry); };
  Index logged = std::ranges::count_if(queue.entries, is_logged);
  const Index again = sys.choose(Question::Replayed, queue.index, logged + 1);
  // Since the log has the last of them, none comes back into the queue.
  for (; again > 0 && logged > 0; --logged) {
    const Entry entry = take_out(sys, queue, find_entry(queue, is_logged), Cause::None);
    if (logged > again) continue;
    keep(sys, entry.message, sys.copy_kind(entry.copy_kind).expected);
    ACKCHECK_TELL(sys, CameBack, .actor = at(queue), .message = entry.message);
    ACKCHECK_TELL(sys, Removed, .actor = at(queue), .message = entry.message,
                  .cause = static_cast<Cause>(entry.tag));
    replayed.push_back({entry.message, entry.copy_kind, entry.tag, entry.failed});
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
