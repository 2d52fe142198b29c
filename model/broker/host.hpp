// All that the broker needs of its host, which defines these functions after including the rules.
// The rules are compiled once for each host, so none of these costs a call.
#pragma once

#include "events.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Clients and observers.
template <class Reply>
void send(Broker& broker, Channel& channel, const Reply& reply);
template <class Event>
void notify(Broker& broker, const Event& event);
inline const ConsumerSettings& consumer_settings(const Broker& broker, Index consumer);
inline Small next_tag(Broker& broker, Channel& channel, const Subscription& subscription);

// Routing. That of a publish stays the same once the broker has taken it.
inline const Routing& routing_of(const Broker& broker, const PendingPublish& publish);
inline const Routing& dead_letter_routing(Broker& broker, const Queue& queue, Copy copy,
                                          Removal reason);

// What a copy is.
inline bool is_persistent(const Broker& broker, const Queue& queue, Copy copy);
inline Index priority_of(const Broker& broker, Copy copy);

// Time. Whether the head of a queue with a TTL has run out of it by this moment of a step.
inline bool has_head_expired(Broker& broker, Queue& queue, Question moment);

// Chance, beside the Chooser. Returns one of the subscribers.
inline Index choose_subscriber(Broker& broker, const Queue& queue, Question question,
                               std::span<const Index> subscribers);

// A search may leave out runs that others stand for. A host that does not gives these answers.
namespace shortcut {

inline bool stores_nothing(const Broker& broker, const Queue& queue,
                           const Routing& routing);                                  // No.
inline bool is_never_used(const Broker& broker, const Queue& queue);                 // No.
inline bool is_too_many(Broker& broker, Index alike);                                // No.
inline bool ends_refusals(Broker& broker, const Channel& channel, Index message);    // No.
inline bool was_on(Broker& broker, const Subscription& subscription, Index node);    // No.
inline bool hands_nothing_over(const Broker& broker, const Queue& queue);            // No.
inline bool merges(const Broker& broker, Queue& queue, const DeadConnection& dead);  // No.
inline Index single_out(const Broker& broker, Queue& queue, Index dead);  // The same one.
inline void count_delivery(const Broker& broker, const Queue& queue, Small& count);  // Adds one.
inline void prepare_stop(Broker& broker);                                            // Nothing.
inline void tell_nodes_apart(Broker& broker, Index count);                           // Nothing.

}  // namespace shortcut
}  // namespace ackcheck::ACKCHECK_HOST
