// What each type of queue has left when a node that holds it goes down.
#pragma once

#include "confirms.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Whether a thing that is known not to be on some nodes was on this one.
inline bool was_on(const Broker& broker, Nodes& not_on, Index node, Question question,
                   Index about) {
  const Nodes others = broker.all_nodes() & ~node_bit(node);
  const bool here =
      (not_on & node_bit(node)) == 0 && (not_on == others || broker.either(question, about));
  not_on = here ? others : small(not_on | node_bit(node));
  return here;
}

// A classic queue that goes down nacks what it has not confirmed (C7).
inline void nack_unconfirmed(Broker& broker, const Queue& queue) {
  for (Channel& channel : broker.channels) {
    for (PendingPublish& publish : channel.publishes) {
      if (went_to(broker, publish, queue)) publish.status = PublishStatus::Refused;
    }
  }
}

// Whether a channel on another node waits for this entry's confirm, and so would send it again
// (C1).
inline bool is_awaited(const Broker& broker, const Queue& queue, const Entry& entry) {
  for (const Channel& channel : broker.channels) {
    for (const PendingPublish& publish : channel.publishes) {
      if (publish.message == entry.copy.message && went_to(broker, publish, queue)) return true;
    }
  }
  return false;
}

// An entry may be unacked here: the queue's consumers are cancelled only once it has recovered.
inline void lose_on_crash(Broker& broker, Queue& queue, Index position, Removal why) {
  const Entry& entry = queue.entries[position];
  if (entry.status == Status::Unacked) --broker.subscriptions[entry.subscription].state->unacked;
  if (entry.status == Status::UnackedByDead) --queue.dead[entry.dead_connection].unacked;
  take_out(broker, queue, position, why);
}

void lose_where(Broker& broker, Queue& queue, Removal why, auto is_lost) {
  for (Index at = queue.entries.size(); at-- > 0;) {
    if (is_lost(queue.entries[at])) lose_on_crash(broker, queue, at, why);
  }
}

// A queue writes in order, so it loses the newest of what is at risk (R10). Of an unfinished commit
// it may lose any part (T10).
inline void lose_unwritten(Broker& broker, Queue& queue, bool unsynced_too) {
  Index first = unsynced_too ? 0 : queue.entries.size();
  while (first > 0 && !queue.entries[first - 1].written) --first;
  const auto is_at_risk = [&](const Entry& entry) {
    return entry.status != Status::Removed && !is_awaited(broker, queue, entry);
  };
  const Index at_risk =
      std::count_if(queue.entries.begin() + first, queue.entries.end(), is_at_risk);
  Index lost = broker.choose(Question::MessagesLost, queue.index, at_risk + 1);
  bool newest_survivor = true;
  for (Index at = queue.entries.size(); at-- > first;) {
    const Entry entry = queue.entries[at];
    if (!is_at_risk(entry)) continue;
    if (lost > 0) {
      --lost;
    } else if (std::exchange(newest_survivor, false) || !entry.in_commit ||
               !broker.either(Question::CommitLost, queue.index)) {
      continue;
    }
    lose_on_crash(broker, queue, at, entry.written ? Removal::NotSynced : Removal::NotWritten);
  }
}

// A kill can undo a removal that was not yet written (R7, R8). What is left then is on the disk.
inline void bring_back_removed(Broker& broker, Queue& queue, Outage outage) {
  for (Index position = 0; queue.state->removed > 0;) {
    position = find_entry(
        queue, [](const Entry& entry) { return entry.status == Status::Removed; }, position);
    --queue.state->removed;
    if (outage == Outage::Stop || !broker.either(Question::ComesBack, queue.index)) {
      erase_entry(queue, position);
      continue;
    }
    Entry& entry = queue.entries[position];
    notify(broker, event::CameBack{queue, entry.copy});
    if (entry.reason != Removal::None && queue.settings->holds_dead_letters) {
      entry.status = Status::Held;
      ++queue.state->held;
    } else {
      entry.reason = Removal::None;
      entry.redelivered = queue.settings->tracks_redelivered;
      note_failed(broker, queue, entry);
      make_ready(queue, position);
    }
  }
  if (!queue.entries.empty()) mark_written_through(queue, queue.entries.size() - 1);
}

inline void lose_queue(Broker& broker, Queue& queue, Removal why) {
  lose_where(broker, queue, why, [](const Entry&) { return true; });
  delete_queue(broker, queue, why);
  queue.state->interrupted = 1;
}

