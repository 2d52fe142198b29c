// The ledger: what is owed for each message, who keeps it, and what has been processed.
//
// Whoever takes a copy over calls keep() before the giver calls release(), so an expectation whose
// count of holders falls to zero is lost at that very moment.
//
// The finding is then what was blamed last. A step blames only what would have lost the message had
// there been no other copy. So a failure that its sender hears of is not blamed, since the sender
// still has the message, and every finding is the fate of one copy.
#pragma once

#include <utility>

#include "telling.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline ExpectedDelivery& expectation_of(System& sys, Index message, Index expectation) {
  return sys.expectations[message * sys.expectation_columns + expectation];
}

inline Producer& producer_of(System& sys, Index message) {
  return sys.producers[message % sys.producer_count];
}

inline void open_expectations(System& sys, Index message, const ExpectedDeliveries& expected) {
  if (sys.expectation_columns == 0) return;
  const bool reconciles = sys.plan.reconciles && producer_of(sys, message).plan->reconcile;
  for (const Index index : reconciles ? expected.all : expected.tracked) {
    expectation_of(sys, message, index).open = 1;
  }
  if (sys.plan.guarantee != Guarantee::AtLeastOnce) return;
  for (const Index index : expected.all) {
    const ExpectedDeliveryPlan& plan = sys.plan.expectations[index];
    expectation_of(sys, message, index).due = plan.watched && plan.needs_processing;
  }
}

inline void close_expectation(ExpectedDelivery& expectation) {
  expectation = {.due = expectation.due};
}

inline void close_expectations(System& sys, Index message, std::span<const Index> expectations) {
  if (sys.expectation_columns == 0) return;
  for (const Index index : expectations) close_expectation(expectation_of(sys, message, index));
}

// Nothing more is expected for these expectations, under any guarantee.
inline void waive(System& sys, Index message, const ExpectedDeliveries& expected) {
  if (sys.expectation_columns == 0) return;
  for (const Index index : expected.all) expectation_of(sys, message, index) = {};
}

// In a stage, the expectations that go with a publish are now those of the stages after it.
inline void hand_over(System& sys, Index message, const Route& route) {
  if (!route.hands_over) return;
  for (const Route::Target& target : route.targets) {
    waive(sys, message, sys.copy_kind(target.copy_kind).expected);
  }
}

// At-least-once asks nothing of a poison or wrongly keyed message.
inline void exempt(System& sys, Index message) {
  for (Index index = 0; index < sys.expectation_columns; ++index)
    expectation_of(sys, message, index).due = 0;
  sys.messages[message].reported = 0;
}

inline void set_blame(ExpectedDelivery& expectation, Cause cause, Index place) {
  expectation.blamed_cause = static_cast<Small>(cause);
  expectation.blamed_place = small(place);
}

inline bool is_lost_by_queue(Cause cause) {
  return cause >= Cause::TransientMessage && cause <= Cause::DeadLetterCycle;
}

// Notes how a publish fails. If a queue has lost the message and a client fails to make up for
// that, the queue keeps the blame.
inline void blame_publish(ExpectedDelivery& expectation, Cause cause, Index place) {
  if (expectation.open && !is_lost_by_queue(static_cast<Cause>(expectation.blamed_cause))) {
    set_blame(expectation, cause, place);
  }
}

inline void blame_publish(System& sys, Index message, const ExpectedDeliveries& expected,
                          Cause cause, Index place) {
  for (const Index index : expected.tracked)
    blame_publish(expectation_of(sys, message, index), cause, place);
}

// Notes why a copy goes. If it turns out to have been the last, this is the finding.
inline void blame(System& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                  Index place) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (expectation.open) set_blame(expectation, cause, place);
  }
}

inline void keep(System& sys, Index message, const ExpectedDeliveries& expected,
                 bool in_flight = false) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (!expectation.open) continue;
    count_up(expectation.holders, sys.plan.expectations[index].place);
    if (!in_flight) set_blame(expectation, Cause::None, 0);
  }
}

inline void lose(System& sys, Index message, Index index, Cause cause, Index place) {
  if (producer_of(sys, message).plan->reconcile) return;  // Its records still keep the expectation.
  close_expectation(expectation_of(sys, message, index));
  sys.breaches.push_back({cause, place, message});
  const ExpectedDeliveryPlan& owed = sys.plan.expectations[index];
  ACKCHECK_TELL(sys, Lost, .actor = at_place(place),
                .other = owed.queue == kNone ? Party{} : at_place(owed.place), .message = message,
                .cause = cause);
}

// A holder lets go in good faith: a loss is put down to what was blamed last, or else to `cause`.
inline void release(System& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                    Index place) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (!expectation.open || --expectation.holders > 0) continue;
    const bool blamed = expectation.blamed_cause != 0;
    lose(sys, message, index, blamed ? static_cast<Cause>(expectation.blamed_cause) : cause,
         blamed ? expectation.blamed_place : place);
  }
}

// A copy is lost, or a holder that knows of a failure lets go all the same.
inline void destroy(System& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                    Index place) {
  blame(sys, message, expected, cause, place);
  release(sys, message, expected, cause, place);
}

// Reconciliation does not miss a copy that waits in an owed queue that nobody processes.
inline void count_unread(System& sys, Index message, const CopyKind& copy_kind, int change) {
  if (sys.unread_columns == 0 || !copy_kind.unread) return;
  for (const Index index : copy_kind.expected.all) {
    sys.unread[message * sys.unread_columns + index] += change;
  }
}

// Whether the two ends' records would differ over this message.
inline bool is_missing(System& sys, Index message) {
  for (Index index = 0; index < sys.unread_columns; ++index) {
    const bool unread = sys.unread[message * sys.unread_columns + index] > 0;
    if (expectation_of(sys, message, index).open && !unread) return true;
  }
  return false;
}

// Returns whether the message had been processed from this queue before, if that is tracked.
inline bool record_processing(System& sys, Index message, const CopyKind& copy_kind,
                              bool repeated) {
  const QueuePlan& queue = sys.plan.queues[copy_kind.queue];
  note_ending(sys, Ending::Processed);
  close_expectations(sys, message, copy_kind.meets);
  if (sys.expectation_columns > 0 && queue.expectation != kNone) {
    ExpectedDelivery& expectation = expectation_of(sys, message, queue.expectation);
    sys.coverage.has_processed |= expectation.due != 0;
    expectation.due = 0;
  }
  if (sys.processed_columns == 0 || !queue.watched) return false;

  sys.coverage.has_processed = true;
  const bool before =
      std::exchange(sys.processed[message * sys.processed_columns + copy_kind.queue], 1);
  if (sys.plan.guarantee == Guarantee::NoDuplicates) {
    const Cause cause = repeated ? Cause::Redelivered : Cause::SecondCopy;
    if (before) sys.breaches.push_back({cause, queue.place, message});
  } else if (!before) {
    Small& latest = sys.latest[copy_kind.queue * sys.producer_count + message % sys.producer_count];
    if (message < latest) sys.breaches.push_back({Cause::Overtaken, queue.place, message});
    latest = std::max(latest, small(message + 1));
  }
  return before;
}

}  // namespace ackcheck::ACKCHECK_RULES
