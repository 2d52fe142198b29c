// The reductions that work inside a step, where the broker asks its host (broker/host.hpp).
#pragma once

#include "model/world/enabled.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline bool is_blank(const System& sys, const Instance& instance) {
  const SubscriptionState& state = *sys.subscriptions[instance.index].state;
  const Channel& channel = sys.channels[instance.channel];
  return state.unacked == 0 && channel.state->last_tag == 0 && channel.state->not_on == 0 &&
         !state.active && instance.deliveries.empty() && instance.stale.empty() &&
         channel.settlements.empty() &&
         (instance.publisher == kNone || sys.channels[instance.publisher].publishes.empty());
}

// Instance symmetry: of the blank instances of one consumer, the first stands for all.
inline Index choose_subscriber(Broker& broker, const Queue& queue, Question question,
                               std::span<const Index> subscribers) {
  const System& sys = system_of(broker);
  const std::span<const Index> live = queue.subscriptions;
  Subscribers answers;
  const ConsumerPlan* has_blank = nullptr;
  for (Index answer = 0; answer < subscribers.size(); ++answer) {
    const Index at = subscribers[answer];
    const bool is_alike = sys.plan.uses(Reduction::InstanceSymmetry) && at < live.size() &&
                          is_blank(sys, sys.instances[live[at]]);
    const ConsumerPlan* consumer = is_alike ? sys.instances[live[at]].plan : nullptr;
    if (!is_alike || std::exchange(has_blank, consumer) != consumer) answers.push_back(answer);
  }
  return subscribers[sys.chooser->choose_from(question, queue.index,
                                              {answers.data(), answers.size()})];
}

// Node symmetry: nothing in the state tells the nodes apart that have never been down, so the first
// of them stands for all.
inline void shortcut::tell_nodes_apart(Broker& broker, Index count) {
  System& sys = system_of(broker);
  if (!sys.plan.uses(Reduction::NodeSymmetry)) return;
  sys.history->touched = std::max<Index>(sys.history->touched, count);
}

inline bool shortcut::is_like_an_earlier_node(const System& sys, Index node) {
  return node > sys.history->touched && sys.plan.uses(Reduction::NodeSymmetry);
}

// Idle consumers. One that holds nothing loses nothing with its connection, and can be back at once
// on any node that is up. So to have been on the node allows all that to have been elsewhere does.
inline bool shortcut::was_on(Broker& broker, const Subscription& subscription, Index node) {
  System& sys = system_of(broker);
  const Instance& instance = sys.instances[subscription.index];
  const Channel& channel = sys.channels[instance.channel];
  const bool is_idle =
      sys.plan.uses(Reduction::IdleConsumers) && subscription.state->unacked == 0 &&
      instance.deliveries.empty() && channel.settlements.empty() && !subscription.state->active &&
      !instance.plan->sends_stale_acks && !queue_of(sys, instance).settings->counts_subscribers();
  return is_idle && (channel.state->not_on & node_bit(node)) == 0 &&
         sys.chooser->decided(Question::ConsumerWasHere, instance.index, true);
}

// Merged dead connections. Those that hold nothing differ only in number.
inline bool shortcut::merges(const Broker& broker, Queue& queue, const DeadConnection& dead) {
  if (!system_of(broker).plan.uses(Reduction::MergedDeadConnections) || dead.unacked > 0 ||
      dead.active)
    return false;
  for (DeadConnection& other : queue.dead) {
    if (other.consumer != dead.consumer || other.unacked != 0 || other.active) continue;
    other.many = 1;
    return true;
  }
  return false;
}

// Takes one out of a record that stands for many, and returns its position.
inline Index shortcut::single_out(const Broker& broker, Queue& queue, Index dead) {
  if (!queue.dead[dead].many) return dead;
  queue.dead[dead].many = broker.either(Question::MoreDead, queue.index);
  queue.dead.push_back({.consumer = queue.dead[dead].consumer});
  return queue.dead.size() - 1;
}

// Quiet stops. What a stopping node hands to another manual-ack consumer comes back to the queue,
// which can deliver it again after the restart. If a spare delivery can do no harm of its own, all
// that the hand-over adds is one to the delivery count, as R14 does too. So it is made only where
// that count could send a dead letter before the stop, and is then taken never to arrive.
inline bool stops_quietly(const System& sys, const Queue& queue) {
  const auto acks_at_once = [&](Index instance) { return sys.instances[instance].plan->auto_ack; };
  return sys.plan.uses(Reduction::QuietStops) && !queue.settings->counts_subscribers() &&
         std::ranges::none_of(queue.subscriptions, acks_at_once);
}

inline bool shortcut::hands_nothing_over(const Broker& broker, const Queue& queue) {
  const QueueSettings& settings = *queue.settings;
  return stops_quietly(system_of(broker), queue) &&
         (settings.delivery_limit == kUnlimited || !settings.has_dead_letter_exchange);
}

inline void shortcut::prepare_stop(Broker& broker) {
  System& sys = system_of(broker);
  for (Queue& queue : sys.queues) {
    // What further merged dead connections could do in the stop, they can do just before it.
    for (DeadConnection& dead : queue.dead) dead.many = 0;
    const bool is_quiet = stops_quietly(sys, queue);
    for (const Index index : queue.subscriptions) {
      Instance& instance = sys.instances[index];
      instance.hears_nothing =
          is_quiet && sys.is_subscribed(instance) && instance.deliveries.empty();
    }
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
