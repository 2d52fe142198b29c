// What each type of queue has left when a node that holds it goes down.
#pragma once

#include "publishing.hpp"

namespace ackcheck::ACKCHECK_RULES {

struct Outage {
  Index node = 0;
  Fault fault = Fault::BrokerCrash;
  bool graceful = false;
};

// Whether a thing that is known not to be on some nodes was on this one.
inline bool was_on(const System& sys, Nodes& not_on, Index node, Question question, Index about) {
  const Nodes others = sys.all_nodes() & ~node_bit(node);
  const bool here =
      (not_on & node_bit(node)) == 0 && (not_on == others || sys.either(question, about));
  not_on = here ? others : small(not_on | node_bit(node));
  return here;
}

// C7: a classic queue that goes down nacks what it has not confirmed.
inline void nack_unconfirmed(System& sys, const Queue& queue) {
  for (Publisher& publisher : sys.publishers) {
    for (Publication& publication : publisher.publications) {
      if (went_to(sys, publication, queue)) publication.status = PublishStatus::Refused;
    }
  }
}

// Whether a channel on another node waits for this entry's confirm, and so would send it again
// (C1).
inline bool is_awaited(const System& sys, const Queue& queue, const Entry& entry) {
  for (const Publisher& publisher : sys.publishers) {
    for (const Publication& publication : publisher.publications) {
      if (publication.message == entry.message && went_to(sys, publication, queue)) return true;
    }
  }
  return false;
}

// An entry may be unacked here: the queue's consumers are cancelled only once it has recovered.
inline void lose_on_crash(System& sys, Queue& queue, Index position, Cause cause) {
  const Entry& entry = queue.entries[position];
  if (entry.status == Status::Unacked) --sys.instances[entry.holder].state->unacked;
  if (entry.status == Status::UnackedByDead) --queue.dead[entry.holder].unacked;
  lose_entry(sys, queue, position, cause);
}

void lose_where(System& sys, Queue& queue, Cause cause, auto is_lost) {
  for (Index at = queue.entries.size(); at-- > 0;) {
    if (is_lost(queue.entries[at])) lose_on_crash(sys, queue, at, cause);
  }
}

// R10: a queue writes in order, so it loses the newest of what is at risk. Of an unfinished commit
// it may lose any part (T10).
inline void lose_unwritten(System& sys, Queue& queue, bool unsynced_too) {
  Index first = unsynced_too ? 0 : queue.entries.size();
  while (first > 0 && !queue.entries[first - 1].written) --first;
  const auto is_at_risk = [&](const Entry& entry) {
    return entry.status != Status::Removed && !is_awaited(sys, queue, entry);
  };
  const Index at_risk =
      std::count_if(queue.entries.begin() + first, queue.entries.end(), is_at_risk);
  Index lost = sys.choose(Question::MessagesLost, queue.index, at_risk + 1);
  bool newest_survivor = true;
  for (Index at = queue.entries.size(); at-- > first;) {
    const Entry entry = queue.entries[at];
    if (!is_at_risk(entry)) continue;
    if (lost > 0) {
      --lost;
    } else if (std::exchange(newest_survivor, false) || !entry.in_commit ||
               !sys.either(Question::CommitLost, queue.index)) {
      continue;
    }
    lose_on_crash(sys, queue, at, entry.written ? Cause::NotSynced : Cause::NotWritten);
  }
}

// R7, R8. What is left after that is on the disk.
inline void bring_back_removed(System& sys, Queue& queue, bool graceful) {
  for (Index position = 0; queue.state->removed > 0;) {
    position = find_entry(
        queue, [](const Entry& entry) { return entry.status == Status::Removed; }, position);
    --queue.state->removed;
    if (graceful || !sys.either(Question::ComesBack, queue.index)) {
      erase_entry(queue, position);
      continue;
    }
    Entry& entry = queue.entries[position];
    keep(sys, entry.message, sys.copy_kind(entry.copy_kind).expected);
    count_unread(sys, entry.message, sys.copy_kind(entry.copy_kind), +1);
    ACKCHECK_TELL(sys, CameBack, .actor = at(queue), .message = entry.message);
    if (entry.tag != 0 && queue.plan->holds_dead_letters) {
      entry.status = Status::DeadLetter;
      ++queue.state->dead_letters;
    } else {
      entry.tag = 0;
      entry.redelivered = queue.plan->tracks_redelivered;
      note_failed(sys, queue, entry);
      make_ready(queue, position);
    }
  }
  if (!queue.entries.empty()) mark_written_through(queue, queue.entries.size() - 1);
}

inline void lose_queue(System& sys, Queue& queue, Cause cause) {
  lose_where(sys, queue, cause, [](const Entry&) { return true; });
  delete_queue(sys, queue, cause);
  queue.state->interrupted = 1;
}

// R20: a classic queue flags the messages below a mark, which moves on one message at a time. A
// graceful stop keeps the mark, so it may never get past a transient message that is lost unread.
inline void note_gap(System& sys, Queue& queue, bool graceful) {
  QueueState& state = *queue.state;
  Index ahead = 0;
  if (state.stops_flagging) {
    if (graceful && sys.either(Question::StopsFlagging, queue.index)) return;
    state.stops_flagging = 0;
  } else {
    if (!graceful || !queue.plan->tracks_redelivered) return;
    ahead = sys.choose_where(Question::StopsFlagging, queue.index, queue.entries.size() + 1,
                             [&](Index at) {
                               if (at == 0) return true;
                               const Entry& entry = queue.entries[at - 1];
                               return entry.status == Status::Ready && !entry.redelivered &&
                                      !sys.copy_kind(entry.copy_kind).persistent;
                             });
    state.stops_flagging = ahead > 0;
  }
  if (is_mirrored(queue)) return;
  for (Index at = 0; at < queue.entries.size(); ++at) queue.entries[at].count = at < ahead ? 1 : 0;
}

inline void recover_classic(System& sys, Queue& queue, const Outage& outage) {
  const QueuePlan& plan = *queue.plan;
  const Nodes not_on = queue.state->not_on;
  nack_unconfirmed(sys, queue);
  queue.state->interrupted = 1;
  if (outage.fault == Fault::NodeLoss) {
    lose_queue(sys, queue, Cause::DiskLost);
  } else if (!plan.durable) {
    lose_queue(sys, queue, plan.exclusive ? Cause::ExclusiveDeleted : Cause::TransientQueue);  // R3
  } else if (plan.auto_delete && outage.graceful && has_subscribers(sys, queue) &&
             (sys.plan.nodes == 1 || sys.either(Question::ClosesNext, 0))) {
    lose_queue(sys, queue, Cause::AutoDeleted);  // R12: unless a consumer is on another node.
  } else {
    note_gap(sys, queue, outage.graceful);
    lose_where(sys, queue, Cause::TransientMessage, [&](const Entry& entry) {
      return !sys.copy_kind(entry.copy_kind).persistent;
    });                                                                                  // R1
    if (!outage.graceful) lose_unwritten(sys, queue, outage.fault == Fault::PowerLoss);  // W1
    bring_back_removed(sys, queue, outage.graceful);
    if (!outage.graceful && plan.tracks_redelivered) {
      for (Entry& entry : queue.entries) entry.redelivered = 1;  // R6
    }
  }
  // C9: under Mnesia the other nodes forget a transient queue at once.
  const bool forgotten = !plan.durable && !row_of(sys.plan.version).keeps_transient_exchanges;
  if (forgotten || sys.plan.nodes == 1) return;
  queue.state->down = 1;
  queue.state->not_on = not_on;
  ACKCHECK_TELL(sys, QueueDown, .actor = at(queue));
}

// A quorum queue or a stream has a member on every node.
inline void recover_replicated(System& sys, Queue& queue, const Outage& outage) {
  if (sys.plan.nodes == 1 && outage.fault == Fault::NodeLoss) {
    return lose_queue(sys, queue, Cause::DiskLost);
  }
  if (sys.plan.nodes == 1) queue.state->interrupted = 1;  // C2: otherwise consumers carry on.
  // W3, W4: a stream confirms what a majority has written but not synced.
  const bool unsynced_too = queue.plan->type == QueueType::Stream &&
                            outage.fault != Fault::BrokerCrash &&
                            count_nodes(sys.cluster->wiped) >= sys.majority();
  if (!outage.graceful) lose_unwritten(sys, queue, unsynced_too);
  // D24: only the leader's memory knows which targets have a held dead letter already.
  any_held(queue, [&](Index at) {
    Small& reached = queue.entries[at].holder;
    if (reached != 0 && sys.either(Question::ComesBack, queue.index)) reached = 0;
    return false;
  });
  bring_back_removed(sys, queue, outage.graceful);
}

}  // namespace ackcheck::ACKCHECK_RULES
