#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <algorithm>
#include <set>
#include <utility>

namespace ackcheck {
namespace {

bool only_catch_alls_match(const Topology& topology, const std::string& key) {
  for (unsigned exchange = 0; exchange < topology.exchanges().size(); ++exchange) {
    const ExchangeType type = topology.exchanges()[exchange].declared.type;
    if (type == ExchangeType::Fanout || type == ExchangeType::Headers) continue;
    for (const unsigned index : topology.matching_edges(exchange, key, {})) {
      const Binding* binding = topology.edges()[index].binding;
      if (binding == nullptr || binding->key.empty() || !topic_matches(binding->key, "")) {
        return false;
      }
    }
  }
  return true;
}

// A word that nothing names, as often as it takes to miss patterns such as "*.*". Only the empty
// key misses "*.#"; if that is bound too, no key is quite wrong.
std::string find_wrong_key(const Topology& topology, const Design& design) {
  std::set<std::string_view> words_in_use;
  std::size_t most_words = 0;
  for (const Topology::Edge& edge : topology.edges()) {
    const auto words =
        words_of(edge.binding ? edge.binding->key : design.queues[edge.destination].name);
    words_in_use.insert(words.begin(), words.end());
    most_words = std::max(most_words, words.size());
  }
  std::string word = "wrong-key";
  while (words_in_use.contains(word)) word += '?';
  std::string key = word;
  for (std::size_t words = 1; words <= most_words + 1; ++words, key += "." + word) {
    if (only_catch_alls_match(topology, key)) return key;
  }
  return only_catch_alls_match(topology, "") ? "" : word;
}

}  // namespace

Topology::Topology(const Design& design) : design_(&design) {
  for (const Exchange& exchange : design.exchanges) {
    exchanges_[add_exchange(exchange.name)] = {.declared = exchange};
  }
  for (const auto& [name, type] : kBuiltInExchanges) {
    ExchangeNode& node = exchanges_[add_exchange(std::string(name))];
    node.declared.type = type;
    node.declared.durable = node.exists = node.built_in = true;
  }
  for (const ExchangeNode& node : exchanges_) bindings_.emplace_back(node.declared.type);
  for (const Exchange& exchange : design.exchanges) {
    const unsigned index = exchange_index(exchange.name);
    if (exchange.alternate_exchange) {
      const unsigned alternate = add_exchange(*exchange.alternate_exchange);
      if (exchange.unknown.empty()) exchanges_[index].alternate = alternate;
    }
    for (const Binding& binding : exchange.bindings) {
      add_edge({add_exchange(binding.exchange), index, false, &binding});
    }
  }
  for (unsigned index = 0; index < design.queues.size(); ++index) {
    const Queue& queue = design.queues[index];
    queue_indexes_.emplace(queue.name, index);
    default_edges_.push_back(edges_.size());
    edges_.push_back({exchange_index(""), index});
    for (const Binding& binding : queue.bindings) {
      add_edge({add_exchange(binding.exchange), index, true, &binding});
    }
    if (queue.dead_letter_exchange) add_exchange(*queue.dead_letter_exchange);
  }
  for (const Producer& producer : design.producers) add_exchange(producer.exchange);
  consumers_.resize(design.queues.size());
  for (const Consumer& consumer : design.consumers) {
    if (const auto queue = queue_index(consumer.queue)) consumers_[*queue].push_back(&consumer);
    for (const HandlerSteps& steps : step_lists_of(consumer)) {
      for (const HandlerStep& step : steps) add_exchange(step.publish.exchange);
    }
  }
  wrong_key_ = find_wrong_key(*this, design);
}

unsigned Topology::add_exchange(const std::string& name) {
  const auto [found, added] = exchange_indexes_.emplace(name, exchanges_.size());
  if (added) exchanges_.push_back({.declared = {.name = name}, .exists = false});
  return found->second;
}

void Topology::add_edge(const Edge& edge) {
  const ExchangeNode& source = exchanges_[edge.source];
  if (!source.exists || !source.declared.unknown.empty()) return;
  bindings_[edge.source].add(edges_.size(), *edge.binding);
  edges_.push_back(edge);
}

unsigned Topology::exchange_index(const std::string& name) const {
  return exchange_indexes_.at(name);
}

std::optional<unsigned> Topology::queue_index(const std::string& name) const {
  const auto found = queue_indexes_.find(name);
  if (found == queue_indexes_.end()) return std::nullopt;
  return found->second;
}

std::vector<unsigned> Topology::matching_edges(unsigned exchange, const std::string& key,
                                               const HeaderTable& headers) const {
  checkpoint();  // Whatever follows messages through a design comes by here.
  const ExchangeNode& node = exchanges_[exchange];
  if (!node.exists) return {};
  if (!node.declared.name.empty()) return bindings_[exchange].matching(key, headers);
  // The default exchange has a binding to every queue, under its name (P8).
  const std::optional<unsigned> queue = queue_index(key);
  return queue ? Indexes{default_edges_[*queue]} : Indexes{};
}

Topology::Reach Topology::reach(const std::string& exchange, const std::string& key,
                                const HeaderTable& headers) const {
  Reach reach;
  std::set<unsigned> exchanges_seen;
  std::set<unsigned> queues_seen;
  route_message(
      exchange_index(exchange),
      [&](Index at) { return exchanges_[at].exists && exchanges_seen.insert(at).second; },
      [&](Index at, bool by_alternate, auto go_on_to) {
        reach.exchanges.push_back(at);
        const std::vector<unsigned> matching = matching_edges(at, key, headers);
        for (const unsigned index : matching) {
          const Edge& edge = edges_[index];
          if (!edge.to_queue) {
            go_on_to(edge.destination);
          } else if (queues_seen.insert(edge.destination).second) {
            (by_alternate ? reach.alternate_queues : reach.queues).push_back(edge.destination);
          }
        }
        return !matching.empty();
      },
      [&](Index at) { return exchanges_[at].alternate.value_or(kNone); });
  return reach;
}

bool Topology::is_opaque(const Reach& reach) const {
  return std::ranges::any_of(reach.exchanges, [&](unsigned exchange) {
    return !exchanges_[exchange].declared.unknown.empty();
  });
}

Digraph Topology::exchange_graph() const {
  std::vector<Digraph::Edge> links;
  for (const Edge& edge : edges_) {
    if (!edge.to_queue) links.emplace_back(edge.source, edge.destination);
  }
  for (Index exchange = 0; exchange < exchanges_.size(); ++exchange) {
    if (const auto alternate = exchanges_[exchange].alternate)
      links.emplace_back(exchange, *alternate);
  }
  std::ranges::sort(links);
  return {static_cast<Index>(exchanges_.size()), links};
}

Design Topology::excerpt(const std::set<unsigned>& exchanges,
                         std::span<const unsigned> queues) const {
  Design part = {.broker = design_->broker, .check = design_->check};
  for (const unsigned index : exchanges) {
    if (index < design_->exchanges.size()) part.exchanges.push_back(design_->exchanges[index]);
  }
  for (const unsigned index : queues) {
    part.queues.push_back(design_->queues[index]);
    for (const Consumer* consumer : consumers_[index]) part.consumers.push_back(*consumer);
  }
  return part;
}

void keep_bindings_if(Design& design, const std::function<bool(const Binding&)>& is_kept) {
  for (Exchange& exchange : design.exchanges)
    std::erase_if(exchange.bindings, std::not_fn(is_kept));
  for (Queue& queue : design.queues) std::erase_if(queue.bindings, std::not_fn(is_kept));
}

}  // namespace ackcheck
