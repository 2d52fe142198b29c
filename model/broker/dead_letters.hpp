// Dead letters between their queue and its targets: they leave, arrive, are lost, or are sent
// again.
#pragma once

#include "held_dead_letters.hpp"

namespace ackcheck::ACKCHECK_HOST {

// The next quorum queue flags the dead letter of a delivery that failed (D20).
inline void note_failed(const Broker& broker, const Queue& queue, Entry& entry) {
  entry.failed |= broker.settings.tracks_failed_deliveries &&
                  broker.version().flags_failed_dead_letters && is_replicated(queue) &&
                  queue.settings->has_dead_letter_exchange;
}

// The queue gives a message up. No subscriber may hold it.
inline void dead_letter(Broker& broker, Queue& queue, Index position, Removal reason) {
  Entry& entry = queue.entries[position];
  if (reason == Removal::Rejected) note_failed(broker, queue, entry);
  if (queue.settings->holds_dead_letters) return hold_dead_letter(broker, queue, position, reason);
  // Before 4.2, a quorum queue sends the heads that it drops in one go newest first (D23).
  const bool overtakes = is_replicated(queue) && entry.redelivered &&
                         reason == Removal::MaxLength && broker.version().drops_heads_newest_first;
  const DeadLetter letter = {entry.copy, reason, entry.failed, overtakes};
  remove(broker, queue, position, reason);
  send_dead_letter(broker, queue, letter);
}

// Nobody waits for a confirm, so a dead letter is dropped if it finds no route (D3, D17), or a
// target that refuses it (D4). Returns whether any queue took it.
inline bool offer_dead_letter(Broker& broker, const Queue& source, const DeadLetter& letter,
                              const Routing& routing) {
  bool taken = routing.opaque;
  const Index targets =
      hand_to_targets(broker, routing, letter.copy.message, [&](Queue& target, Copy copy) {
        // What a queue gives up as its node starts may find the target not yet started (R17).
        const bool too_early = (source.state->down || !broker.any_node_up()) &&
                               broker.either(Question::MessagesLost, target.index);
        const Refusal why = too_early ? Refusal::QueueDown : refusal(broker, target, copy.message);
        if (why == Refusal::None) {
          taken = true;
          return enqueue(broker, target, routing, {.copy = copy, .failed = letter.failed});
        }
        notify(broker, event::Refused{routing, target, copy, why});
        notify(broker, event::DeadLetterRefused{source, letter.copy, target, copy, why});
        dead_letter_if_full(broker, target, copy, why, letter.failed);
      });
  if (targets == 0 && !routing.opaque)
    notify(broker, event::DeadLetterUnroutable{routing, letter.copy});
  return taken;
}

// Ends a copy that is no longer among the queue's entries: in its dead-letter targets, if any.
inline void end_dead_letter(Broker& broker, const Queue& queue, const DeadLetter& letter) {
  const Routing* routing = queue.settings->has_dead_letter_exchange
                               ? &dead_letter_routing(broker, queue, letter.copy, letter.reason)
                               : nullptr;
  notify(broker, event::DeadLetterArriving{queue, letter, routing});
  const bool taken = routing != nullptr && offer_dead_letter(broker, queue, letter, *routing);
  notify(broker, event::DeadLetterEnded{queue, letter, taken});
}

// A dead letter travels by itself, behind those that its queue sent earlier (D22).
inline void send_dead_letter(Broker& broker, Queue& queue, const DeadLetter& letter) {
  if (!queue.settings->has_dead_letter_exchange) return end_dead_letter(broker, queue, letter);
  const Routing& routing = dead_letter_routing(broker, queue, letter.copy, letter.reason);
  notify(broker, event::DeadLettered{queue, letter.copy, letter.reason, routing});
  const bool waits =
      !routing.targets.empty() &&
      (!queue.leaving.empty() || broker.either(Question::DeadLetterWaits, queue.index));
  waits ? queue.leaving.push_back(letter) : end_dead_letter(broker, queue, letter);
}

inline bool can_forward(Broker& broker, const Queue& queue) {
  const auto is_taken = [&](Index at) { return would_be_taken(broker, queue, queue.entries[at]); };
  return !queue.leaving.empty() || (queue.state->held > 0 && any_held(queue, is_taken));
}

inline void forward_dead_letter(Broker& broker, Queue& queue) {
  if (queue.leaving.empty()) return forward_held_dead_letter(broker, queue);
  const Index which =
      broker.choose_where(Question::WhichDeadLetter, queue.index, queue.leaving.size(),
                          [&](Index at) { return at == 0 || queue.leaving[at].overtakes; });
  const DeadLetter letter = queue.leaving[which];
  queue.leaving.erase(which);
  end_dead_letter(broker, queue, letter);
}

// For the middle of a step that takes the broker a while.
inline void let_dead_letters_arrive(Broker& broker) {
  for (Queue& queue : broker.queues) {
    while (!queue.leaving.empty() && broker.either(Question::DeadLetterArrives, queue.index)) {
      forward_dead_letter(broker, queue);
    }
  }
}

// A node has gone down. In a cluster, it need not be one that they pass.
inline void lose_dead_letters_in_flight(Broker& broker, Queue& queue) {
  if (broker.any_node_up()) send_held_anew(broker, queue);
  if (queue.leaving.empty()) return;
  if (broker.any_node_up() && !broker.either(Question::DeadLettersLost, queue.index)) return;
  for (const DeadLetter& letter : queue.leaving) {
    notify(broker,
           event::DeadLetterLost{queue, letter.copy,
                                 dead_letter_routing(broker, queue, letter.copy, letter.reason)});
  }
  queue.leaving.clear();
}

using Replayed = std::vector<std::pair<Queue*, DeadLetter>>;

// A quorum queue notes only now and then how far it has acted on its log, and after a kill acts on
// the rest again (R19). Adds the dead letters that it will send a second time, oldest first.
inline void take_replayed(Broker& broker, Queue& queue, Replayed& replayed) {
  if (queue.state->removed == 0) return;
  const auto is_logged = [&](const Entry& entry) { return is_logged_dead_letter(queue, entry); };
  Index logged = std::ranges::count_if(queue.entries, is_logged);
  const Index again = broker.choose(Question::Replayed, queue.index, logged + 1);
  // Since the log has the last of them, none comes back into the queue.
  for (; again > 0 && logged > 0; --logged) {
    const Entry entry = take_out(broker, queue, find_entry(queue, is_logged), Removal::None);
    if (logged > again) continue;
    const DeadLetter letter = {entry.copy, entry.reason, entry.failed};
    notify(broker, event::DeadLetterReplayed{queue, letter});
    replayed.emplace_back(&queue, letter);
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