// A classic queue flags the messages below a mark, which moves on one message at a time. A graceful
// stop keeps the mark, so it may never get past a transient message that is lost unread (R20).
inline void note_gap(Broker& broker, Queue& queue, bool graceful) {
  QueueState& state = *queue.state;
  Index ahead = 0;
  if (state.stops_flagging) {
    if (graceful && broker.either(Question::StopsFlagging, queue.index)) return;
    state.stops_flagging = 0;
  } else {
    if (!graceful || !queue.settings->tracks_redelivered) return;
    const auto can_be_gap = [&](Index at) {
      if (at == 0) return true;
      const Entry& entry = queue.entries[at - 1];
      return entry.status == Status::Ready && !entry.redelivered &&
             !is_persistent(broker, queue, entry.copy);
    };
    ahead = broker.choose_where(Question::StopsFlagging, queue.index, queue.entries.size() + 1,
                                can_be_gap);
    state.stops_flagging = ahead > 0;
  }
  if (is_mirrored(queue)) return;
  for (Index at = 0; at < queue.entries.size(); ++at)
    queue.entries[at].keeps_flag = at < ahead ? 1 : 0;
}

// Transient messages go (R1), and a kill flags all that stay as redelivered (R6). A confirm means
// written and not synced, so a power cut can take any message (W1).
inline void recover_messages(Broker& broker, Queue& queue, Outage outage) {
  note_gap(broker, queue, outage == Outage::Stop);
  lose_where(broker, queue, Removal::TransientMessage,
             [&](const Entry& entry) { return !is_persistent(broker, queue, entry.copy); });
  if (outage != Outage::Stop) lose_unwritten(broker, queue, outage == Outage::PowerLoss);
  bring_back_removed(broker, queue, outage);
  if (outage != Outage::Stop && queue.settings->tracks_redelivered) {
    for (Entry& entry : queue.entries) entry.redelivered = 1;
  }
}

inline void recover_classic(Broker& broker, Queue& queue, Outage outage) {
  const QueueSettings& settings = *queue.settings;
  const Nodes not_on = queue.state->not_on;
  nack_unconfirmed(broker, queue);
  queue.state->interrupted = 1;
  if (outage == Outage::DiskLoss) {
    lose_queue(broker, queue, Removal::DiskLost);
  } else if (!settings.durable) {
    // An exclusive queue is never durable (R3).
    lose_queue(broker, queue,
               settings.exclusive ? Removal::ExclusiveDeleted : Removal::TransientQueue);
  } else if (settings.auto_delete && outage == Outage::Stop && has_subscribers(broker, queue) &&
             (broker.settings.nodes == 1 || broker.either(Question::ClosesNext, 0))) {
    // A stop closes its consumers first, unless one is on another node (R12).
    lose_queue(broker, queue, Removal::AutoDeleted);
  } else {
    recover_messages(broker, queue, outage);
  }
  // Under Mnesia the other nodes forget a transient queue at once (C9).
  const bool forgotten = !settings.durable && !broker.version().keeps_transient_exchanges;
  if (forgotten || broker.settings.nodes == 1) return;
  queue.state->down = 1;
  queue.state->not_on = not_on;
  notify(broker, event::QueueDown{queue});
}

// A quorum queue or a stream has a member on every node. In a cluster its consumers carry on (C2).
inline void recover_replicated(Broker& broker, Queue& queue, Outage outage) {
  if (broker.settings.nodes == 1 && outage == Outage::DiskLoss) {
    return lose_queue(broker, queue, Removal::DiskLost);
  }
  if (broker.settings.nodes == 1) queue.state->interrupted = 1;
  // A stream confirms what a majority has written but not synced (W3, W4).
  const bool unsynced_too = queue.settings->type == QueueType::Stream &&
                            outage >= Outage::PowerLoss &&
                            count_nodes(broker.cluster->wiped) >= broker.majority();
  if (outage != Outage::Stop) lose_unwritten(broker, queue, unsynced_too);
  // Only the leader's memory knows which targets have a held dead letter already (D24).
  for_each_held(queue, [&](Entry& held) {
    if (held.targets_reached != 0 && broker.either(Question::ComesBack, queue.index))
      held.targets_reached = 0;
  });
  bring_back_removed(broker, queue, outage);
}

}  // namespace ackcheck::ACKCHECK_HOST
