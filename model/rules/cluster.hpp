// Nodes go down, with the connections and queues that were on them, and come back.
#pragma once

#include "consumer.hpp"
#include "mirrors.hpp"
#include "producer.hpp"
#include "turns.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline void disconnect(System& sys, const Publisher& publisher, Detail why) {
  if (publisher.instance == kNone) return disconnect(sys, sys.producers[publisher.index], why);
  disconnect_publisher(sys, sys.instances[publisher.instance], why);
}

// Node symmetry: nothing in the state tells the nodes apart that have never been down, so the first
// of them stands for all.
inline void tell_nodes_apart(System& sys, Index count) {
  if (!sys.plan.uses(Reduction::NodeSymmetry)) return;
  sys.cluster->touched = std::max<Index>(sys.cluster->touched, count);
}

inline bool can_go_down(const System& sys, Index node) {
  return (sys.cluster->down & node_bit(node)) == 0 &&
         (node <= sys.cluster->touched || !sys.plan.uses(Reduction::NodeSymmetry));
}

inline void recover(System& sys, Queue& queue, const Outage& outage) {
  if (!queue.exists() || queue.state->down) return;
  if (!queue.plan->reached && queue.plan->instances.empty()) return;
  if (is_replicated(queue)) return recover_replicated(sys, queue, outage);
  if (is_mirrored(queue)) {
    tell_nodes_apart(sys, sys.plan.nodes);
    return recover_mirrored(sys, queue, outage);
  }
  if (was_on(sys, queue.state->not_on, outage.node, Question::QueueWasHere, queue.index)) {
    recover_classic(sys, queue, outage);
  }
}

// R15: a classic queue that starts up applies its length limit before it reads its overflow
// setting. `requeued` messages have come back on top of any other traffic.
inline void trim_on_start(System& sys, Queue& queue, Index requeued) {
  for (Index over = queue.state->full ? requeued : 0; over > 0 && queue.state->ready > 0; --over) {
    dead_letter(sys, queue, head_of(queue), Cause::DroppedHead);
  }
  while (queue.state->ready > queue.plan->max_length) {
    dead_letter(sys, queue, head_of(queue), Cause::DroppedHead);
  }
}

// Idle consumers. One that holds nothing loses nothing with its connection, and can be back at once
// on any node that is up. So to have been on the node allows all that to have been elsewhere does.
inline bool was_connected_to(System& sys, Instance& instance, Index node) {
  Nodes& not_on = instance.state->not_on;
  const bool is_idle = sys.plan.uses(Reduction::IdleConsumers) && instance.state->unacked == 0 &&
                       instance.jobs.empty() && instance.settlements.empty() &&
                       !instance.state->active && !instance.plan->sends_stale_acks &&
                       !sys.queue_of(instance).plan->counts_subscribers();
  if (is_idle && (not_on & node_bit(node)) == 0) {
    return sys.chooser->decided(Question::ConsumerWasHere, instance.index, true);
  }
  return was_on(sys, not_on, node, Question::ConsumerWasHere, instance.index);
}

inline void disconnect_consumers(System& sys, Queue& queue, const Outage& outage) {
  const bool interrupted = queue.state->interrupted;
  const Index ready_before = queue.state->ready;
  if (interrupted && is_replicated(queue)) disconnect_in_turn(sys, queue);
  for (const Index index : queue.plan->instances) {
    Instance& instance = sys.instances[index];
    if (!instance.state->subscribed) continue;
    if (interrupted && sys.any_node_up()) {
      close_channel(sys, instance, Detail::Cancelled);  // C8
    } else if (!sys.any_node_up() || was_connected_to(sys, instance, outage.node)) {
      close_channel(sys, instance, Detail::NodeDown);
    }
  }
  if (!interrupted && sys.any_node_up()) return;
  while (!queue.dead.empty()) notice_dead_connection(sys, queue, queue.dead.size() - 1);
  queue.state->interrupted = 0;
  if (!queue.exists()) return;
  if (interrupted && !is_replicated(queue) && !queue.plan->zero_ttl) {
    trim_on_start(sys, queue, queue.state->ready - ready_before);
  }
  enforce_limits(sys, queue);
}

inline void go_down(System& sys, Index node, Fault fault) {
  const Outage outage = {node, fault,
                         fault == Fault::BrokerCrash && sys.either(Question::Graceful, 0)};
  ACKCHECK_TELL(sys, FaultStruck, .actor = at_node(node), .graceful = outage.graceful);
  if (outage.graceful && sys.plan.nodes == 1) close_channels_in_turn(sys);
  ClusterState& cluster = *sys.cluster;
  cluster.down |= node_bit(node);
  tell_nodes_apart(sys, node + 1);
  if (fault != Fault::BrokerCrash && sys.plan.has_streams) cluster.wiped |= node_bit(node);
  if (fault == Fault::NodeLoss) cluster.node_lost = 1;

  for (Publisher& publisher : sys.publishers) {
    if (!publisher.publications.empty() &&
        was_on(sys, publisher.state->not_on, node, Question::PublisherWasHere, publisher.index)) {
      disconnect(sys, publisher, Detail::NodeDown);
    }
  }
  // All queues recover before any requeues, since a requeue may dead-letter into another.
  const bool all_is_lost = fault == Fault::NodeLoss && sys.plan.nodes == 1;
  std::vector<DeadLetter> replayed;
  for (Queue& queue : sys.queues) {
    if (!outage.graceful && !all_is_lost) take_replayed(sys, queue, replayed);
  }
  for (Queue& queue : sys.queues) {
    lose_dead_letters_in_flight(sys, queue);
    recover(sys, queue, outage);
  }
  if (!sys.any_node_up()) lose_exchanges(sys, all_is_lost);
  for (const DeadLetter& letter : replayed) {
    discard(sys, sys.queues[sys.copy_kind(letter.copy_kind).queue], letter);
  }
  for (Queue& queue : sys.queues) disconnect_consumers(sys, queue, outage);
}

inline void restart(System& sys, Index node) {
  sys.cluster->down &= ~node_bit(node);
  sys.cluster->wiped &= ~node_bit(node);
  ACKCHECK_TELL(sys, NodeUp, .actor = at_node(node));
  for (Queue& queue : sys.queues) {
    if (queue.state->down && (queue.state->not_on & node_bit(node)) == 0) {
      queue.state->down = 0;
      if (!queue.exists()) queue.state->not_on = 0;
    }
    if (is_mirrored(queue)) add_missing_mirrors(sys, queue);
  }
}

}  // namespace ackcheck::ACKCHECK_RULES
