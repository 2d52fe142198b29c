// Makes the exchanges, queues and bindings of a design on a real broker, and looks at them.
#pragma once

#include "cluster.hpp"

namespace ackcheck::conformance {

// It does nothing about an exchange that the design does not declare.
void declare_exchange(Connection& connection, const Design& design, const std::string& name);
void bind_exchange(Connection& connection, const Design& design, const Exchange& exchange);
// With its bindings and their exchanges. It lives on the connection's node.
void declare_queue(Connection& connection, const Design& design, const Queue& queue,
                   HeaderTable arguments);

// Mirroring is the one setting that only a policy can make. `nodes` hold the queue.
void mirror_queue(const Cluster& cluster, const Queue& queue, const std::vector<unsigned>& nodes);

// Unlike a passive declare, it does not put off the queue's expiry.
bool queue_exists(Connection& connection, const std::string& queue);

struct Depth {
  bool exists = false;
  std::size_t ready = 0;
  std::size_t consumers = 0;

  friend bool operator==(const Depth&, const Depth&) = default;
};
// Unset for an exclusive queue of another connection.
std::optional<Depth> depth_of(Connection& connection, const std::string& queue);

void delete_all(Connection& connection, const Design& design);

}  // namespace ackcheck::conformance
