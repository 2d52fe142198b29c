// The broker takes a channel's publishes, and answers them.
#pragma once

#include "channel.hpp"

namespace ackcheck::ACKCHECK_HOST {

// A quorum queue without a majority keeps a publish waiting (C3), or refuses it in the end if the
// channel has not published to it before (C4).
inline bool is_refused_by_minority(Broker& broker, const Queue& queue, const Channel& channel,
                                   Index message) {
  if (queue.settings->type != QueueType::Quorum || is_available(broker, queue)) return false;
  if (shortcut::ends_refusals(broker, channel, message)) {
    return !broker.chooser->decided(Question::WaitsForMajority, queue.index, true);
  }
  return !broker.either(Question::WaitsForMajority, queue.index);
}

// Gives a publish to the queues that it reaches, and returns what the broker will answer.
inline PublishStatus offer(Broker& broker, const Channel& channel, const PendingPublish& publish) {
  const Routing& routing = routing_of(broker, publish);
  notify(broker, event::PublishArrived{routing, publish.message});
  std::vector<event::RefusalUnheard> nacks;
  bool is_struck_off = false;
  const Index targets =
      hand_to_targets(broker, routing, publish.message, [&](Queue& queue, Copy copy) {
        const Refusal why = is_refused_by_minority(broker, queue, channel, copy.message)
                                ? Refusal::QueueDown
                                : refusal(broker, queue, copy.message, &channel, publish.early);
        if (why == Refusal::None) {
          return enqueue(broker, queue, routing, {.copy = copy, .in_commit = channel.transacted});
        }
        notify(broker, event::Refused{routing, queue, copy, why});
        // A commit succeeds even though a quorum queue is full or has no majority (T9, T11).
        const bool commit_succeeds =
            channel.transacted && is_replicated(queue) && why != Refusal::InternalError;
        const event::RefusalUnheard unheard = {queue, copy, why, commit_succeeds};
        if (commit_succeeds || !routing.confirmed) notify(broker, unheard);
        if (!commit_succeeds) nacks.push_back(unheard);
        is_struck_off |= commit_succeeds;
        dead_letter_if_full(broker, queue, copy, why);
      });
  if (targets == 0 && !routing.opaque) {
    // Only a mandatory message is returned; any other is confirmed and dropped (P1, P2).
    notify(broker, event::Unroutable{routing, publish.message});
    return routing.mandatory ? PublishStatus::Returned : PublishStatus::Accepted;
  }
  // The channel then no longer waits for that message, so it hears no other queue refuse it (T12).
  if (is_struck_off) {
    for (const event::RefusalUnheard& unheard : nacks) notify(broker, unheard);
  }
  // One refusal makes a nack, though the other queues keep their copies (L6).
  const bool is_refused = !nacks.empty() && !is_struck_off;
  notify(broker, event::PublishRouted{routing, publish.message, is_refused});
  return is_refused ? PublishStatus::Refused : PublishStatus::Accepted;
}

// A publish to an exchange that does not exist closes the channel (P3), at once even in a
// transaction (T5). Returns whether this one does.
inline bool closes_channel(Broker& broker, Channel& channel, const PendingPublish& publish) {
  const Routing& routing = routing_of(broker, publish);
  if (exchange_exists(broker, routing.exchange)) return false;
  notify(broker, event::NoSuchExchange{routing, publish.message});
  close_channel(broker, channel, CloseReason::NoSuchExchange);
  return true;
}

// The oldest in flight.
inline void take_publish(Broker& broker, Channel& channel) {
  const Index position = channel.first_in_flight();
  PendingPublish& publish = channel.publishes[position];
  if (closes_channel(broker, channel, publish)) return;
  const Routing& routing = routing_of(broker, publish);
  const PublishStatus status = offer(broker, channel, publish);
  publish.status = status;
  publish.early = 0;
  --channel.state->in_flight;
  const bool listens = publish.awaited || (!routing.confirmed && channel.has_return_listener);
  const bool is_being_returned = status == PublishStatus::Returned && listens;
  notify(broker, event::PublishTaken{routing, publish.message, is_being_returned});
  if (!publish.awaited && !is_being_returned) channel.publishes.erase(position);
}

// A transaction reaches the queues all at once, when the broker takes its commit (T1).
inline void take_commit(Broker& broker, Channel& channel) {
  while (channel.state->in_flight > 0) {
    take_publish(broker, channel);
    if (channel.state->in_flight > 0) let_dead_letters_arrive(broker);
  }
}

// Whether a publish that awaits its confirm has a copy in this queue.
inline bool went_to(const Broker& broker, const PendingPublish& publish, const Queue& queue) {
  if (publish.status != PublishStatus::Accepted) return false;
  for (const Routing::Target& target : routing_of(broker, publish).targets) {
    if (target.queue != queue.index) continue;
    const auto is_its_copy = [&](const Entry& entry) {
      return entry.copy == Copy{publish.message, small(target.copy_kind)};
    };
    return (target.usual && queue.exists()) || find_entry(queue, is_its_copy) != kNone;
  }
  return false;
}

// Of a publish that the broker has taken. A quorum queue confirms only with a majority (C3).
inline bool can_answer(const Broker& broker, const PendingPublish& publish) {
  if (broker.cluster->down == 0) return true;
  return std::ranges::none_of(routing_of(broker, publish).targets, [&](const auto& target) {
    const Queue& queue = broker.queues[target.queue];
    return is_replicated(queue) && !is_available(broker, queue) && went_to(broker, publish, queue);
  });
}

// Answers come in any order (P17, P18). In a transaction, only returns are sent.
inline void answer(Broker& broker, Channel& channel, Index position) {
  const PendingPublish publish = channel.publishes[position];
  channel.publishes.erase(position);
  notify(broker, event::Answered{channel, publish});
  if (publish.status == PublishStatus::Accepted) {
    for (const Routing::Target& target : routing_of(broker, publish).targets) {
      mark_confirmed(broker, broker.queues[target.queue],
                     {publish.message, small(target.copy_kind)});
    }
    if (channel.transacted) return;
  }
  send(broker, channel, reply::Answer{publish, position});
}

inline bool can_answer_commit(const Broker& broker, const Channel& channel) {
  return std::ranges::all_of(channel.publishes,
                             [&](const PendingPublish& each) { return can_answer(broker, each); });
}

// Returns come before the commit-ok (T2). A refusal closes the channel in its place (T7).
inline void answer_commit(Broker& broker, Channel& channel) {
  bool is_refused = false;
  for (Index at = 0; at < channel.publishes.size();) {
    const PublishStatus status = channel.publishes[at].status;
    is_refused |= status == PublishStatus::Refused;
    if (status == PublishStatus::Returned) {
      answer(broker, channel, at);
    } else {
      ++at;
    }
  }
  if (is_refused) return close_channel(broker, channel, CloseReason::CommitFailed);
  while (!channel.publishes.empty()) answer(broker, channel, 0);
  channel.state->committing = 0;
  send(broker, channel, reply::CommitOk{});
}

}  // namespace ackcheck::ACKCHECK_HOST
