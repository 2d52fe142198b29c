// Routing: which queues a message reaches.
#pragma once

#include <ackcheck/broker/exchanges.hpp>
#include <ackcheck/model/design.hpp>
#include <ackcheck/model/graph.hpp>
#include <set>

namespace ackcheck {

// The exchanges, queues and bindings of a design, indexed. The design must outlive it.
class Topology {
 public:
  // Queues have the indexes of design.queues. Exchanges have those of design.exchanges; the
  // built-in ones and those that are named but never declared follow.
  struct ExchangeNode {
    Exchange declared;
    bool exists = true;
    bool built_in = false;
    std::optional<unsigned> alternate;
  };
  struct Edge {
    unsigned source = 0;
    unsigned destination = 0;
    bool to_queue = true;
    const Binding* binding = nullptr;  // Null for the default exchange's implicit bindings.
  };
  struct Reach {
    std::vector<unsigned> queues;            // Through ordinary bindings alone.
    std::vector<unsigned> alternate_queues;  // Only by way of an alternate exchange.
    std::vector<unsigned> exchanges;         // All that the message passes.

    [[nodiscard]] std::vector<unsigned> all_queues() const {
      std::vector<unsigned> all = queues;
      all.insert(all.end(), alternate_queues.begin(), alternate_queues.end());
      return all;
    }
  };

  explicit Topology(const Design& design);

  [[nodiscard]] const std::vector<ExchangeNode>& exchanges() const { return exchanges_; }
  [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }
  // Any name that the design uses has an index.
  [[nodiscard]] unsigned exchange_index(const std::string& name) const;
  [[nodiscard]] std::optional<unsigned> queue_index(const std::string& name) const;

  // The indexes of the edges out of an exchange that match a message.
  [[nodiscard]] std::vector<unsigned> matching_edges(unsigned exchange, const std::string& key,
                                                     const HeaderTable& headers) const;
  // Where a message goes while everything that the design declares exists.
  [[nodiscard]] Reach reach(const std::string& exchange, const std::string& key,
                            const HeaderTable& headers = {}) const;
  // Whether the message passes an exchange that the model does not know.
  [[nodiscard]] bool is_opaque(const Reach& reach) const;
  [[nodiscard]] const std::vector<const Consumer*>& consumers_of(unsigned queue) const {
    return consumers_[queue];
  }
  // From each exchange to its alternate, and to those that are bound to it.
  [[nodiscard]] Digraph exchange_graph() const;
  // The design with only these exchanges and queues, the consumers of the queues, and no producer.
  [[nodiscard]] Design excerpt(const std::set<unsigned>& exchanges,
                               std::span<const unsigned> queues) const;
  // A key that only catch-all bindings match.
  [[nodiscard]] const std::string& wrong_key() const { return wrong_key_; }

 private:
  unsigned add_exchange(const std::string& name);
  void add_edge(const Edge& edge);

  const Design* design_;
  std::vector<ExchangeNode> exchanges_;
  std::vector<Edge> edges_;
  std::unordered_map<std::string, unsigned> exchange_indexes_;
  std::unordered_map<std::string, unsigned> queue_indexes_;
  std::vector<BindingIndex> bindings_;  // Per exchange that exists.
  Indexes default_edges_;               // Per queue, as is the next.
  std::vector<std::vector<const Consumer*>> consumers_;
  std::string wrong_key_;
};

void keep_bindings_if(Design& design, const std::function<bool(const Binding&)>& is_kept);

}  // namespace ackcheck
