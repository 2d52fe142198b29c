// Exchanges come and go, and a routing that was worked out in advance has to heed that.
#pragma once

#include <ackcheck/broker/exchanges.hpp>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "host.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline bool exchange_exists(const Broker& broker, Index exchange) {
  return broker.exchange_settings[exchange].exists &&
         !(broker.settings.exchanges_may_vanish && broker.exchanges[exchange].gone);
}

inline void declare_exchange(Broker& broker, const Channel& channel, Index exchange) {
  if (!broker.settings.exchanges_may_vanish || !broker.exchanges[exchange].gone) return;
  broker.exchanges[exchange].gone = 0;
  notify(broker, event::ExchangeDeclared{channel, exchange});
}

// The last node is down, which ends transient exchanges (R4), or the only one has lost its disk.
inline void lose_exchanges(Broker& broker, bool durable_too) {
  if (!broker.settings.exchanges_may_vanish) return;
  for (Index index = 0; index < broker.exchange_settings.size(); ++index) {
    const ExchangeSettings& exchange = broker.exchange_settings[index];
    if (exchange.built_in || (exchange.survives_restart && !durable_too)) continue;
    if (!exchange_exists(broker, index)) continue;
    broker.exchanges[index] = {.gone = 1, .was_gone = 1};
    notify(broker, event::ExchangeDeleted{index});
  }
  for (Queue& queue : broker.queues) queue.state->unbound = queue.exists();
}

// The bindings of a queue that is down stay, even if the queue will not be back (C9).
inline bool is_bound(const Broker& broker, Index exchange, const Queue& queue) {
  if (!queue.exists() && !queue.state->down) return false;
  const ExchangeSettings& source = broker.exchange_settings[exchange];
  return !queue.state->unbound || source.survives_restart || source.built_in;
}

inline bool is_linked(const Broker& broker, Index source, Index destination) {
  return !broker.settings.exchanges_may_vanish ||
         (!broker.exchanges[source].was_gone && !broker.exchanges[destination].was_gone);
}

// Returns the mask of the hops that a message passes now.
inline std::uint64_t passed_hops(const Broker& broker, const Routing& routing) {
  const std::vector<Routing::Hop>& hops = routing.hops;
  std::uint64_t passed = 0;
  const auto enter = [&](Index at) {
    if (!exchange_exists(broker, hops[at].exchange)) return false;
    return (std::exchange(passed, passed | 1ULL << at) >> at & 1) == 0;
  };
  const auto follow = [&](Index at, bool /*by_alternate*/, auto go_on_to) {
    const Routing::Hop& hop = hops[at];
    bool matched = false;
    for (const Index queue : hop.queues)
      matched |= is_bound(broker, hop.exchange, broker.queues[queue]);
    for (const Index next : hop.next_hops) {
      if (!is_linked(broker, hop.exchange, hops[next].exchange)) continue;
      matched = true;
      go_on_to(next);
    }
    return matched;
  };
  route_message<boost::container::small_vector<Index, 4>>(
      0, enter, follow, [&](Index at) { return hops[at].alternate; });
  return passed;
}

// Calls visit(queue, kind of copy) for each queue that is reached now, and returns how many.
Index for_each_target(Broker& broker, const Routing& routing, auto visit) {
  const std::uint64_t passed = routing.hops.empty() ? 0 : passed_hops(broker, routing);
  Index count = 0;
  for (const Routing::Target& target : routing.targets) {
    Queue& queue = broker.queues[target.queue];
    bool reached = routing.hops.empty();
    for (const Index hop : target.from_hops) {
      reached |= (passed >> hop & 1) != 0 && is_bound(broker, routing.hops[hop].exchange, queue);
    }
    if (!reached) continue;
    ++count;
    visit(queue, small(target.copy_kind));
  }
  return count;
}

}  // namespace ackcheck::ACKCHECK_HOST
