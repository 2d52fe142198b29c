// The live host (../host.hpp): a topology that clients change, real messages, and a clock.
#pragma once

#define ACKCHECK_HOST live

#include <ackcheck/broker/live_broker.hpp>
#include <deque>
#include <set>

#include "../cluster.hpp"
#include "../invariants.hpp"
#include "../settlement.hpp"

namespace ackcheck::live {

// What Copy::kind and PendingPublish::route stand for: a message as it is between two routings.
struct StoredMessage {
  struct Routed {
    Routing routing;
    std::uint64_t topology = 0;  // The version that it holds for.
  };

  Message message;
  std::set<Index> died_in;
  Index publish_number = 0;
  Milliseconds arrived{};
  Routing published;
  std::map<std::pair<Index, bool>, Routed> dead_letters;  // By queue, and whether it is rejected.
};

struct LiveExchange {
  struct Bound {
    Binding binding;
    Index destination = 0;
    bool to_queue = true;
  };

  ExchangeDeclaration declared;
  std::deque<Bound> bindings;
  std::optional<BindingIndex> index;  // Unset once a binding has gone.
};

struct LiveQueue {
  QueueDeclaration declared;
  Indexes subscriptions;
  Index turn = 0;  // Of its consumers.
};

struct LiveChannel {
  Indexes subscriptions;
  std::vector<Reply> replies;
  Index prefetch = 0;
  Index published = 0;
  bool confirms = false;
};

// Each of its tables has the indexes of the broker's own.
struct Host : Broker {
  Host(const BrokerSettings& given, Chooser& source);

  Index exchange_named(const std::string& name);
  [[nodiscard]] Index existing_queue(const std::string& name) const;
  Index add_queue(const std::string& name);
  Subscription& add_subscription(Index channel, const ConsumerSettings& consumer);
  void bind(Index exchange, LiveExchange::Bound bound);
  void unbind_all_to(Index destination, bool to_queue);
  Index store(StoredMessage message);
  // Where a stored message goes now.
  Routing route(Index exchange, Index message);
  void drop_what_is_unused();

  std::unique_ptr<const BrokerSettings> own_settings;
  std::vector<ExchangeSettings> own_exchange_settings;
  std::deque<LiveExchange> live_exchanges;
  std::deque<LiveQueue> live_queues;
  std::deque<LiveChannel> live_channels;
  std::deque<ConsumerSettings> consumers;
  std::deque<StoredMessage> messages;
  std::unordered_map<std::string, Index> exchange_indexes;
  std::unordered_map<std::string, Index> queue_indexes;
  Indexes free_messages;
  Indexes free_subscriptions;
  std::uint64_t topology = 1;       // Goes up with each change.
  std::size_t messages_in_use = 0;  // When they were last counted.
  Index published = 0;
  Milliseconds now{};

