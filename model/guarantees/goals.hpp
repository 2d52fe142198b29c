// "Once faults stop": the states that each guarantee wants to be reachable, and what is wrong with
// a state from which none is.
#pragma once

#include "../clients/handler.hpp"
#include "../clients/producer.hpp"
#include "ledger.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Enough messages to show each kind of trouble, without a long run's diagnosis growing with it.
inline constexpr Index kMostDiagnosed = 64;

// Calls visit(message, expectation index) for the expectations of the messages sent so far, until
// it returns true.
bool any_expectation(Observed& sys, auto visit) {
  return std::ranges::any_of(sys.producers, [&](const Producer& producer) {
    return any_sent(sys, producer, [&](Index message) {
      return any_below(sys.expectation_columns, [&](Index index) { return visit(message, index); });
    });
  });
}

inline bool is_held_only_by_records(Observed& sys, Index message, Index index) {
  const ExpectedDelivery& expectation = expectation_of(sys, message, index);
  return expectation.open && expectation.holders == 0 && sys.plan.expectations[index].watched;
}

inline bool has_unsent_due(const Observed& sys, const Producer& producer) {
  if (producer.state->sent == sys.plan.messages) return false;
  return std::ranges::any_of(producer.plan->routes, [&](Index route) {
    return std::ranges::any_of(sys.route(route).expected.all, [&](Index expectation) {
      return sys.plan.expectations[expectation].watched &&
             sys.plan.expectations[expectation].needs_processing;
    });
  });
}

inline bool has_backlog(const Queue& queue) {
  return !queue.subscriptions.empty() && queue.entries.size() > queue.state->removed;
}

// is_at_rest() and is_finished() tell whether nothing more can happen, but for reconciliation or at
// all.
bool at_goal(Observed& sys, auto is_at_rest, auto is_finished) {
  switch (sys.plan.guarantee) {
    case Guarantee::NoSilentLoss:
      if (!sys.plan.reconciles || !any_expectation(sys, [&](Index message, Index index) {
            return is_held_only_by_records(sys, message, index);
          })) {
        return true;
      }
      return is_at_rest();  // Then the records are compared.
    case Guarantee::AtLeastOnce:
      return std::ranges::none_of(
                 sys.producers, [&](const Producer& each) { return has_unsent_due(sys, each); }) &&
             !any_expectation(sys, [&](Index message, Index index) {
               return expectation_of(sys, message, index).due != 0;
             });
    case Guarantee::Progress:
      if (std::ranges::any_of(sys.queues, has_backlog)) return false;
      return is_finished();
    default:
      return true;
  }
}

inline bool keeps_sending(std::span<const Action> loop, const Producer& producer) {
  return std::ranges::count(loop, Action{ActionKind::Send, producer.index}) > 0;
}

inline Cause why_unprocessed(Observed& sys, Index message, Index expectation,
                             std::span<const Action> loop) {
  if (sys.plan.expectations[expectation].queue == kNone) return Cause::NoQueue;
  const auto stands_for_it = [&](Index other, const ExpectedDeliveries& expected) {
    return other == message && std::ranges::binary_search(expected.all, expectation);
  };
  bool parked = false;
  bool under_way = keeps_sending(loop, sys.producer_of(message));
  for (const Queue& queue : sys.queues) {
    for (const Entry& entry : queue.entries) {
      if (entry.status == Status::Removed) continue;
      if (!stands_for_it(entry.copy.message, sys.kind_of(entry.copy).expected)) continue;
      (plan_of(queue).parks() ? parked : under_way) = true;
    }
    under_way |= std::ranges::any_of(queue.leaving, [&](const DeadLetter& letter) {
      return stands_for_it(letter.copy.message, sys.kind_of(letter.copy).expected);
    });
  }
  for (Instance& instance : sys.instances) {
    under_way |= any_below(instance.stale.size() + instance.deliveries.size(), [&](Index at) {
      const Delivery& delivery = handler_at(instance, at).delivery();
      return stands_for_it(delivery.copy.message, sys.kind_of(delivery.copy).expected);
    });
  }
  for (const Channel& publisher : sys.publishers()) {
    under_way |= std::ranges::any_of(publisher.publishes, [&](const PendingPublish& sent) {
      return stands_for_it(sent.message, sys.route(sent.route).expected);
    });
  }
  under_way |= std::ranges::any_of(sys.producer_of(message).unsettled, [&](const Unsettled& sent) {
    return sent.message == message && stands_for_it(message, route_of(sys, message).expected);
  });
  if (under_way) return Cause::Starved;
  if (parked) return Cause::Parked;
  return sys.reported[message] != 0 ? Cause::OnlyReported : Cause::Gone;
}

