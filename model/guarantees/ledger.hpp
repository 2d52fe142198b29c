// The ledger: the deliveries that are expected of each message, and how many hold a copy for each.
//
// Whoever takes a copy over calls hold() before the giver calls release(), so an expected delivery
// whose count of holders falls to zero is lost at that very moment.
//
// The finding is then what was blamed last. A step blames only what would have lost the message had
// there been no other copy. So a failure that its sender hears of is not blamed, since the sender
// still has the message, and every finding is the fate of one copy.
#pragma once

#include "../clients/events.hpp"

namespace ackcheck::ACKCHECK_HOST {

struct ExpectedDelivery {
  Small holders;
  Small blamed_place;  // With blamed_cause: how its latest copy went.
  Small blamed_cause : 6;
  Small open : 1;  // Not met, reported, waived or lost.
  Small due : 1;   // For at-least-once: not yet processed, nor exempt.
#if ACKCHECK_PACKED_BYTES != 1
  Small spare : kSmallBits - 8;
#endif
};

// The broker and its clients, with what the guarantee at hand has noted. No rule sees these parts.
struct Observed : Clients {
  explicit Observed(const Plan& compiled) : Clients(compiled) {
    coverage.reached.resize(plan.places.size());
  }

  // How many columns each table has; none where the plan does not need it.
  Index expectation_columns = plan.guarantee == Guarantee::NoSilentLoss ||
                                      plan.guarantee == Guarantee::AtLeastOnce || plan.reconciles
                                  ? plan.expectations.size()
                                  : 0;
  Index unread_columns = plan.reconciles ? plan.expectations.size() : 0;
  Index reported_columns = plan.guarantee == Guarantee::AtLeastOnce ? 1 : 0;
  Index processed_columns =
      plan.guarantee == Guarantee::NoDuplicates || plan.guarantee == Guarantee::InOrder
          ? plan.queues.size()
          : 0;

  // A row for each message.
  Table<ExpectedDelivery> expectations;
  Table<Small> unread;     // Per expectation: copies that wait in an owed queue that nobody reads.
  Table<Small> reported;   // Its producer has given up on it while it was due.
  Table<Small> processed;  // Per queue.
  // Per queue and producer: 1 + the latest of its messages that was processed there.
  Table<Small> latest;

  // For the step at hand.
  std::vector<Breach> breaches;
  Coverage coverage;
  std::vector<char> is_met;  // Scratch space, per expectation.
};

inline ExpectedDelivery& expectation_of(Observed& sys, Index message, Index index) {
  return sys.expectations[message * sys.expectation_columns + index];
}

inline void expect(Observed& sys, Index message, const ExpectedDeliveries& expected) {
  if (sys.expectation_columns == 0) return;
  const bool reconciles = sys.plan.reconciles && sys.producer_of(message).plan->reconcile;
  for (const Index index : reconciles ? expected.all : expected.tracked) {
    expectation_of(sys, message, index).open = 1;
  }
  if (sys.plan.guarantee != Guarantee::AtLeastOnce) return;
  for (const Index index : expected.all) {
    const ExpectedDeliveryPlan& plan = sys.plan.expectations[index];
    expectation_of(sys, message, index).due = plan.watched && plan.needs_processing;
  }
}

inline void close(ExpectedDelivery& expectation) { expectation = {.due = expectation.due}; }

inline void close(Observed& sys, Index message, std::span<const Index> indexes) {
  if (sys.expectation_columns == 0) return;
  for (const Index index : indexes) close(expectation_of(sys, message, index));
}

// Nothing more is expected of these, under any guarantee.
inline void waive(Observed& sys, Index message, const ExpectedDeliveries& expected) {
  if (sys.expectation_columns == 0) return;
  for (const Index index : expected.all) expectation_of(sys, message, index) = {};
}

// At-least-once asks nothing of a poison or wrongly keyed message.
inline void exempt(Observed& sys, Index message) {
  for (Index index = 0; index < sys.expectation_columns; ++index)
    expectation_of(sys, message, index).due = 0;
  if (sys.reported_columns > 0) sys.reported[message] = 0;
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

inline void blame_publish(Observed& sys, Index message, const ExpectedDeliveries& expected,
                          Cause cause, Index place) {
  for (const Index index : expected.tracked)
    blame_publish(expectation_of(sys, message, index), cause, place);
}

// Notes why a copy goes. If it turns out to have been the last, this is the finding.
inline void blame(Observed& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                  Index place) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (expectation.open) set_blame(expectation, cause, place);
  }
}

inline void hold(Observed& sys, Index message, const ExpectedDeliveries& expected,
                 bool in_flight = false) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (!expectation.open) continue;
    count_up(expectation.holders, sys.plan.expectations[index].place);
    if (!in_flight) set_blame(expectation, Cause::None, 0);
  }
}

inline void hold(Observed& sys, Copy copy) { hold(sys, copy.message, sys.kind_of(copy).expected); }

inline void lose(Observed& sys, Index message, Index index, Cause cause, Index place) {
  if (sys.producer_of(message).plan->reconcile) return;  // Its records still hold the message.
  close(expectation_of(sys, message, index));
  sys.breaches.push_back({cause, place, message});
  const ExpectedDeliveryPlan& owed = sys.plan.expectations[index];
  ACKCHECK_RECORD(sys, Lost, .actor = at_place(place),
                  .other = owed.queue == kNone ? Party{} : at_place(owed.place), .message = message,
                  .cause = cause);
}

// A holder lets go in good faith: a loss is put down to what was blamed last, or else to `cause`.
inline void release(Observed& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                    Index place) {
  for (const Index index : expected.tracked) {
    ExpectedDelivery& expectation = expectation_of(sys, message, index);
    if (!expectation.open || --expectation.holders > 0) continue;
    const bool blamed = expectation.blamed_cause != 0;
    lose(sys, message, index, blamed ? static_cast<Cause>(expectation.blamed_cause) : cause,
         blamed ? expectation.blamed_place : place);
  }
}

inline void release(Observed& sys, Copy copy, Cause cause, Index place) {
  release(sys, copy.message, sys.kind_of(copy).expected, cause, place);
}

// What was published has been taken, or its return has: a loss now is that it went nowhere.
inline void release(Observed& sys, Index message, const Route& route) {
  release(sys, message, route.expected, Cause::Unroutable, route.place);
}

// A copy is lost, or a holder that knows of a failure lets go all the same.
inline void destroy(Observed& sys, Index message, const ExpectedDeliveries& expected, Cause cause,
                    Index place) {
  blame(sys, message, expected, cause, place);
  release(sys, message, expected, cause, place);
}

inline void destroy(Observed& sys, Copy copy, Cause cause, Index place) {
  destroy(sys, copy.message, sys.kind_of(copy).expected, cause, place);
}

// Reconciliation does not miss a copy that waits in an owed queue that nobody reads.
inline void count_unread(Observed& sys, Copy copy, int change) {
  if (sys.unread_columns == 0 || !sys.kind_of(copy).unread) return;
  for (const Index index : sys.kind_of(copy).expected.all) {
    sys.unread[copy.message * sys.unread_columns + index] += change;
  }
}

inline bool is_neither_met_nor_waiting(Observed& sys, Index message) {
  return any_below(sys.unread_columns, [&](Index index) {
    return expectation_of(sys, message, index).open &&
           sys.unread[message * sys.unread_columns + index] == 0;
  });
}

}  // namespace ackcheck::ACKCHECK_HOST
