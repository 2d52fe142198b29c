// One copy. Take a run that loses a message, and the copy whose loss is to blame. If copies cannot
// harm each other (reductions/independence.cpp), the run can do without all but that copy and those
// that it was made from, with no more faults. So where a copy has been handed on, a search need not
// also follow the one that stays behind: another run keeps that one and never makes the hand-over.
#pragma once

#include "enabled.hpp"

namespace ackcheck::ACKCHECK_RULES {

// An ack frees a slot, which changes nothing unless the queue has to deliver at once.
inline bool may_take_ack(const System& sys, const Instance& instance) {
  const Queue& queue = sys.queues[instance.plan->queue];
  return !instance.settlements.empty() && is_available(sys, queue) && !queue.plan->zero_ttl &&
         queue.plan->max_length > 0 &&
         instance.settlements[0].step == static_cast<Small>(StepKind::Ack);
}

// The order of such acks decides who is blamed. And a handler that starts with one must be left to
// wait, for the run in which its delivery never arrives.
inline bool would_ack_too_soon(System& sys, const Handler& handler) {
  const auto is_undone = [&](Index expectation) {
    return is_left_undone(sys, handler, expectation);
  };
  return handler.instruction().is(StepKind::Ack) &&
         std::ranges::any_of(sys.copy_kind(handler.job().copy_kind).expected.tracked, is_undone);
}

inline bool may_send_ack(System& sys, Instance& instance) {
  if (instance.jobs.empty() || instance.plan->concurrency > 1) return false;
  const Handler handler = {instance, false, 0};
  return handler.instruction().is(StepKind::Ack) && !would_ack_too_soon(sys, handler);
}

// Whether the publisher's oldest answer is a confirm that settles just that one publish.
inline bool has_plain_confirm_due(const System& sys, const Publisher& publisher) {
  if (publisher.first_in_flight() == 0) return false;
  const Publication& oldest = publisher.publications[0];
  if (oldest.status != PublishStatus::Accepted || !can_answer(sys, oldest)) return false;
  if (publisher.instance == kNone) return !sends_in_batches(sys.producers[publisher.index]);
  return sys.instances[publisher.instance].plan->concurrency == 1 &&
         publisher.publications.size() == 1;
}

inline bool has_unwritten_copy(const System& sys, const Publication& publication) {
  return std::ranges::any_of(
      sys.route(publication.route).targets, [&](const Route::Target& target) {
        const Queue& queue = sys.queues[target.queue];
        const auto is_unwritten = [&](const Entry& entry) {
          return entry.message == publication.message && !entry.written;
        };
        return queue.plan->bystander || sys.route(publication.route).hands_over ||
               find_entry(queue, is_unwritten) != kNone;
      });
}

// A confirm also makes a copy safe from a crash, so it waits while it could make that difference.
inline bool may_confirm(const System& sys, const Publisher& publisher, bool faults_remain) {
  return has_plain_confirm_due(sys, publisher) &&
         (!faults_remain || !has_unwritten_copy(sys, publisher.publications[0]));
}

// Whatever a dead connection could still do to one copy, a later drop does as well. But a step that
// is taken at once goes only one way, and a dead letter can go several.
inline bool may_notice_dead(const System& sys, const Queue& queue) {
  if (queue.dead.empty() || queue.plan->counts_subscribers() || !is_available(sys, queue))
    return false;
  const auto is_used_up = [&](const Entry& entry) {
    return entry.status == Status::UnackedByDead && entry.count >= queue.plan->delivery_limit;
  };
  return !queue.plan->has_dead_letter_exchange || find_entry(queue, is_used_up) == kNone;
}

inline std::optional<Action> action_that_ends_a_copy(System& sys, bool faults_remain) {
  for (Instance& instance : sys.instances) {
    if (may_take_ack(sys, instance)) return Action{ActionKind::Settle, instance.index};
    if (may_send_ack(sys, instance)) return Action{ActionKind::Handle, instance.index};
  }
  for (const Publisher& publisher : sys.publishers) {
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
inline bool has_needless_stale_job(const System& sys) {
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
  const auto is_twin = [&](const Entry& older) {
    return older.message == entry.message && older.copy_kind == entry.copy_kind;
  };
  const auto covers = [&](const Entry& other) {
    const auto& kept = sys.copy_kind(other.copy_kind).expected.tracked;
    return other.message == entry.message && other.written &&
           std::ranges::all_of(sys.copy_kind(entry.copy_kind).expected.tracked,
                               [&](Index expectation) {
                                 return !expectation_of(sys, entry.message, expectation).open ||
                                        std::ranges::binary_search(kept, expectation);
                               });
  };
  const auto is_further_on = [&](const Queue& other) {
    const auto is_ahead = [&](const Entry& each) {
      return sys.copy_kind(each.copy_kind).expected.tracked.size() <
                 sys.copy_kind(entry.copy_kind).expected.tracked.size() &&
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
      const bool unheld = entry.status == Status::Ready || entry.status == Status::DeadLetter;
      if (unheld && is_surplus(sys, queue, at) &&
          shed(sys, entry.message, sys.copy_kind(entry.copy_kind).expected)) {
        take_out(sys, queue, at, Cause::None);
      }
    }
  }
  for (Publisher& publisher : sys.publishers) {
    for (Index at = publisher.publications.size(); at-- > publisher.first_in_flight();) {
      const Publication frame = publisher.publications[at];
      const auto is_twin = [&](Index other) {
        const Publication& twin = publisher.publications[other];
        return other != at && twin.message == frame.message && twin.route == frame.route;
      };
      if (!frame.awaited && any_below(publisher.publications.size(), is_twin) &&
          shed(sys, frame.message, sys.route(frame.route).expected)) {
        --publisher.state->in_flight;
        erase_publication(publisher, at);
      }
    }
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
