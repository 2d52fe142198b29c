// One copy. Take a run that loses a message, and the copy whose loss is to blame. If copies cannot
// harm each other (reductions/independence.cpp), the run can do without all but that copy and those
// that it was made from, with no more faults. So where a copy has been handed on, a search need not
// also follow the one that stays behind: another run keeps that one and never makes the hand-over.
#pragma once

#include "model/world/enabled.hpp"

namespace ackcheck::ACKCHECK_HOST {

// An ack frees a slot, which changes nothing unless the queue has to deliver at once.
inline bool may_take_ack(const System& sys, const Instance& instance) {
  const Queue& queue = sys.queues[instance.plan->queue];
  const List<Settlement>& sent = sys.channels[instance.channel].settlements;
  return !sent.empty() && is_available(sys, queue) && !queue.settings->zero_ttl &&
         queue.settings->max_length > 0 && sent[0].disposition == Disposition::Ack &&
         !sent[0].multiple;
}

// The order of such acks decides who is blamed. And a handler that starts with one must be left to
// wait, for the run in which its delivery never arrives.
inline bool would_ack_too_soon(System& sys, const Handler& handler) {
  const auto is_undone = [&](Index expectation) {
    return is_left_undone(sys, handler, expectation);
  };
  return handler.instruction().is(StepKind::Ack) &&
         std::ranges::any_of(sys.kind_of(handler.delivery().copy).expected.tracked, is_undone);
}

inline bool may_send_ack(System& sys, Instance& instance) {
  if (instance.deliveries.empty() || instance.plan->concurrency > 1) return false;
  const Handler handler = {instance, false, 0};
  return handler.instruction().is(StepKind::Ack) && !would_ack_too_soon(sys, handler);
}

// Whether the publisher's oldest answer is a confirm that settles just that one publish.
inline bool has_plain_confirm_due(System& sys, const Channel& publisher) {
  if (publisher.first_in_flight() == 0) return false;
  const PendingPublish& oldest = publisher.publishes[0];
  if (oldest.status != PublishStatus::Accepted || !can_answer(sys, oldest)) return false;
  if (publisher.index < sys.producer_count)
    return !sends_in_batches(sys.producers[publisher.index]);
  return owner_of(sys, publisher).plan->concurrency == 1 && publisher.publishes.size() == 1;
}

inline bool has_unwritten_copy(const System& sys, const PendingPublish& publish) {
  return std::ranges::any_of(sys.route(publish.route).targets, [&](const Route::Target& target) {
    const Queue& queue = sys.queues[target.queue];
    const auto is_unwritten = [&](const Entry& entry) {
      return entry.copy.message == publish.message && !entry.written;
    };
    return plan_of(queue).bystander || sys.route(publish.route).hands_over ||
           find_entry(queue, is_unwritten) != kNone;
  });
}

// A confirm also makes a copy safe from a crash, so it waits while it could make that difference.
inline bool may_confirm(System& sys, const Channel& publisher, bool faults_remain) {
  return has_plain_confirm_due(sys, publisher) &&
         (!faults_remain || !has_unwritten_copy(sys, publisher.publishes[0]));
}

// Whatever a dead connection could still do to one copy, a later drop does as well. But a step that
// is taken at once goes only one way, and a dead letter can go several.
inline bool may_notice_dead(const System& sys, const Queue& queue) {
  if (queue.dead.empty() || plan_of(queue).counts_subscribers() || !is_available(sys, queue))
    return false;
  const auto is_used_up = [&](const Entry& entry) {
    return entry.status == Status::UnackedByDead &&
           entry.delivery_count >= plan_of(queue).delivery_limit;
  };
  return !plan_of(queue).has_dead_letter_exchange || find_entry(queue, is_used_up) == kNone;
}

inline std::optional<Action> action_that_ends_a_copy(System& sys, bool faults_remain) {
  for (Instance& instance : sys.instances) {
    if (may_take_ack(sys, instance)) return Action{ActionKind::Settle, instance.index};
    if (may_send_ack(sys, instance)) return Action{ActionKind::Handle, instance.index};
  }
  for (const Channel& publisher : sys.publishers()) {
    if (may_confirm(sys, publisher, faults_remain)) {
      return Action{ActionKind::Answer, publisher.index};
    }
  }
  for (const Queue& queue : sys.queues) {
    if (may_notice_dead(sys, queue)) return Action{ActionKind::NoticeDead, queue.index};
  }
  return std::nullopt;
}

// The close that kept a delivery could as well have lost it. Only what its handler publishes can
// change who is blamed.
inline bool has_needless_stale_delivery(const System& sys) {
  return std::ranges::any_of(sys.instances, [](const Instance& each) {
    return each.plan->concurrency == 1 && !each.plan->publishes && !each.stale.empty() &&
           !each.stale[each.stale.size() - 1].started();
  });
}

// Lets a copy go without a trace, if others keep all its expectations.
inline bool shed(System& sys, Index message, const ExpectedDeliveries& expected) {
  const auto needs_it = [&](Index expectation) {
    return expectation_of(sys, message, expectation).holders == 1;
  };
  if (std::ranges::any_of(expected.tracked, needs_it)) return false;
  release(sys, message, expected, Cause::None, 0);
  return true;
}

// Whether an older twin, or a written copy further on, keeps all that this entry does.
inline bool is_surplus(System& sys, const Queue& queue, Index position) {
  const Entry& entry = queue.entries[position];
  const auto is_twin = [&](const Entry& older) { return older.copy == entry.copy; };
  const auto covers = [&](const Entry& other) {
    const auto& kept = sys.kind_of(other.copy).expected.tracked;
    return other.copy.message == entry.copy.message && other.written &&
           std::ranges::all_of(sys.kind_of(entry.copy).expected.tracked, [&](Index expectation) {
             return !expectation_of(sys, entry.copy.message, expectation).open ||
                    std::ranges::binary_search(kept, expectation);
           });
  };
  const auto is_further_on = [&](const Queue& other) {
    const auto is_ahead = [&](const Entry& each) {
      return sys.kind_of(each.copy).expected.tracked.size() <
                 sys.kind_of(entry.copy).expected.tracked.size() &&
             covers(each);
    };
    return find_entry(other, is_ahead) != kNone;
  };
  return find_entry(queue, is_twin) < position || std::ranges::any_of(sys.queues, is_further_on);
}

// Surplus copies. With fewer copies a loss is only easier, so a "holds" carries over. A trace that
// needs this does not replay, and is searched for again without it.
inline void shed_surplus_copies(System& sys) {
  for (Queue& queue : sys.queues) {
    for (Index at = queue.entries.size(); at-- > 0;) {
      const Entry entry = queue.entries[at];
      const bool unheld = entry.status == Status::Ready || entry.is_held();
      if (unheld && is_surplus(sys, queue, at) &&
          shed(sys, entry.copy.message, sys.kind_of(entry.copy).expected)) {
        take_out(sys, queue, at, Removal::None);
      }
    }
  }
  for (Channel& publisher : sys.publishers()) {
    for (Index at = publisher.publishes.size(); at-- > publisher.first_in_flight();) {
      const PendingPublish frame = publisher.publishes[at];
      const auto is_twin = [&](Index other) {
        const PendingPublish& twin = publisher.publishes[other];
        return other != at && twin.message == frame.message && twin.route == frame.route;
      };
      if (!frame.awaited && any_below(publisher.publishes.size(), is_twin) &&
          shed(sys, frame.message, sys.route(frame.route).expected)) {
        --publisher.state->in_flight;
        publisher.publishes.erase(at);
      }
    }
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
