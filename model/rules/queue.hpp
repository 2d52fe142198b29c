// A queue takes messages in, and gives them up at its limits: to its dead-letter exchange, if any.
#pragma once

#include "delivery.hpp"
#include "exchange.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline void dead_letter(System& sys, Queue& queue, Index position, Cause cause);
inline void discard(System& sys, Queue& queue, const DeadLetter& letter);
inline void put_off_all_refused(System& sys);

inline bool is_at_limit(const Queue& queue) {
  if (queue.plan->overflow == Overflow::DropHead) return false;
  if (is_replicated(queue)) return queue.state->over_limit;  // L4
  return queue.state->ready >= queue.plan->max_length;       // L3
}

// Whether other traffic keeps it so full that it refuses messages.
inline bool is_filled_by_backlog(const Queue& queue) {
  return queue.state->full && queue.plan->overflow != Overflow::DropHead;
}

inline const Route& dead_letter_route(const System& sys, const CopyKind& copy_kind, Cause cause) {
  return sys.route(cause == Cause::Rejected ? copy_kind.rejected : copy_kind.died);
}

inline const Route& route_of_held(const System& sys, const Entry& held) {
  return dead_letter_route(sys, sys.copy_kind(held.copy_kind), static_cast<Cause>(held.tag));
}

// Calls visit(position) for the held dead letters, oldest first, until it returns true.
bool any_held(const Queue& queue, auto visit) {
  for (Index at = 0, left = queue.state->dead_letters; left > 0; ++at) {
    if (queue.entries[at].status != Status::DeadLetter) continue;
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
inline Small target_bit(const Route& route, const Queue& target) {
  const auto found = std::ranges::find(route.targets, target.index, &Route::Target::queue);
  return small(1U << std::min<Index>(found - route.targets.begin(), 7));
}

// D25: held dead letters are published as a client would, so a quorum queue that is over its limit
// may take them (L4, L22). That is settled in advance, so that one that is refused can stay held.
inline void let_into_full_targets(System& sys, Entry& held, const Queue* only = nullptr) {
  const Route& route = route_of_held(sys, held);
  for_each_target(sys, route, [&](const Queue& target, Index /*copy_kind*/) {
    if (!target.state->over_limit || (only != nullptr && only != &target)) return;
    const Small bit = target_bit(route, target);
    if (((held.holder | held.count) & bit) != 0) return;
    if (sys.either(Question::TakesHeld, target.index)) held.count |= bit;
  });
}

// A new leader publishes them over a new channel (L22).
inline void send_held_anew(System& sys, Queue& queue) {
  for_each_held(queue, [&](Entry& held) { let_into_full_targets(sys, held); });
}

// L4: a burst gets into a quorum queue before its channels hear that it is full.
inline void go_over_limit(System& sys, Queue& queue) {
  queue.state->over_limit = 1;
  for (Publisher& publisher : sys.publishers) {
    for (Index at = publisher.first_in_flight(); at < publisher.publications.size(); ++at) {
      publisher.publications[at].early = 1;
    }
  }
  for (Queue& source : sys.queues) {
    for_each_held(source, [&](Entry& held) { let_into_full_targets(sys, held, &queue); });
  }
}

// The head may expire within a step. With a consumer that takes a backlog: one that lasts, or any
// where faults are not counted. Returns whether it does.
inline bool expire_at_once(System& sys, Queue& queue, Question question = Question::ExpiresFirst) {
  const bool is_free =
      !queue.plan->has_consumer || queue.state->overdue ||
      (sys.plan.faults.contains(Fault::Backlog) && sys.plan.max_faults == kUnlimited);
  if (!queue.plan->has_ttl || !is_free || !sys.either(question, queue.index)) return false;
  dead_letter(sys, queue, head_of(queue), Cause::MessageExpired);
  return true;
}

// D7: held dead letters count, and so do the `unconfirmed` that have only just been passed on.
inline void enforce_length(System& sys, Queue& queue, Index unconfirmed = 0) {
  const QueuePlan& plan = *queue.plan;
  const auto held = [&] { return queue.state->dead_letters + unconfirmed; };
  // D14: what comes back too late expires before the limit is applied.
  do {
    deliver_down_to(sys, queue, plan.max_length - std::min(held(), plan.max_length));
  } while (queue.state->ready > plan.max_length && queue.entries[head_of(queue)].redelivered &&
           expire_at_once(sys, queue));
  const bool is_over = queue.state->ready + held() > plan.max_length;
  if (is_over) note_reached(sys, Threshold::MaxLength, plan.place);
  if (plan.overflow != Overflow::DropHead) {
    if (is_over && is_replicated(queue) && !queue.state->over_limit) go_over_limit(sys, queue);
    if (is_at_limit(queue)) put_off_all_refused(sys);
    return;
  }
  while (queue.state->ready > plan.max_length) {
    dead_letter(sys, queue, head_of(queue), Cause::DroppedHead);  // L1, L2
  }
}

inline void enqueue(System& sys, Queue& queue, const Route& route, const Entry& entry) {
  const CopyKind& copy_kind = sys.copy_kind(entry.copy_kind);
  ACKCHECK_TELL(sys, Enqueued, .actor = at_exchange(route.exchange), .other = at(queue),
                .message = entry.message,
                .persistent = copy_kind.persistent && queue.plan->durable);
  if (queue.plan->bystander || route.hands_over) return;
  if (queue.plan->parks()) note_ending(sys, Ending::Parked);
  keep(sys, entry.message, copy_kind.expected);
  count_unread(sys, entry.message, copy_kind, +1);
  queue.entries.push_back(entry);
  ++queue.state->ready;
  // D16: a message that cannot wait goes to a consumer that has room, or nowhere.
  const bool cannot_wait = queue.plan->zero_ttl || queue.plan->max_length == 0;
  if (cannot_wait && deliver_at_once(sys, queue)) return;
  if (queue.plan->zero_ttl) dead_letter(sys, queue, head_of(queue), Cause::MessageExpired);
  enforce_length(sys, queue);
}

// Why the queue refuses this message, if it does. A dead letter has no publisher.
inline Detail refusal(System& sys, Queue& queue, Index message,
                      const Publisher* publisher = nullptr, bool early = false) {
  QueueState& state = *queue.state;
  const bool from_client = publisher != nullptr;
  if (state.down) return Detail::QueueDown;  // C7
  if (from_client && state.will_nack) {
    state.will_nack = 0;
    return Detail::InternalError;
  }
  if (is_filled_by_backlog(queue)) {
    state.full = (!from_client || may_refuse_again(sys, *publisher, message)) &&
                 sys.either(Question::BacklogLasts, queue.index);
    return Detail::Full;
  }
  if (is_at_limit(queue) && queue.plan->max_length > 0) {
    deliver_down_to(sys, queue, queue.plan->max_length - 1);
  }
  if (!is_at_limit(queue)) return Detail::None;
  note_reached(sys, Threshold::MaxLength, queue.plan->place);
  // L4, D21, L22: a quorum queue does not refuse; it asks the channels that it knows to do so.
  const bool back_within = Index{state.ready} + state.dead_letters <= queue.plan->max_length;
  const bool in_burst = (early || !from_client || back_within) && is_replicated(queue);
  return in_burst && sys.either(Question::AcceptsBurst, queue.index) ? Detail::None : Detail::Full;
}

inline void refuse(System& sys, Queue& queue, const Route& route, Index message, Index copy_kind,
                   Detail why, bool failed = false) {
  ACKCHECK_TELL(sys, Refused, .actor = at_exchange(route.exchange), .other = at(queue),
                .message = message, .detail = why);
  if (why != Detail::Full || queue.plan->overflow != Overflow::RejectPublishDlx) return;
  if (!queue.plan->has_dead_letter_exchange) return;
  keep(sys, message, sys.copy_kind(copy_kind).expected);
  discard(sys, queue,  // L5
          {small(message), small(copy_kind), static_cast<Small>(Cause::DroppedHead), failed});
}

inline void waive_if_intended(System& sys, const Queue& queue, Index message,
                              const CopyKind& copy_kind, DropReason reason) {
  if (!queue.plan->may_drop.contains(reason)) return;
  waive(sys, message, copy_kind.expected);
  note_ending(sys, Ending::Waived);
  ACKCHECK_TELL(sys, Waived, .actor = at(queue), .message = message);
}

inline DropReason reason_for(Cause cause) {
  if (cause == Cause::MessageExpired) return DropReason::MessageTtl;
  if (cause == Cause::DroppedHead) return DropReason::MaxLength;
  return cause == Cause::DeliveryLimit ? DropReason::DeliveryLimit : DropReason::Rejection;
}

// Whether the next message that comes makes the queue send a dead letter.
inline bool is_about_to_dead_letter(const Queue& queue) {
  const QueuePlan& plan = *queue.plan;
  if (!plan.has_dead_letter_exchange) return false;
  if (plan.zero_ttl) return true;
  return plan.overflow != Overflow::RejectPublish &&
         (queue.state->ready >= plan.max_length || is_filled_by_backlog(queue));
}

// Whether what one target gives up for a message, its head or that message, goes to the other.
inline bool dead_letters_to(System& sys, const Route::Target& source, const Route::Target& other) {
  Queue& queue = sys.queues[source.queue];
  const auto goes_there = [&](Index copy_kind) {
    const Index died = sys.copy_kind(copy_kind).died;
    return died != kNone &&
           std::ranges::count(sys.route(died).targets, other.queue, &Route::Target::queue) > 0;
  };
  return goes_there(source.copy_kind) ||
         (queue.state->ready > 0 && goes_there(queue.entries[head_of(queue)].copy_kind));
}

// As for_each_target, for a message that arrives. D22: the targets get it one by one, so each may
// get it before or after what another gives up for it.
Index hand_to_targets(System& sys, const Route& route, auto take) {
  Indexes early;
  for (const Route::Target& source : route.targets) {
    if (route.targets.size() < 2 || !is_about_to_dead_letter(sys.queues[source.queue])) continue;
    for (const Route::Target& other : route.targets) {
      if (&other == &source || !dead_letters_to(sys, source, other)) continue;
      const Index later = std::max(&source, &other)->queue;
      if (std::ranges::count(early, later) == 0 && sys.either(Question::FirstTarget, later)) {
        early.push_back(later);
      }
    }
  }
  const auto hand_to = [&](bool is_early) {
    return for_each_target(sys, route, [&](Queue& target, Index copy_kind) {
      if (is_early == (std::ranges::count(early, target.index) > 0)) take(target, copy_kind);
    });
  };
  if (!early.empty()) hand_to(true);
  return hand_to(false);
}

// Publishes a dead letter without waiting for a confirm. Returns whether any queue took it.
inline bool send_dead_letter(System& sys, Queue& source, Index message, const CopyKind& copy_kind,
                             Cause cause, bool failed) {
  const Route& route = dead_letter_route(sys, copy_kind, cause);
  const Index place = source.plan->place;
  const Cause no_route = route.cycles ? Cause::DeadLetterCycle : Cause::DeadLetterUnroutable;
  if (route.opaque) waive(sys, message, route.expected);
  blame(sys, message, copy_kind.expected, no_route, place);  // D3, D17
  bool taken = route.opaque;
  const Index targets = hand_to_targets(sys, route, [&](Queue& target, Index target_kind) {
    // R17: what a queue gives up as its node starts may find the target not yet started.
    const bool too_early = (source.state->down || !sys.any_node_up()) &&
                           sys.either(Question::MessagesLost, target.index);
    const Detail why = too_early ? Detail::QueueDown : refusal(sys, target, message);
    if (why == Detail::None) {
      taken = true;
      return enqueue(
          sys, target, route,
          {.message = small(message), .copy_kind = small(target_kind), .failed = failed});
    }
    const CopyKind& refused = sys.copy_kind(target_kind);
    // D4. An expectation that only the target would have stood for is not this copy's to lose.
    for (const Index index : refused.expected.tracked) {
      ExpectedDelivery& expectation = expectation_of(sys, message, index);
      if (expectation.open && std::ranges::binary_search(copy_kind.expected.tracked, index)) {
        set_blame(expectation, Cause::DeadLetterRefused, place);
      }
    }
    refuse(sys, target, route, message, target_kind, why, failed);
    if (why == Detail::Full)
      waive_if_intended(sys, target, message, refused, DropReason::MaxLength);
  });
  if (targets == 0 && !route.opaque) {
    ACKCHECK_TELL(sys, Unroutable, .actor = at_exchange(route.exchange), .message = message,
                  .cause = no_route, .label = route.label);
  }
  return taken;
}

// Ends a copy that is no longer among the queue's entries: in its dead-letter targets, if any.
inline void pass_on(System& sys, Queue& queue, const DeadLetter& letter) {
  const Index message = letter.message;
  const CopyKind& copy_kind = sys.copy_kind(letter.copy_kind);
  const auto cause = static_cast<Cause>(letter.cause);
  blame(sys, message, copy_kind.expected, cause, queue.plan->place);
  const bool taken = queue.plan->has_dead_letter_exchange &&
                     send_dead_letter(sys, queue, message, copy_kind, cause, letter.failed);
  if (!taken) waive_if_intended(sys, queue, message, copy_kind, reason_for(cause));
  release(sys, message, copy_kind.expected, cause, queue.plan->place);
}

inline const Route& tell_dead_lettered(System& sys, const Queue& queue, Index message,
                                       Index copy_kind, Cause cause) {
  const Route& route = dead_letter_route(sys, sys.copy_kind(copy_kind), cause);
  ACKCHECK_TELL(sys, DeadLettered, .actor = at(queue), .other = at_exchange(route.exchange),
                .message = message, .cause = cause, .label = route.label);
  return route;
}

// D22: a dead letter travels by itself, behind those that its queue sent earlier.
inline void discard(System& sys, Queue& queue, const DeadLetter& letter) {
  const auto cause = static_cast<Cause>(letter.cause);
  const bool travels =
      queue.plan->has_dead_letter_exchange &&
      !tell_dead_lettered(sys, queue, letter.message, letter.copy_kind, cause).targets.empty();
  const bool waits =
      travels && (!queue.leaving.empty() || sys.either(Question::DeadLetterWaits, queue.index));
  waits ? queue.leaving.push_back(letter) : pass_on(sys, queue, letter);
}

// The targets that a held dead letter has yet to reach.
struct Way {
  Small open = 0;
  Small blocked = 0;
  bool exists = false;

  [[nodiscard]] bool is_clear() const { return exists && blocked == 0; }
};

Way way_of(System& sys, const Entry& held, auto is_out_of_reach) {
  const Route& route = route_of_held(sys, held);
  Way way;
  const Index targets = for_each_target(sys, route, [&](const Queue& target, Index /*copy_kind*/) {
    const Small bit = target_bit(route, target);
    const bool lets_it_in = is_replicated(target) && (held.count & bit) != 0;
    const bool refuses = is_out_of_reach(target) || (is_at_limit(target) && !lets_it_in);
    (refuses ? way.blocked : way.open) |= bit & ~held.holder;
  });
  way.open &= ~way.blocked;
  way.exists = (targets > 0 || route.opaque) && !(held.redelivered && held.holder != 0);  // D27
  return way;
}

// D5: one that fails its first try waits minutes for the next, and later ones pass it. Returns
// whether this one has just failed.
inline bool put_off_if_refused(System& sys, Entry& held) {
  const auto refuses = [](const Queue& target) {
    return target.state->down || is_filled_by_backlog(target);
  };
  if (held.abandoned || way_of(sys, held, refuses).is_clear()) return false;
  held.abandoned = 1;
  return true;
}

// D26: a full reject-publish-dlx target dead-letters each try that it refuses. Two are a duplicate
// already, and stand for any number.
inline void refuse_tries(System& sys, Entry held) {
  const Route& route = route_of_held(sys, held);
  for_each_target(sys, route, [&](Queue& target, Index copy_kind) {
    if (target.plan->overflow != Overflow::RejectPublishDlx || target.state->down) return;
    if (!is_at_limit(target) && !is_filled_by_backlog(target)) return;
    if (!target.plan->has_dead_letter_exchange ||
        sys.route(sys.copy_kind(copy_kind).died).targets.empty())
      return;
    if ((held.holder & target_bit(route, target)) != 0) return;
    for (Index tries = sys.choose(Question::RefusedTries, target.index, 3); tries > 0; --tries) {
      refuse(sys, target, route, held.message, copy_kind, Detail::Full, held.failed);
    }
  });
}

// A queue has filled up, perhaps before the first try of a dead letter that is held for it.
inline void put_off_all_refused(System& sys) {
  std::vector<Entry> refused;
  for (Queue& source : sys.queues) {
    for_each_held(source, [&](Entry& held) {
      if (put_off_if_refused(sys, held)) refused.push_back(held);
    });
  }
  for (const Entry& held : refused) refuse_tries(sys, held);
}

// D20: the next quorum queue flags the dead letter of a delivery that failed.
inline void note_failed(const System& sys, const Queue& queue, Entry& entry) {
  entry.failed |= sys.plan.tracks_failed_deliveries && is_replicated(queue) &&
                  queue.plan->has_dead_letter_exchange;
}

// No subscriber may hold the entry.
inline void dead_letter(System& sys, Queue& queue, Index position, Cause cause) {
  Entry& entry = queue.entries[position];
  if (cause == Cause::Rejected) note_failed(sys, queue, entry);
  if (!queue.plan->holds_dead_letters) {
    const bool overtakes = is_replicated(queue) && entry.redelivered &&
                           cause == Cause::DroppedHead &&
                           row_of(sys.plan.version).drops_heads_newest_first;  // D23
    const DeadLetter letter = {entry.message, entry.copy_kind, static_cast<Small>(cause),
                               entry.failed, overtakes};
    remove(sys, queue, position, cause);
    return discard(sys, queue, letter);
  }
  mark_written_through(queue, position);  // D5
  uncount(queue, entry);
  entry = Entry{.message = entry.message,
                .copy_kind = entry.copy_kind,
                .tag = static_cast<Small>(cause),
                .status = Status::DeadLetter,
                .written = 1,
                .failed = entry.failed};
  ++queue.state->dead_letters;
  ACKCHECK_TELL(sys, DeadLetterHeld, .actor = at(queue), .message = entry.message, .cause = cause);
  let_into_full_targets(sys, entry);
  if (put_off_if_refused(sys, entry)) refuse_tries(sys, entry);
  if (cause == Cause::Rejected) enforce_length(sys, queue);  // While unacked, it did not count.
}

// The queue has confirmed its newest copy of this message. If that has left, nothing is learnt.
inline void mark_confirmed(const System& sys, Queue& queue, Index message, Index copy_kind) {
  if (!sys.copy_kind(copy_kind).persistent && !is_mirrored(queue))
    return;  // P17: it skips the disk.
  for (Index at = queue.entries.size(); at-- > 0;) {
    const Entry& entry = queue.entries[at];
    if (entry.written) return;
    if (entry.message == message && entry.copy_kind == copy_kind)
      return mark_written_through(queue, at);
  }
}

// The queue must have no subscribers. Nothing is dead-lettered (L8, L9, L10).
inline void delete_queue(System& sys, Queue& queue, Cause cause) {
  ACKCHECK_TELL(sys, Deleted, .actor = at(queue), .cause = cause);
  while (!queue.entries.empty()) {
    const Entry& entry = queue.entries[0];
    if (cause == Cause::QueueExpired && entry.status != Status::Removed) {
      waive_if_intended(sys, queue, entry.message, sys.copy_kind(entry.copy_kind),
                        DropReason::Expires);
    }
    lose_entry(sys, queue, 0, cause);
  }
  *queue.state = {};
  queue.set_exists(false);
  if (is_mirrored(queue)) sys.mirrors[queue.index] = {};
}

inline void declare_queue(System& sys, Queue& queue, Party client) {
  for (const Index exchange : queue.plan->exchanges) declare_exchange(sys, exchange, client);
  queue.set_exists(true);
  queue.state->not_on = is_replicated(queue) ? Nodes{0} : sys.cluster->down;
  ACKCHECK_TELL(sys, Declared, .actor = client, .other = at(queue));
}

}  // namespace ackcheck::ACKCHECK_RULES