inline void diagnose_unprocessed(Observed& sys, std::span<const Action> loop,
                                 std::vector<Breach>& found) {
  any_expectation(sys, [&](Index message, Index index) {
    if (expectation_of(sys, message, index).due) {
      found.push_back({why_unprocessed(sys, message, index, loop),
                       sys.plan.expectations[index].place, message});
    }
    return found.size() >= kMostDiagnosed * sys.expectation_columns;
  });
  for (const Producer& producer : sys.producers) {
    if (has_unsent_due(sys, producer)) found.push_back({Cause::NeverSent, producer.index});
  }
}

inline void diagnose_queue(const Observed& sys, const Queue& queue, std::span<const Action> loop,
                           std::vector<Breach>& found) {
  const bool keeps_delivering = std::ranges::any_of(loop, [&](Action action) {
    return row_of(action.kind).subject == Subject::Instance && action.kind != ActionKind::Connect &&
           sys.instances[action.subject].plan->queue == queue.index;
  });
  if (keeps_delivering) return found.push_back({Cause::EndlessRedelivery, plan_of(queue).place});
  if (!has_backlog(queue)) return;
  const auto is_unacked = [](const Entry& entry) { return entry.status == Status::Unacked; };
  const auto is_waiting = [](const Entry& entry) { return entry.status != Status::Removed; };
  if (const Index unacked = find_entry(queue, is_unacked); unacked != kNone) {
    const Entry& entry = queue.entries[unacked];
    found.push_back(
        {Cause::LeftUnacked, sys.instances[entry.subscription].plan->place, entry.copy.message});
  } else {
    const Entry& entry = queue.entries[find_entry(queue, is_waiting)];
    found.push_back({Cause::LeftWaiting, plan_of(queue).place, entry.copy.message});
  }
}

inline bool has_watched_expectation(const Plan& plan, const ExpectedDeliveries& expected) {
  return std::ranges::any_of(
      expected.all, [&](Index expectation) { return plan.expectations[expectation].watched; });
}

// A queue's guarantee follows what is owed to it, through other queues and back to the producer.
inline bool must_come_to_rest(const Plan& plan, const Queue& queue) {
  return plan_of(queue).watched ||
         std::ranges::any_of(plan.copy_kinds, [&](const CopyKind& copy_kind) {
           return copy_kind.queue == queue.index &&
                  has_watched_expectation(plan, copy_kind.expected);
         });
}

inline bool must_come_to_rest(const Plan& plan, const Producer& producer) {
  return plan.watches_producers || std::ranges::any_of(producer.plan->routes, [&](Index route) {
           return has_watched_expectation(plan, plan.routes[route].expected);
         });
}

inline std::vector<Breach> diagnose(Observed& sys, std::span<const Action> loop) {
  std::vector<Breach> found;
  if (sys.plan.guarantee == Guarantee::AtLeastOnce) diagnose_unprocessed(sys, loop, found);
  if (sys.plan.guarantee == Guarantee::NoSilentLoss) {
    any_expectation(sys, [&](Index message, Index index) {
      if (is_held_only_by_records(sys, message, index)) {
        found.push_back({Cause::NeverReconciled, sys.producer_of(message).index, message});
      }
      return found.size() >= kMostDiagnosed;
    });
  }
  if (sys.plan.guarantee != Guarantee::Progress) return found;
  for (const Queue& queue : sys.queues) {
    if (must_come_to_rest(sys.plan, queue)) diagnose_queue(sys, queue, loop, found);
  }
  for (const Producer& producer : sys.producers) {
    if (keeps_sending(loop, producer) && must_come_to_rest(sys.plan, producer)) {
      found.push_back({Cause::EndlessResend, producer.index});
    }
  }
  return found;
}

}  // namespace ackcheck::ACKCHECK_HOST
