// The ledger: what is owed for each message, who keeps it, and what has been processed.
//
// Whoever takes a copy over calls keep() before the giver calls release(), so a debt whose count of
// keepers falls to zero is lost at that very moment.
//
// The finding is then what was blamed last. A step blames only what would have lost the message had
// there been no other copy. So a failure that its sender hears of is not blamed, since the sender
// still has the message, and every finding is the fate of one copy.
#pragma once

#include <utility>

#include "telling.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline Debt& debt_of(System& sys, Index message, Index debt) {
  return sys.debts[message * sys.debt_columns + debt];
}

inline Producer& producer_of(System& sys, Index message) {
  return sys.producers[message % sys.producer_count];
}

inline void open_debts(System& sys, Index message, const Standing& standing) {
  if (sys.debt_columns == 0) return;
  const bool reconciles = sys.plan.reconciles && producer_of(sys, message).plan->reconcile;
  for (const Index index : reconciles ? standing.debts : standing.kept) {
    debt_of(sys, message, index).open = 1;
  }
  if (sys.plan.guarantee != Guarantee::AtLeastOnce) return;
  for (const Index index : standing.debts) {
    const DebtPlan& plan = sys.plan.debts[index];
    debt_of(sys, message, index).due = plan.watched && plan.needs_processing;
  }
}

inline void close_debt(Debt& debt) { debt = {.due = debt.due}; }

inline void close_debts(System& sys, Index message, std::span<const Index> debts) {
  if (sys.debt_columns == 0) return;
  for (const Index index : debts) close_debt(debt_of(sys, message, index));
}

// Nothing more is expected for these debts, under any guarantee.
inline void waive(System& sys, Index message, const Standing& standing) {
  if (sys.debt_columns == 0) return;
  for (const Index index : standing.debts) debt_of(sys, message, index) = {};
}

// In a stage, the debts that go with a publish are now those of the stages after it.
inline void hand_over(System& sys, Index message, const Route& route) {
  if (!route.hands_over) return;
  for (const Route::Target& target : route.targets) {
    waive(sys, message, sys.form(target.form).standing);
  }
}

// At-least-once asks nothing of a poison or wrongly keyed message.
inline void exempt(System& sys, Index message) {
  for (Index index = 0; index < sys.debt_columns; ++index) debt_of(sys, message, index).due = 0;
  sys.messages[message].reported = 0;
}

inline void set_blame(Debt& debt, Cause cause, Index place) {
  debt.blamed_cause = static_cast<Small>(cause);
  debt.blamed_place = small(place);
}

inline bool is_lost_by_queue(Cause cause) {
  return cause >= Cause::TransientMessage && cause <= Cause::DeadLetterCycle;
}

// Notes how a publish fails. If a queue has lost the message and a client fails to make up for
// that, the queue keeps the blame.
inline void blame_publish(Debt& debt, Cause cause, Index place) {
  if (debt.open && !is_lost_by_queue(static_cast<Cause>(debt.blamed_cause))) {
    set_blame(debt, cause, place);
  }
}

inline void blame_publish(System& sys, Index message, const Standing& standing, Cause cause,
                          Index place) {
  for (const Index index : standing.kept) blame_publish(debt_of(sys, message, index), cause, place);
}

// Notes why a copy goes. If it turns out to have been the last, this is the finding.
inline void blame(System& sys, Index message, const Standing& standing, Cause cause, Index place) {
  for (const Index index : standing.kept) {
    Debt& debt = debt_of(sys, message, index);
    if (debt.open) set_blame(debt, cause, place);
  }
}

inline void keep(System& sys, Index message, const Standing& standing, bool in_flight = false) {
  for (const Index index : standing.kept) {
    Debt& debt = debt_of(sys, message, index);
    if (!debt.open) continue;
    count_up(debt.keepers, sys.plan.debts[index].place);
    if (!in_flight) set_blame(debt, Cause::None, 0);
  }
}

inline void lose(System& sys, Index message, Index index, Cause cause, Index place) {
  if (producer_of(sys, message).plan->reconcile) return;  // Its records still keep the debt.
  close_debt(debt_of(sys, message, index));
  sys.breaches.push_back({cause, place, message});
  const DebtPlan& owed = sys.plan.debts[index];
  ACKCHECK_TELL(sys, Lost, .actor = at_place(place),
                .other = owed.queue == kNone ? Party{} : at_place(owed.place), .message = message,
                .cause = cause);
}

// A keeper lets go in good faith: a loss is put down to what was blamed last, or else to `cause`.
inline void release(System& sys, Index message, const Standing& standing, Cause cause,
                    Index place) {
  for (const Index index : standing.kept) {
    Debt& debt = debt_of(sys, message, index);
    if (!debt.open || --debt.keepers > 0) continue;
    const bool blamed = debt.blamed_cause != 0;
    lose(sys, message, index, blamed ? static_cast<Cause>(debt.blamed_cause) : cause,
         blamed ? debt.blamed_place : place);
  }
}

// A copy is lost, or a keeper that knows of a failure lets go all the same.
inline void destroy(System& sys, Index message, const Standing& standing, Cause cause,
                    Index place) {
  blame(sys, message, standing, cause, place);
  release(sys, message, standing, cause, place);
}

// Reconciliation does not miss a copy that waits in an owed queue that nobody processes.
inline void count_shelved(System& sys, Index message, const Form& form, int change) {
  if (sys.shelved_columns == 0 || !form.shelved) return;
  for (const Index index : form.standing.debts) {
    sys.shelved[message * sys.shelved_columns + index] += change;
  }
}

// Whether the two ends' records would differ over this message.
inline bool is_missing(System& sys, Index message) {
  for (Index index = 0; index < sys.shelved_columns; ++index) {
    const bool shelved = sys.shelved[message * sys.shelved_columns + index] > 0;
    if (debt_of(sys, message, index).open && !shelved) return true;
  }
  return false;
}

// Returns whether the message had been processed from this queue before, if that is tracked.
inline bool record_processing(System& sys, Index message, const Form& form, bool repeated) {
  const QueuePlan& queue = sys.plan.queues[form.queue];
  note_ending(sys, Ending::Processed);
  close_debts(sys, message, form.pays);
  if (sys.debt_columns > 0 && queue.debt != kNone) {
    Debt& debt = debt_of(sys, message, queue.debt);
    sys.coverage.has_processed |= debt.due != 0;
    debt.due = 0;
  }
  if (sys.processed_columns == 0 || !queue.watched) return false;

  sys.coverage.has_processed = true;
  const bool before = std::exchange(sys.processed[message * sys.processed_columns + form.queue], 1);
  if (sys.plan.guarantee == Guarantee::NoDuplicates) {
    const Cause cause = repeated ? Cause::Redelivered : Cause::SecondCopy;
    if (before) sys.breaches.push_back({cause, queue.place, message});
  } else if (!before) {
    Small& latest = sys.latest[form.queue * sys.producer_count + message % sys.producer_count];
    if (message < latest) sys.breaches.push_back({Cause::Overtaken, queue.place, message});
    latest = std::max(latest, small(message + 1));
  }
  return before;
}

}  // namespace ackcheck::ACKCHECK_RULES
