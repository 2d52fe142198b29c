// What is true of the broker's state between any two steps.
#pragma once

#include <ackcheck/broker/invariant.hpp>

#include "entries.hpp"

namespace ackcheck::ACKCHECK_HOST {

Index count_entries(const Queue& queue, auto qualifies) {
  return std::ranges::count_if(queue.entries, qualifies);
}

inline void check_invariants(const Broker& broker, const Queue& queue) {
  const auto count_of = [&](Status status) {
    return count_entries(queue, [status](const Entry& entry) { return entry.status == status; });
  };
  const QueueState& state = *queue.state;
  require(state.ready == count_of(Status::Ready) && state.removed == count_of(Status::Removed) &&
              state.held == count_entries(queue, &Entry::is_held),
          "a queue's counts match its entries");
  require(queue.exists() || queue.entries.empty(), "a queue that does not exist holds nothing");
  require(!state.interrupted, "a queue is interrupted only within a step");

  Index unacked = 0;
  Index active = 0;
  for (const Index index : queue.subscriptions) {
    const SubscriptionState& own = *broker.subscriptions[index].state;
    const auto is_its = [index](const Entry& entry) {
      return entry.status == Status::Unacked && entry.subscription == index;
    };
    require(own.unacked == count_entries(queue, is_its) &&
                own.overdue ==
                    count_entries(
                        queue, [&](const Entry& entry) { return is_its(entry) && entry.overdue; }),
            "a subscription's counts match its entries");
    require(broker.channels[broker.subscriptions[index].channel].state->open ||
                (!own.subscribed && own.unacked == 0),
            "a closed channel has no consumer and no delivery");
    unacked += own.unacked;
    active += own.active;
  }
  for (Index which = 0; which < queue.dead.size(); ++which) {
    const auto is_its = [which](const Entry& entry) {
      return entry.status == Status::UnackedByDead && entry.dead_connection == which;
    };
    require(queue.dead[which].unacked == count_entries(queue, is_its),
            "a dead connection's count matches its entries");
    unacked += queue.dead[which].unacked;
    active += queue.dead[which].active;
  }
  require(unacked == count_of(Status::Unacked) + count_of(Status::UnackedByDead),
          "every unacked copy has one owner");
  require(active == state.has_active, "a queue has one active consumer at most, and knows of it");
}

inline void check_invariants(const Broker& broker, const Channel& channel) {
  require(channel.state->open || (channel.publishes.empty() && channel.settlements.empty()),
          "a closed channel has no frames");
  for (Index at = 0; at < channel.publishes.size(); ++at) {
    require((channel.publishes[at].status == PublishStatus::InFlight) ==
                (at >= channel.first_in_flight()),
            "the publishes in flight are the newest");
  }
  Indexes tags;
  for (const Index index : channel.subscriptions) {
    const Subscription& subscription = broker.subscriptions[index];
    const Queue& queue = broker.queues[subscription.settings->queue];
    for_each_unacked(queue, subscription, [&](Index at) { tags.push_back(queue.entries[at].tag); });
  }
  std::ranges::sort(tags);
  require(std::ranges::adjacent_find(tags) == tags.end(), "a channel's tags are unique");
  require(tags.empty() || (tags.front() > 0 && tags.back() <= channel.state->last_tag),
          "a channel's tags are ones that it has given out");
}

inline void check_invariants(const Broker& broker) {
  for (const Queue& queue : broker.queues) check_invariants(broker, queue);
  for (const Channel& channel : broker.channels) check_invariants(broker, channel);
}

}  // namespace ackcheck::ACKCHECK_HOST
