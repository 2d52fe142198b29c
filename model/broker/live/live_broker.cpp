// Each call is one operation of the broker, after which the broker takes all the steps that it can.
#include "host.hpp"

namespace ackcheck::live {
namespace {

bool take_step(Host& host, Channel& channel) {
  if (!channel.transacted || channel.state->committing) {
    if (channel.state->in_flight > 0) {
      channel.transacted ? take_commit(host, channel) : take_publish(host, channel);
      return true;
    }
    // A frame for a queue that is not available waits, with all behind it.
    const auto is_waiting = [&](Index at) {
      const Subscription& subscription = host.subscriptions[at];
      return subscription.state->unacked > 0 && !is_available(host, host.queue_of(subscription));
    };
    if (!channel.settlements.empty() && std::ranges::none_of(channel.subscriptions, is_waiting)) {
      take_settlement(host, channel);
      return true;
    }
  }
  if (channel.transacted) {
    const bool is_due = channel.state->committing && channel.settlements.empty() &&
                        can_answer_commit(host, channel);
    if (is_due) answer_commit(host, channel);
    return is_due;
  }
  for (Index at = 0; at < channel.first_in_flight(); ++at) {
    if (!can_answer(host, channel.publishes[at])) continue;
    answer(host, channel, at);
    return true;
  }
  return false;
}

bool take_step(Host& host, Queue& queue) {
  if (!is_available(host, queue)) return false;
  if (can_forward(host, queue)) {
    forward_dead_letter(host, queue);
    return true;
  }
  if (can_sync(queue)) sync_mirrors(host, queue);
  return queue.state->ready > 0 && (expire_at_once(host, queue) || deliver_at_once(host, queue));
}

void come_to_rest(Host& host) {
  const auto steps = [&](auto& actor) { return take_step(host, actor); };
  const bool checks = checks_invariants();
  do {
    if (checks) check_invariants(host);
  } while (std::ranges::any_of(host.channels, steps) || std::ranges::any_of(host.queues, steps));
  host.drop_what_is_unused();
}

// Does the operation, if the channel is open.
void on_channel(Host& host, ChannelId id, auto operation) {
  Channel& channel = host.channels.at(id);
  if (!channel.state->open) return;
  operation(channel);
  come_to_rest(host);
}

void send_settlement(Host& host, ChannelId id, Settlement settlement) {
  on_channel(host, id, [&](Channel& channel) { settle(channel, settlement); });
}

Disposition disposition_for(bool requeue) {
  return requeue ? Disposition::Requeue : Disposition::Reject;
}

}  // namespace

LiveBroker::LiveBroker(const BrokerSettings& settings, Chooser& chooser)
    : host_(std::make_unique<Host>(settings, chooser)) {}

LiveBroker::~LiveBroker() = default;

std::optional<ChannelId> LiveBroker::open() {
  if (!host_->any_node_up()) return std::nullopt;
  const Index index = host_->channels.size();
  host_->live_channels.emplace_back();
  open_channel(*host_,
               host_->channels.emplace_back(Channel{.index = index, .has_return_listener = true}));
  return index;
}

void LiveBroker::close(ChannelId channel, CloseReason why) {
  on_channel(*host_, channel, [&](Channel& own) { close_channel(*host_, own, why); });
}

std::vector<Reply> LiveBroker::take_replies(ChannelId channel) {
  return std::exchange(host_->live_channels.at(channel).replies, {});
}

void LiveBroker::declare_exchange(ChannelId channel, const std::string& name,
                                  const ExchangeDeclaration& declared) {
  on_channel(*host_, channel, [&](const Channel& own) {
    const Index index = host_->exchange_named(name);
    if (exchange_exists(*host_, index)) return;
    host_->own_exchange_settings[index] = {
        .survives_restart = exchange_survives_restart(declared.durable, host_->settings.version)};
    host_->live_exchanges[index] = {declared};
    ++host_->topology;
    live::declare_exchange(*host_, own, index);
  });
}

void LiveBroker::declare_queue(ChannelId channel, const std::string& name,
                               const QueueDeclaration& declared) {
  on_channel(*host_, channel, [&](const Channel& own) {
    Queue& queue = host_->queues[host_->add_queue(name)];
    if (queue.exists() || queue.state->down) return;
    QueueSettings& settings = (host_->live_queues[queue.index].declared = declared).settings;
    settings.declared_by_consumer = true;
    settings.has_ttl = declared.message_ttl.has_value();
    settings.zero_ttl = declared.message_ttl == Milliseconds::zero();
    settings.has_dead_letter_exchange = declared.dead_letter_exchange.has_value();
    host_->unbind_all_to(queue.index, true);
    live::declare_queue(*host_, own, queue);
  });
}

void LiveBroker::bind_queue(ChannelId channel, const std::string& queue, const Binding& binding) {
  on_channel(*host_, channel, [&](Channel& own) {
    const Index source = host_->exchange_named(binding.exchange);
    if (!exchange_exists(*host_, source))
      return close_channel(*host_, own, CloseReason::NoSuchExchange);
    host_->bind(source, {binding, host_->existing_queue(queue)});
  });
}

void LiveBroker::bind_exchange(ChannelId channel, const std::string& exchange,
                               const Binding& binding) {
  on_channel(*host_, channel, [&](Channel& own) {
    const Index source = host_->exchange_named(binding.exchange);
    const Index destination = host_->exchange_named(exchange);
    if (!exchange_exists(*host_, source) || !exchange_exists(*host_, destination)) {
      return close_channel(*host_, own, CloseReason::NoSuchExchange);
    }
    host_->bind(source, {binding, destination, false});
  });
}

void LiveBroker::select_confirms(ChannelId channel) {
  host_->live_channels.at(channel).confirms = true;
}

void LiveBroker::select_transactions(ChannelId channel) {
  host_->channels.at(channel).transacted = true;
}

// Its routing is fixed now, even in a transaction (T3).
void LiveBroker::publish(ChannelId channel, const std::string& exchange, Message message,
                         bool mandatory) {
  on_channel(*host_, channel, [&](Channel& own) {
    LiveChannel& client = host_->live_channels[channel];
    const Index stored =
        host_->store({.message = std::move(message), .publish_number = ++client.published});
    Routing& routing = host_->messages[stored].published =
        host_->route(host_->exchange_named(exchange), stored);
    routing.mandatory = mandatory;
    routing.confirmed = client.confirms || own.transacted;
    live::publish(*host_, own, ++host_->published, stored);
    closes_channel(*host_, own, own.publishes[own.publishes.size() - 1]);
  });
}

void LiveBroker::commit(ChannelId channel) {
  on_channel(*host_, channel, [&](Channel& own) {
    for (const PendingPublish& publish : own.publishes) {
      std::erase_if(host_->messages[publish.route].published.targets,
                    [&](const Routing::Target& target) {
                      return !host_->queues[target.queue].exists() &&
                             !host_->queues[target.queue].state->down;
                    });
    }
    live::commit(own);
  });
}

void LiveBroker::rollback(ChannelId channel) {
  on_channel(*host_, channel, [&](Channel& own) { live::rollback(*host_, own); });
}

void LiveBroker::qos(ChannelId channel, Index prefetch) {
  host_->live_channels.at(channel).prefetch = prefetch;
}

std::optional<ConsumerId> LiveBroker::consume(ChannelId channel, const std::string& queue,
                                              bool auto_ack) {
  std::optional<ConsumerId> consumer;
  on_channel(*host_, channel, [&](const Channel& /*own*/) {
    const Queue& source = host_->queues[host_->existing_queue(queue)];
    if (!can_consume(*host_, source)) return;
    const Index prefetch =
        effective_prefetch(host_->live_channels[channel].prefetch, auto_ack, source.settings->type);
    Subscription& subscription =
        host_->add_subscription(channel, {source.index, auto_ack, prefetch});
    live::consume(*host_, subscription);
    consumer = subscription.index;
  });
  return consumer;
}

void LiveBroker::cancel(ChannelId channel, ConsumerId consumer) {
  on_channel(*host_, channel, [&](const Channel& own) {
    if (std::ranges::count(own.subscriptions, consumer) == 0 ||
        !host_->subscriptions[consumer].state->subscribed)
      return;
    host_->consumers[consumer].prefetch = 0;  // Even if its connection dies unnoticed.
    live::cancel(*host_, host_->subscriptions[consumer]);
  });
}

bool LiveBroker::get(ChannelId channel, const std::string& queue, bool auto_ack) {
  bool has_message = false;
  on_channel(*host_, channel, [&](const Channel& /*own*/) {
    const Index source = host_->existing_queue(queue);
    has_message = is_available(*host_, host_->queues[source]) &&
                  live::get(*host_, host_->add_subscription(channel, {source, auto_ack, 0}));
  });
  return has_message;
}

void LiveBroker::ack(ChannelId channel, Index tag, bool multiple) {
  send_settlement(*host_, channel, Settlement{.tag = tag, .multiple = multiple});
}

void LiveBroker::nack(ChannelId channel, Index tag, bool requeue, bool multiple) {
  send_settlement(
      *host_, channel,
      Settlement{
          .tag = tag, .disposition = disposition_for(requeue), .multiple = multiple, .by_nack = 1});
}

void LiveBroker::reject(ChannelId channel, Index tag, bool requeue) {
  send_settlement(*host_, channel, Settlement{.tag = tag, .disposition = disposition_for(requeue)});
}

void LiveBroker::go_down(Index node, Outage outage) {
  live::go_down(*host_, node, outage);
  come_to_rest(*host_);
}

void LiveBroker::restart(Index node) {
  live::restart(*host_, node);
  come_to_rest(*host_);
}

void LiveBroker::notice_dead_connections() {
  for (Queue& queue : host_->queues) {
    while (!queue.dead.empty() && is_available(*host_, queue))
      notice_dead_connection(*host_, queue, 0);
  }
  come_to_rest(*host_);
}

void LiveBroker::advance_clock(Milliseconds time) {
  host_->now += time;
  come_to_rest(*host_);
}

}  // namespace ackcheck::live
