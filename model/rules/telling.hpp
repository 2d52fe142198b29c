// How a step tells an observer what happens. In the search this compiles to nothing.
#pragma once

#include "state.hpp"

namespace ackcheck::ACKCHECK_RULES {

using Party = RawEvent::Party;

inline Party at_place(Index place) { return {Party::Kind::Place, place}; }
inline Party at_exchange(Index exchange) { return {Party::Kind::Exchange, exchange}; }
inline Party at_node(Index node) { return {Party::Kind::Node, node}; }
inline Party at(const Queue& queue) { return at_place(queue.plan->place); }
inline Party at(const Producer& producer) { return at_place(producer.index); }
inline Party at(const Publisher& publisher) { return {Party::Kind::Publisher, publisher.index}; }
inline Party at(const Instance& instance) { return {Party::Kind::Instance, instance.index}; }

inline bool is_observed(const System& sys) { return !kPacked && sys.events != nullptr; }

// A macro, so that the event is not even built unless someone listens.
#define ACKCHECK_TELL(sys, event_kind, ...)                                  \
  do {                                                                       \
    if (is_observed(sys)) [[unlikely]] {                                     \
      (sys).events->push_back({.kind = EventKind::event_kind, __VA_ARGS__}); \
    }                                                                        \
  } while (false)

inline void note_ending(System& sys, Ending ending) { sys.coverage.endings.insert(ending); }

inline void note_reached(System& sys, Threshold threshold, Index place) {
  sys.coverage.reached[place].insert(threshold);
}

}  // namespace ackcheck::ACKCHECK_RULES
