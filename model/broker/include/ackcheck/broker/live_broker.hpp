// The broker for clients that are not modelled: they declare what they like, as they run.
#pragma once

#include <ackcheck/broker/chooser.hpp>
#include <ackcheck/broker/closing.hpp>
#include <ackcheck/broker/routing.hpp>
#include <ackcheck/broker/settings.hpp>
#include <chrono>
#include <memory>

namespace ackcheck::live {

using ChannelId = Index;
using ConsumerId = Index;
using Milliseconds = std::chrono::milliseconds;

struct Message {
  std::string body;
  std::string key;
  bool persistent = false;
  HeaderTable headers;
  Index priority = 0;
};

struct ExchangeDeclaration {
  ExchangeType type = ExchangeType::Direct;
  bool durable = false;
  std::optional<std::string> alternate_exchange;
};

// The settings that only say whether there is a TTL or a dead-letter exchange follow from the rest.
struct QueueDeclaration {
  QueueSettings settings;
  std::optional<Milliseconds> message_ttl;
  std::optional<std::string> dead_letter_exchange;
  std::optional<std::string> dead_letter_routing_key;
};

struct Reply {
  enum class Kind : std::uint8_t { Deliver, Confirm, Nack, Return, CommitOk, Close };

  Kind kind = Kind::Deliver;
  Index number = 0;  // The delivery tag, or the publish's number on its channel, from 1.
  Message message;   // Of a delivery or a return.
  ConsumerId consumer = 0;
  bool redelivered = false;
  CloseReason why = CloseReason::ClosedByClient;
};

struct Host;

// After each call the broker has done all that it can, and its replies wait to be taken. A call on
// a closed channel does nothing. One that names a queue that does not exist throws out_of_range.
class LiveBroker {
 public:
  // The chooser decides all that RabbitMQ is free to decide, and must outlive the broker.
  LiveBroker(const BrokerSettings& settings, Chooser& chooser);
  LiveBroker(const LiveBroker&) = delete;
  ~LiveBroker();

  // Fails while no node is up.
  std::optional<ChannelId> open();
  void close(ChannelId channel, CloseReason why = CloseReason::ClosedByClient);
  std::vector<Reply> take_replies(ChannelId channel);

  // What exists already stays as it is.
  void declare_exchange(ChannelId channel, const std::string& name,
                        const ExchangeDeclaration& declared);
  void declare_queue(ChannelId channel, const std::string& name, const QueueDeclaration& declared);
  void bind_queue(ChannelId channel, const std::string& queue, const Binding& binding);
  void bind_exchange(ChannelId channel, const std::string& exchange, const Binding& binding);

  void select_confirms(ChannelId channel);
  void select_transactions(ChannelId channel);
  void publish(ChannelId channel, const std::string& exchange, Message message,
               bool mandatory = false);
  void commit(ChannelId channel);
  void rollback(ChannelId channel);

  // For the consumers that come after it. 0 is no limit.
  void qos(ChannelId channel, Index prefetch);
  // Fails if the queue is down, or is another's exclusive one.
  std::optional<ConsumerId> consume(ChannelId channel, const std::string& queue,
                                    bool auto_ack = false);
  void cancel(ChannelId channel, ConsumerId consumer);
  // Returns whether there was a message, which comes as a delivery.
  bool get(ChannelId channel, const std::string& queue, bool auto_ack = false);
  void ack(ChannelId channel, Index tag, bool multiple = false);
  void nack(ChannelId channel, Index tag, bool requeue, bool multiple = false);
  void reject(ChannelId channel, Index tag, bool requeue);

  void go_down(Index node, Outage outage);
  void restart(Index node);
  // The heartbeats of the connections that have dropped run out.
  void notice_dead_connections();
  void advance_clock(Milliseconds time);

 private:
  std::unique_ptr<Host> host_;
};

}  // namespace ackcheck::live
