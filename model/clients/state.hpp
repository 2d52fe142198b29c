// What the modelled applications know. Each has channels of the broker, and only operates those.
#pragma once

#include <ackcheck/model/container.hpp>
#include <ackcheck/model/world.hpp>

#include "../broker/channel.hpp"

namespace ackcheck::ACKCHECK_HOST {

// For counts that the plan cannot bound.
inline void count_up(Small& count, Index place) {
  if (count == std::numeric_limits<Small>::max()) throw ContainerFull(Container::Counter, place);
  ++count;
}

// A message, as its producer knows it. Message n of producer p of P is n * P + p.
struct Message {
  Small route;       // While the producer may send it again.
  Small retries;     // Used so far.
  Small reconciled;  // How often reconciliation has sent it again.
  Small poisoned;
};

// What a consumer's application durably knows about a message.
struct Marks {
  Small marker;
  Small failures;
};

// A message that was sent, and is neither settled nor failed. In a batch, it may have its answer.
struct Unsettled {
  enum class Answer : Small { None, Confirm, Nack };

  Small message;
  Answer answer;
};

// A delivery that a consumer has, or that is on its way there.
struct Delivery {
  Copy copy;
  Small tag;   // 0 once the broker no longer knows it.
  Small next;  // The instruction.
  // Nonzero while it waits for the confirm of a publish: the rank of that among those that are
  // alike.
  Small waiting;
  Small redelivered : 1;
  Small retried : 1;
  Small settled : 1;
  Small skipped : 1;    // It has found its marker, so takes the message for processed.
  Small published : 1;  // A user's own code has passed the message on.
  Small repeated : 1;   // It had been delivered before, whatever its flag says.
  Small spare : kSmallBits - 6;

  [[nodiscard]] bool started() const { return next != 0 || retried || waiting != 0; }
  friend bool operator==(const Delivery&, const Delivery&) = default;
};

struct ProducerState {
  Small sent;      // How many of its messages it has begun to send.
  Small answered;  // Of the current batch.
};

// Its channel has the same index.
struct Producer {
  const ProducerPlan* plan = nullptr;
  Index index = 0;
  Cell<ProducerState> state;
  List<Unsettled> unsettled;  // In the order in which they were sent.
  List<Small> failed;         // Messages to send again, in order.
};

// One running copy of a consumer. Its subscription has the same index.
struct Instance {
  const ConsumerPlan* plan = nullptr;
  Index index = 0;
  Index channel = 0;
  Index publisher = kNone;     // The channel on which its handlers publish.
  List<Delivery> deliveries;   // Of its channel, in order.
  List<Delivery> stale;        // Of its earlier channels.
  bool hears_nothing = false;  // Within one step: its deliveries are all from a quiet stop.
};

// The channels that publish come first, under the indexes of plan.publishers.
struct Clients : Broker {
  explicit Clients(const Plan& compiled) : Broker{compiled, compiled.exchanges}, plan(compiled) {
    for (Index at = 0; at < plan.queues.size(); ++at) {
      queues.push_back({&plan.queues[at], at, plan.queues[at].instances});
    }
    for (Index at = 0; at < plan.publishers.size(); ++at) channels.push_back({at});
    for (Index at = 0; at < plan.producers.size(); ++at) {
      producers.push_back({&plan.producers[at], at});
      channels[at].transacted = plan.producers[at].confirm == Confirm::Transaction;
      channels[at].has_return_listener = true;
    }
    for (Index at = 0; at < plan.instances.size(); ++at) {
      const InstancePlan& instance = plan.instances[at];
      const ConsumerPlan& consumer = plan.consumers[instance.consumer];
      const Index channel = channels.size();
      channels.push_back(
          {channel, {std::ranges::lower_bound(plan.queues[consumer.queue].instances, at), 1}});
      subscriptions.push_back({&consumer, at, channel, instance.consumer});
      instances.push_back({&consumer, at, channel, instance.publisher});
    }
  }

  const Plan& plan;
  Index producer_count = plan.producers.size();
  Index message_count = plan.total_messages();
  Index publisher_count = plan.publishers.size();
  std::vector<Producer> producers;
  std::vector<Instance> instances;
  // A row for each message.
  Table<Message> messages;
  Table<Marks> marks;                       // Per consumer that needs them.
  std::vector<RawEvent>* events = nullptr;  // For people, if any listen.

  std::span<Channel> publishers() { return {channels.data(), publisher_count}; }
  [[nodiscard]] std::span<const Channel> publishers() const {
    return {channels.data(), publisher_count};
  }
  [[nodiscard]] bool is_subscribed(const Instance& instance) const {
    return subscriptions[instance.index].state->subscribed;
  }
  Producer& producer_of(Index message) { return producers[message % producer_count]; }
  [[nodiscard]] const CopyKind& kind_of(Copy copy) const { return plan.copy_kinds[copy.kind]; }
  [[nodiscard]] const Route& route(Index index) const { return plan.routes[index]; }
};

inline const QueuePlan& plan_of(const Queue& queue) {
  return static_cast<const QueuePlan&>(*queue.settings);
}

}  // namespace ackcheck::ACKCHECK_HOST
