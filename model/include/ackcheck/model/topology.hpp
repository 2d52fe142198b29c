// Routing: which queues a message reaches.
#pragma once

#include <ackcheck/model/design.hpp>
#include <string_view>
#include <unordered_map>

namespace ackcheck {

bool topic_matches(std::string_view pattern, std::string_view key);
bool headers_match(const Binding& binding, const HeaderTable& headers);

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
  // A key that only catch-all bindings match.
  [[nodiscard]] const std::string& wrong_key() const { return wrong_key_; }

 private:
  unsigned add_exchange(const std::string& name);
  void add_edge(const Edge& edge, const std::string& key);

  std::vector<ExchangeNode> exchanges_;
  std::vector<Edge> edges_;
  std::unordered_map<std::string, unsigned> exchange_indexes_;
  std::unordered_map<std::string, unsigned> queue_indexes_;
  // Per exchange: the edges that match one key exactly, and those that have to be tried.
  std::vector<std::unordered_map<std::string, std::vector<unsigned>>> exact_edges_;
  std::vector<std::vector<unsigned>> pattern_edges_;
  // A topic pattern with a plain word is only tried on keys that have that word.
  std::vector<std::unordered_map<std::string_view, std::vector<unsigned>>> word_edges_;
  std::string wrong_key_;
};

}  // namespace ackcheck
