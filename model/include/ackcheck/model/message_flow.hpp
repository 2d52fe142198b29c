// How messages flow through a design, as one graph. A vertex is a message that is sent to an
// exchange, or one that has arrived in a queue, each with its key and headers.
#pragma once

#include <ackcheck/model/topology.hpp>

namespace ackcheck {

// Where a message is published, and with what.
struct Address {
  std::string exchange;
  std::string key;
  HeaderTable headers;

  friend bool operator<(const Address& a, const Address& b) {
    return std::tie(a.exchange, a.key, a.headers) < std::tie(b.exchange, b.key, b.headers);
  }
};

// Where the queue sends the dead letter of a message that came by this address, if it sends any.
std::optional<Address> dead_letter_address(const Queue& queue, const Address& arrived);
// Where a handler's step sends such a message.
Address onward_address(const Publish& step, const Address& arrived);

class MessageFlow {
 public:
  struct Vertex {
    Index queue = kNone;    // None while it is being sent.
    Address address;        // In a queue, it has no exchange.
    Topology::Reach reach;  // Of one that is being sent.
  };
  enum class By : std::uint8_t {
    Start,
    // Into a queue
    Binding,
    AlternateExchange,
    // Out of one
    Handler,
    FailureSteps,
    DeadLetter
  };
  struct Edge {
    By by = By::Start;
    Index publish = kNone;  // Its number among the publish steps of all the queue's consumers.
  };
  struct Step {
    const Vertex& from;
    Edge edge;
    const Vertex& to;
  };

  // Both must outlive it. A queue is followed out of with no more than so many keys.
  MessageFlow(const Design& design, const Topology& topology, Index most_keys = kUnlimited);
  MessageFlow(const MessageFlow&) = delete;
  ~MessageFlow();

  // Each adds a vertex with all that follows from it, unless it is there, and returns its number.
  Index send(const Address& address);
  Index arrive(Index queue, const Address& address);
  // A vertex stays where it is as others are added.
  [[nodiscard]] const Vertex& operator[](Index vertex) const;

  // Depth first, in the order of bindings and steps. Calls visit for each start, and for each edge
  // that it follows. Neither may add a vertex.
  void walk(std::span<const Index> starts, const std::function<bool(const Step&)>& follows,
            const std::function<void(const Step&)>& visit) const;

 private:
  struct Graph;

  Index find_or_add(Index queue, Address address);
  void add_edges_from(Index vertex);
  Index completed(Index vertex);

  const Design* design_;
  const Topology* topology_;
  Index most_keys_;
  std::unique_ptr<Graph> graph_;
};

}  // namespace ackcheck
