// The live host's tables: they grow as clients declare and publish, and what is over is used again.
#include "host.hpp"

namespace ackcheck::live {

Host::Host(const BrokerSettings& given, Chooser& source)
    : Host(std::make_unique<const BrokerSettings>(given), source) {}

Host::Host(std::unique_ptr<const BrokerSettings> kept, Chooser& source)
    : Broker{*kept}, own_settings(std::move(kept)) {
  chooser = &source;
  for (const auto& [name, type] : kBuiltInExchanges) {
    const Index index = exchange_named(std::string(name));
    own_exchange_settings[index] = {.built_in = true};
    live_exchanges[index].declared.type = type;
  }
}

// One that is only named does not exist.
Index Host::exchange_named(const std::string& name) {
  const auto [found, is_new] = exchange_indexes.try_emplace(name, live_exchanges.size());
  if (is_new) {
    live_exchanges.emplace_back();
    exchanges.emplace_back();
    own_exchange_settings.push_back({.exists = false});
    exchange_settings = own_exchange_settings;
  }
  return found->second;
}

Index Host::existing_queue(const std::string& name) const {
  const auto found = queue_indexes.find(name);
  if (found == queue_indexes.end() || !queues[found->second].exists())
    throw std::out_of_range("no queue " + name);
  return found->second;
}

Index Host::add_queue(const std::string& name) {
  const auto [found, is_new] = queue_indexes.try_emplace(name, queues.size());
  if (is_new) {
    QueueSettings& own = live_queues.emplace_back().declared.settings;
    own.declared_by_consumer = true;
    queues.push_back({&own, found->second});
    mirrors.emplace_back();
  }
  return found->second;
}

Subscription& Host::add_subscription(Index channel, const ConsumerSettings& consumer) {
  if (free_subscriptions.empty()) {
    free_subscriptions.push_back(subscriptions.size());
    subscriptions.emplace_back();
    consumers.emplace_back();
  }
  const Index index = free_subscriptions.back();
  free_subscriptions.pop_back();
  consumers[index] = consumer;
  live_queues[consumer.queue].subscriptions.push_back(index);
  queues[consumer.queue].subscriptions = live_queues[consumer.queue].subscriptions;
  live_channels[channel].subscriptions.push_back(index);
  channels[channel].subscriptions = live_channels[channel].subscriptions;
  return subscriptions[index] = {&consumers[index], index, channel, index};
}

void Host::bind(Index exchange, LiveExchange::Bound bound) {
  LiveExchange& source = live_exchanges[exchange];
  source.bindings.push_back(std::move(bound));
  if (source.index) source.index->add(source.bindings.size() - 1, source.bindings.back().binding);
  ++topology;
}

void Host::unbind_all_to(Index destination, bool to_queue) {
  for (LiveExchange& source : live_exchanges) {
    const auto leads_there = [&](const LiveExchange::Bound& bound) {
      return bound.destination == destination && bound.to_queue == to_queue;
    };
    if (std::erase_if(source.bindings, leads_there) > 0) source.index.reset();
  }
  ++topology;
}

const BindingIndex& Host::index_of(Index exchange) {
  LiveExchange& source = live_exchanges[exchange];
  if (!source.index) {
    source.index.emplace(source.declared.type);
    for (Index at = 0; at < source.bindings.size(); ++at)
      source.index->add(at, source.bindings[at].binding);
  }
  return *source.index;
}

Index Host::store(StoredMessage message) {
  if (free_messages.empty()) {
    messages.push_back(std::move(message));
    return messages.size() - 1;
  }
  const Index index = free_messages.back();
  free_messages.pop_back();
  messages[index] = std::move(message);
  return index;
}

Routing Host::route(Index exchange, Index message) {
  const StoredMessage& stored = messages[message];
  Routing routing = {.exchange = exchange};
  std::set<Index> passed;
  std::set<Index> reached;
  const auto reach = [&](Index source, Index queue) {
    // It takes no heed of QueueState::unbound, since lost bindings are gone from its own tables.
    if (!queues[queue].exists() && !is_bound(*this, source, queues[queue])) return false;
    if (stored.died_in.contains(queue)) {
      routing.cycles = true;
    } else if (reached.insert(queue).second) {
      routing.targets.push_back({queue, message});
    }
    return true;
  };
  const auto follow = [&](Index at, bool /*by_alternate*/, auto go_on_to) {
    // The default exchange has a binding to every queue, under its name (P8).
    if (at == exchange_indexes.at("")) {
      const auto queue = queue_indexes.find(stored.message.key);
      return queue != queue_indexes.end() && reach(at, queue->second);
    }
    bool matched = false;
    for (const Index number : index_of(at).matching(stored.message.key, stored.message.headers)) {
      const LiveExchange::Bound& bound = live_exchanges[at].bindings[number];
      if (!bound.to_queue) go_on_to(bound.destination);
      matched |= !bound.to_queue || reach(at, bound.destination);
    }
    return matched;
  };
  const auto alternate = [&](Index at) {
    const std::optional<std::string>& name = live_exchanges[at].declared.alternate_exchange;
    return name ? exchange_named(*name) : kNone;
  };
  route_message(
      exchange, [&](Index at) { return exchange_exists(*this, at) && passed.insert(at).second; },
      follow, alternate);
  return routing;
}

void Host::drop_what_is_unused() {
  drop_unused_subscriptions();
  // Only once they have doubled, so that it takes constant time for each message.
  if (free_messages.empty() && messages.size() > 2 * messages_in_use) drop_unused_messages();
}

void Host::drop_unused_messages() {
  std::vector<bool> used(messages.size());
  for (const Queue& queue : queues) {
    for (const Entry& entry : queue.entries) used[entry.copy.kind] = true;
    for (const DeadLetter& letter : queue.leaving) used[letter.copy.kind] = true;
  }
  for (const Channel& channel : channels) {
    for (const PendingPublish& publish : channel.publishes) used[publish.route] = true;
  }
  for (Index index = 0; index < messages.size(); ++index) {
    if (used[index]) continue;
    messages[index] = {};
    free_messages.push_back(index);
  }
  messages_in_use = messages.size() - free_messages.size();
  ++topology;  // Dead letters that were only routed are gone too.
}

void Host::drop_unused_subscriptions() {
  for (Queue& queue : queues) {
    std::erase_if(live_queues[queue.index].subscriptions, [&](Index index) {
      const Subscription& subscription = subscriptions[index];
      if (subscription.is_in_use() ||
          std::ranges::count(queue.dead, index, &DeadConnection::consumer) > 0) {
        return false;
      }
      std::erase(live_channels[subscription.channel].subscriptions, index);
      channels[subscription.channel].subscriptions =
          live_channels[subscription.channel].subscriptions;
      free_subscriptions.push_back(index);
      return true;
    });
    queue.subscriptions = live_queues[queue.index].subscriptions;
  }
}

}  // namespace ackcheck::live