 private:
  Host(std::unique_ptr<const BrokerSettings> kept, Chooser& source);
  const BindingIndex& index_of(Index exchange);
  void drop_unused_messages();
  void drop_unused_subscriptions();
};

inline Host& host_of(Broker& broker) { return static_cast<Host&>(broker); }
inline const Host& host_of(const Broker& broker) { return static_cast<const Host&>(broker); }

inline void add_reply(const Host& host, const Channel& /*channel*/, const reply::Deliver& frame,
                      std::vector<Reply>& replies) {
  replies.push_back({Reply::Kind::Deliver, frame.tag, host.messages[frame.copy.kind].message,
                     frame.subscription.index, frame.redelivered});
}

// A return is followed by a confirm (P2).
inline void add_reply(const Host& host, const Channel& channel, const reply::Answer& answer,
                      std::vector<Reply>& replies) {
  const StoredMessage& stored = host.messages[answer.publish.route];
  const PublishStatus status = answer.publish.status;
  if (status == PublishStatus::Returned)
    replies.push_back({Reply::Kind::Return, stored.publish_number, stored.message});
  if (!host.live_channels[channel.index].confirms) return;
  replies.push_back({status == PublishStatus::Refused ? Reply::Kind::Nack : Reply::Kind::Confirm,
                     stored.publish_number});
}

inline void add_reply(const Host& /*host*/, const Channel& /*channel*/, reply::CommitOk /*ok*/,
                      std::vector<Reply>& replies) {
  replies.push_back({Reply::Kind::CommitOk});
}

inline void add_reply(const Host& /*host*/, const Channel& /*channel*/, reply::Close close,
                      std::vector<Reply>& replies) {
  replies.push_back({.kind = Reply::Kind::Close, .why = close.why});
}

template <class Frame>
inline void send(Broker& broker, Channel& channel, const Frame& reply) {
  Host& host = host_of(broker);
  add_reply(host, channel, reply, host.live_channels[channel.index].replies);
}

inline void observe(Host& host, const event::Stored& it) {
  host.messages[it.copy.kind].arrived = host.now;
}
inline void observe(Host& host, const event::QueueDeleted& /*it*/) { ++host.topology; }
inline void observe(Host& host, const event::NodeUp& /*it*/) { ++host.topology; }

inline void observe(Host& host, const event::ExchangeDeleted& it) {
  host.live_exchanges[it.exchange] = {};
  host.unbind_all_to(it.exchange, false);
}

template <class Event>
inline void notify(Broker& broker, const Event& event) {
  if constexpr (requires { observe(host_of(broker), event); }) observe(host_of(broker), event);
}

inline const ConsumerSettings& consumer_settings(const Broker& broker, Index consumer) {
  return host_of(broker).consumers[consumer];
}

inline Small next_tag(Broker& /*broker*/, Channel& channel, const Subscription& /*subscription*/) {
  return ++channel.state->last_tag;
}

inline const Routing& routing_of(const Broker& broker, const PendingPublish& publish) {
  return host_of(broker).messages[publish.route].published;
}

inline const Routing& dead_letter_routing(Broker& broker, const Queue& queue, Copy copy,
                                          Removal reason) {
  Host& host = host_of(broker);
  StoredMessage& stored = host.messages[copy.kind];
  const bool rejected = reason == Removal::Rejected;
  StoredMessage::Routed& known = stored.dead_letters[{queue.index, rejected}];
  if (known.topology == host.topology) return known.routing;
  const QueueDeclaration& declared = host.live_queues[queue.index].declared;
  StoredMessage letter = {stored.message, deaths_after(stored.died_in, queue.index, rejected)};
  letter.message.key = declared.dead_letter_routing_key.value_or(letter.message.key);
  const Index exchange = host.exchange_named(declared.dead_letter_exchange.value_or(""));
  known = {host.route(exchange, host.store(std::move(letter))), host.topology};
  return known.routing;
}

inline bool is_persistent(const Broker& broker, const Queue& queue, Copy copy) {
  return queue.settings->writes(host_of(broker).messages[copy.kind].message.persistent);
}

inline Index priority_of(const Broker& broker, Copy copy) {
  return host_of(broker).messages[copy.kind].message.priority;
}

inline bool has_head_expired(Broker& broker, Queue& queue, Question /*moment*/) {
  const Host& host = host_of(broker);
  const Milliseconds arrived =
      host.messages[queue.entries[head_of(broker, queue)].copy.kind].arrived;
  return host.now - arrived >= host.live_queues[queue.index].declared.message_ttl;
}

// Consumers take turns, and the first to come is the single active one.
inline Index choose_subscriber(Broker& broker, const Queue& queue, Question question,
                               std::span<const Index> subscribers) {
  if (question != Question::WhichSubscriber)
    return subscribers[broker.choose(question, queue.index, subscribers.size())];
  if (queue.settings->single_active_consumer) return subscribers.front();
  return subscribers[host_of(broker).live_queues[queue.index].turn++ % subscribers.size()];
}

namespace shortcut {

inline bool stores_nothing(const Broker&, const Queue&, const Routing&) { return false; }
inline bool is_never_used(const Broker&, const Queue&) { return false; }
inline bool is_too_many(Broker&, Index) { return false; }
inline bool ends_refusals(Broker&, const Channel&, Index) { return false; }
inline bool was_on(Broker&, const Subscription&, Index) { return false; }
inline bool hands_nothing_over(const Broker&, const Queue&) { return false; }
inline bool merges(const Broker&, Queue&, const DeadConnection&) { return false; }
inline Index single_out(const Broker&, Queue&, Index dead) { return dead; }
inline void count_delivery(const Broker&, const Queue&, Small& count) { ++count; }
inline void prepare_stop(Broker&) {}
inline void tell_nodes_apart(Broker&, Index) {}

}  // namespace shortcut
}  // namespace ackcheck::live
