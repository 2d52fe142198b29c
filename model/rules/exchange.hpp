// Exchanges: where a message goes when parts of the topology have vanished.
#pragma once

#include "telling.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline bool exchange_exists(const System& sys, Index exchange) {
  return sys.plan.exchanges[exchange].exists &&
         !(sys.plan.exchanges_may_vanish && sys.exchanges[exchange].gone);
}

inline void declare_exchange(System& sys, Index exchange, Party client) {
  if (!sys.plan.exchanges_may_vanish || !sys.exchanges[exchange].gone) return;
  sys.exchanges[exchange].gone = 0;
  ACKCHECK_TELL(sys, Declared, .actor = client, .other = at_exchange(exchange));
}

// The last node is down (R4), or the only one has lost its disk.
inline void lose_exchanges(System& sys, bool durable_too) {
  if (!sys.plan.exchanges_may_vanish) return;
  for (Index index = 0; index < sys.plan.exchanges.size(); ++index) {
    const ExchangeSettings& exchange = sys.plan.exchanges[index];
    if (exchange.built_in || (exchange.survives_restart && !durable_too)) continue;
    if (!exchange_exists(sys, index)) continue;
    sys.exchanges[index] = {.gone = 1, .was_gone = 1};
    ACKCHECK_TELL(sys, Deleted, .actor = at_exchange(index));
  }
  for (Queue& queue : sys.queues) queue.state->unbound = queue.exists();
}

inline bool is_bound(const System& sys, Index exchange, const Queue& queue) {
  if (!queue.exists() && !queue.state->down) return false;  // C9
  return !queue.state->unbound || sys.plan.exchanges[exchange].survives_restart ||
         sys.plan.exchanges[exchange].built_in;
}

inline bool is_linked(const System& sys, Index source, Index destination) {
  return !sys.plan.exchanges_may_vanish ||
         (!sys.exchanges[source].was_gone && !sys.exchanges[destination].was_gone);
}

// Returns the mask of the hops that a message passes now.
inline std::uint64_t passed_hops(const System& sys, const Route& route) {
  std::uint64_t seen = 0;
  std::uint64_t passed = 0;
  for (std::uint64_t waiting = route.hops.empty() ? 0 : 1; waiting != 0; waiting &= ~seen) {
    const int index = std::countr_zero(waiting);
    const Route::Hop& hop = route.hops[index];
    seen |= 1ULL << index;
    if (!exchange_exists(sys, hop.exchange)) continue;  // P6
    passed |= 1ULL << index;
    bool matched = false;
    for (const Index queue : hop.queues) matched |= is_bound(sys, hop.exchange, sys.queues[queue]);
    for (const Index next : hop.next_hops) {
      if (!is_linked(sys, hop.exchange, route.hops[next].exchange)) continue;
      matched = true;  // P10: even if that exchange routes nowhere.
      waiting |= 1ULL << next;
    }
    if (!matched && hop.alternate != kNone) waiting |= 1ULL << hop.alternate;  // P5, P11
  }
  return passed;
}

// Calls visit(queue, copy kind) for each queue that the route reaches now, and returns how many.
Index for_each_target(System& sys, const Route& route, auto visit) {
  const std::uint64_t passed = passed_hops(sys, route);
  Index count = 0;
  for (const Route::Target& target : route.targets) {
    Queue& queue = sys.queues[target.queue];
    bool reached = route.hops.empty();
    for (const Index hop : target.from_hops) {
      reached |= (passed >> hop & 1) != 0 && is_bound(sys, route.hops[hop].exchange, queue);
    }
    if (!reached) continue;
    ++count;
    visit(queue, target.copy_kind);
  }
  return count;
}

}  // namespace ackcheck::ACKCHECK_RULES
