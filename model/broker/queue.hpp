// A queue takes messages in or refuses them, and gives them up at its limits.
#pragma once

#include "delivery.hpp"
#include "exchange.hpp"

namespace ackcheck::ACKCHECK_HOST {

// What one queue gives up comes to another, so these rules and those of dead letters call each
// other.
inline void dead_letter(Broker& broker, Queue& queue, Index position, Removal reason);
inline void send_dead_letter(Broker& broker, Queue& queue, const DeadLetter& letter);
inline void admit_all_held(Broker& broker, const Queue& target);
inline void postpone_all_refused(Broker& broker);

// A classic queue counts its ready messages (L3). A quorum queue knows when it has gone over (L4).
inline bool is_at_limit(const Queue& queue) {
  if (queue.settings->overflow == Overflow::DropHead) return false;
  if (is_replicated(queue)) return queue.state->over_limit;
  return queue.state->ready >= queue.settings->max_length;
}

// Whether other traffic keeps it so full that it refuses messages.
inline bool is_filled_by_backlog(const Queue& queue) {
  return queue.state->full && queue.settings->overflow != Overflow::DropHead;
}

inline void give_up_head(Broker& broker, Queue& queue, Removal reason) {
  dead_letter(broker, queue, head_of(broker, queue), reason);
}

// The head may expire within a step. Returns whether it does.
inline bool expire_at_once(Broker& broker, Queue& queue, Question moment = Question::ExpiresFirst) {
  if (!queue.settings->has_ttl || !has_head_expired(broker, queue, moment)) return false;
  give_up_head(broker, queue, Removal::Expired);
  return true;
}

// A burst gets into a quorum queue before its channels hear that it is full (L4).
inline void go_over_limit(Broker& broker, Queue& queue) {
  queue.state->over_limit = 1;
  for (Channel& channel : broker.channels) {
    for (Index at = channel.first_in_flight(); at < channel.publishes.size(); ++at) {
      channel.publishes[at].early = 1;
    }
  }
  admit_all_held(broker, queue);
}

// Held dead letters count, and so do the `unconfirmed` that have only just been passed on (D7).
inline void enforce_length(Broker& broker, Queue& queue, Index unconfirmed = 0) {
  const QueueSettings& settings = *queue.settings;
  const auto held = [&] { return queue.state->held + unconfirmed; };
  // What comes back too late expires before the limit is applied (D14).
  do {
    deliver_down_to(broker, queue, settings.max_length - std::min(held(), settings.max_length));
  } while (queue.state->ready > settings.max_length &&
           queue.entries[head_of(broker, queue)].redelivered && expire_at_once(broker, queue));
  const bool is_over = queue.state->ready + held() > settings.max_length;
  if (is_over) notify(broker, event::LengthLimitReached{queue});
  if (settings.overflow != Overflow::DropHead) {
    if (is_over && is_replicated(queue) && !queue.state->over_limit) go_over_limit(broker, queue);
    if (is_at_limit(queue)) postpone_all_refused(broker);
    return;
  }
  // By default the oldest message gives way, and unacked ones do not count (L1, L2).
  while (queue.state->ready > settings.max_length) give_up_head(broker, queue, Removal::MaxLength);
}

inline void enqueue(Broker& broker, Queue& queue, const Routing& routing, const Entry& entry) {
  notify(broker, event::Accepted{routing, queue, entry.copy});
  if (shortcut::stores_nothing(broker, queue, routing)) return;
  notify(broker, event::Stored{queue, entry.copy});
  queue.entries.push_back(entry);
  ++queue.state->ready;
  // A message that cannot wait goes to a consumer that has room, or nowhere (D16).
  const bool cannot_wait = queue.settings->zero_ttl || queue.settings->max_length == 0;
  if (cannot_wait && deliver_at_once(broker, queue)) return;
  if (queue.settings->zero_ttl) give_up_head(broker, queue, Removal::Expired);
  enforce_length(broker, queue);
}

// Why the queue refuses this message, if it does. A dead letter comes over no channel.
inline Refusal refusal(Broker& broker, Queue& queue, Index message,
                       const Channel* channel = nullptr, bool early = false) {
  QueueState& state = *queue.state;
  const bool from_client = channel != nullptr;
  if (state.down) return Refusal::QueueDown;  // A classic queue on a node that is down (C7).
  if (from_client && state.will_nack) {
    state.will_nack = 0;
    return Refusal::InternalError;
  }
  if (is_filled_by_backlog(queue)) {
    state.full = !(from_client && shortcut::ends_refusals(broker, *channel, message)) &&
                 broker.either(Question::BacklogLasts, queue.index);
    return Refusal::Full;
  }
  if (is_at_limit(queue) && queue.settings->max_length > 0) {
    deliver_down_to(broker, queue, queue.settings->max_length - 1);
  }
  if (!is_at_limit(queue)) return Refusal::None;
  notify(broker, event::LengthLimitReached{queue});
  // A quorum queue does not refuse; it asks the channels that it knows to do so (L4, D21, L22).
  const bool back_within = Index{state.ready} + state.held <= queue.settings->max_length;
  const bool in_burst = (early || !from_client || back_within) && is_replicated(queue);
  return in_burst && broker.either(Question::AcceptsBurst, queue.index) ? Refusal::None
                                                                        : Refusal::Full;
}

// With reject-publish-dlx, a full queue dead-letters what it refuses (L5).
inline void dead_letter_if_full(Broker& broker, Queue& queue, Copy copy, Refusal why,
                                bool failed = false) {
  if (why != Refusal::Full || queue.settings->overflow != Overflow::RejectPublishDlx) return;
  if (!queue.settings->has_dead_letter_exchange) return;
  notify(broker, event::DeadLetterOfRefusal{copy});
  send_dead_letter(broker, queue, DeadLetter{copy, Removal::MaxLength, failed});
}

// Whether the next message that comes makes the queue send a dead letter.
inline bool is_about_to_dead_letter(const Queue& queue) {
  const QueueSettings& settings = *queue.settings;
  if (!settings.has_dead_letter_exchange) return false;
  if (settings.zero_ttl) return true;
  return settings.overflow != Overflow::RejectPublish &&
         (queue.state->ready >= settings.max_length || is_filled_by_backlog(queue));
}

// Whether what a queue gives up for a copy that arrives, its head or that copy, goes to the other.
inline bool dead_letters_to(Broker& broker, Queue& queue, Copy arriving, Index other) {
  const auto goes_there = [&](Copy copy) {
    const Routing& routing = dead_letter_routing(broker, queue, copy, Removal::MaxLength);
    return std::ranges::count(routing.targets, other, &Routing::Target::queue) > 0;
  };
  return goes_there(arriving) ||
         (queue.state->ready > 0 && goes_there(queue.entries[head_of(broker, queue)].copy));
}

// Calls take(queue, copy) for each target of a message that arrives. They get it one by one, so
// each may get it before or after what another gives up for it (D22). Returns how many there are.
Index hand_to_targets(Broker& broker, const Routing& routing, Small message, auto take) {
  Indexes early;
  for (const Routing::Target& source : routing.targets) {
    Queue& queue = broker.queues[source.queue];
    if (routing.targets.size() < 2 || !is_about_to_dead_letter(queue)) continue;
    for (const Routing::Target& other : routing.targets) {
      if (&other == &source) continue;
      if (!dead_letters_to(broker, queue, {message, small(source.copy_kind)}, other.queue))
        continue;
      const Index later = std::max(&source, &other)->queue;
      if (std::ranges::count(early, later) == 0 && broker.either(Question::FirstTarget, later)) {
        early.push_back(later);
      }
    }
  }
  const auto hand_to = [&](bool is_early) {
    return for_each_target(broker, routing, [&](Queue& target, Small kind) {
      if (is_early == (std::ranges::count(early, target.index) > 0))
        take(target, Copy{message, kind});
    });
  };
  if (!early.empty()) hand_to(true);
  return hand_to(false);
}

inline void declare_queue(Broker& broker, const Channel& channel, Queue& queue) {
  queue.set_exists(true);
  queue.state->not_on = is_replicated(queue) ? Nodes{0} : broker.cluster->down;
  notify(broker, event::QueueDeclared{channel, queue});
}

// The queue must have no unacked messages. Nothing is dead-lettered (L8, L9, L10).
inline void delete_queue(Broker& broker, Queue& queue, Removal why) {
  notify(broker, event::QueueDeleted{queue, why});
  while (!queue.entries.empty()) take_out(broker, queue, 0, why);
  *queue.state = {};
  queue.set_exists(false);
  if (is_mirrored(queue)) broker.mirrors[queue.index] = {};
}

// A queue with x-expires goes once it has had no consumer for that long (L10).
inline bool can_expire(const Broker& broker, const Queue& queue) {
  return queue.settings->expires && queue.exists() && !has_subscribers(broker, queue);
}

}  // namespace ackcheck::ACKCHECK_HOST
