// Nodes go down, with the channels and queues that were on them, and come back.
#pragma once

#include "mirrors.hpp"
#include "shutdown.hpp"

namespace ackcheck::ACKCHECK_HOST {

// A channel that also consumes is closed only once its queues have recovered.
inline void disconnect_publishers(Broker& broker, Index node) {
  for (Channel& channel : broker.channels) {
    const bool consumes = std::ranges::any_of(channel.subscriptions, [&](Index subscription) {
      return broker.subscriptions[subscription].is_in_use();
    });
    if (!channel.state->open || (consumes && channel.publishes.empty())) continue;
    if (!was_on(broker, channel.state->not_on, node, Question::PublisherWasHere, channel.index))
      continue;
    if (consumes) {
      drop_publishes(broker, channel, CloseReason::NodeDown);
    } else {
      close_channel(broker, channel, CloseReason::NodeDown);
    }
  }
}

inline void recover(Broker& broker, Queue& queue, Index node, Outage outage) {
  if (!queue.exists() || queue.state->down || shortcut::is_never_used(broker, queue)) return;
  if (is_replicated(queue)) return recover_replicated(broker, queue, outage);
  if (is_mirrored(queue)) {
    shortcut::tell_nodes_apart(broker, broker.settings.nodes);
    return recover_mirrored(broker, queue, node, outage);
  }
  if (was_on(broker, queue.state->not_on, node, Question::QueueWasHere, queue.index)) {
    recover_classic(broker, queue, outage);
  }
}

// A classic queue that starts up applies its length limit before it reads its overflow setting
// (R15). `requeued` messages have come back on top of any other traffic.
inline void trim_on_start(Broker& broker, Queue& queue, Index requeued) {
  for (Index over = queue.state->full ? requeued : 0; over > 0 && queue.state->ready > 0; --over) {
    give_up_head(broker, queue, Removal::MaxLength);
  }
  while (queue.state->ready > queue.settings->max_length)
    give_up_head(broker, queue, Removal::MaxLength);
}

inline void disconnect_consumers(Broker& broker, Queue& queue, Index node) {
  const bool interrupted = queue.state->interrupted;
  const Index ready_before = queue.state->ready;
  if (interrupted && is_replicated(queue)) disconnect_in_turn(broker, queue);
  for (const Index index : queue.subscriptions) {
    const Subscription& subscription = broker.subscriptions[index];
    Channel& channel = broker.channels[subscription.channel];
    if (!subscription.is_in_use()) continue;
    if (interrupted && broker.any_node_up()) {
      // The consumers of a queue that goes down are cancelled, wherever they are (C8).
      close_channel(broker, channel, CloseReason::Cancelled);
    } else if (!broker.any_node_up() || shortcut::was_on(broker, subscription, node) ||
               was_on(broker, channel.state->not_on, node, Question::ConsumerWasHere, index)) {
      close_channel(broker, channel, CloseReason::NodeDown);
    }
  }
  if (!interrupted && broker.any_node_up()) return;
  while (!queue.dead.empty()) notice_dead_connection(broker, queue, queue.dead.size() - 1);
  queue.state->interrupted = 0;
  if (!queue.exists()) return;
  if (interrupted && !is_replicated(queue) && !queue.settings->zero_ttl) {
    trim_on_start(broker, queue, queue.state->ready - ready_before);
  }
  enforce_limits(broker, queue);
}

inline void go_down(Broker& broker, Index node, Outage outage) {
  if (outage == Outage::Stop && broker.settings.nodes == 1) close_channels_in_turn(broker);
  broker.cluster->down |= node_bit(node);
  shortcut::tell_nodes_apart(broker, node + 1);
  if (outage >= Outage::PowerLoss && broker.settings.has_streams)
    broker.cluster->wiped |= node_bit(node);
  disconnect_publishers(broker, node);

  // All queues recover before any requeues, since a requeue may dead-letter into another.
  const bool all_is_lost = outage == Outage::DiskLoss && broker.settings.nodes == 1;
  Replayed replayed;
  for (Queue& queue : broker.queues) {
    if (outage != Outage::Stop && !all_is_lost) take_replayed(broker, queue, replayed);
  }
  for (Queue& queue : broker.queues) {
    lose_dead_letters_in_flight(broker, queue);
    recover(broker, queue, node, outage);
  }
  if (!broker.any_node_up()) lose_exchanges(broker, all_is_lost);
  for (const auto& [queue, letter] : replayed) send_dead_letter(broker, *queue, letter);
  for (Queue& queue : broker.queues) disconnect_consumers(broker, queue, node);
}

inline void restart(Broker& broker, Index node) {
  broker.cluster->down &= ~node_bit(node);
  broker.cluster->wiped &= ~node_bit(node);
  notify(broker, event::NodeUp{node});
  for (Queue& queue : broker.queues) {
    if (queue.state->down && (queue.state->not_on & node_bit(node)) == 0) {
      queue.state->down = 0;
      if (!queue.exists()) queue.state->not_on = 0;
    }
    if (is_mirrored(queue)) add_missing_mirrors(broker, queue);
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
