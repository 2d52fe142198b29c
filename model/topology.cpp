#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <algorithm>
#include <set>
#include <utility>

namespace ackcheck {
namespace {

// Empty words count, but the empty key has no words at all (P12).
std::vector<std::string_view> words_of(std::string_view key) {
  std::vector<std::string_view> words;
  if (key.empty()) return words;
  for (std::size_t dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.')) {
    words.push_back(key.substr(0, dot));
    key.remove_prefix(dot + 1);
  }
  words.push_back(key);
  return words;
}

constexpr auto kBuiltIn = std::to_array<std::pair<std::string_view, ExchangeType>>({
    {"", ExchangeType::Direct},
    {"amq.direct", ExchangeType::Direct},
    {"amq.topic", ExchangeType::Topic},
    {"amq.fanout", ExchangeType::Fanout},
    {"amq.headers", ExchangeType::Headers},
    {"amq.match", ExchangeType::Headers},
});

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

bool topic_matches(std::string_view pattern, std::string_view key) {
  const std::vector<std::string_view> words = words_of(key);
  // matched[n]: the pattern so far can match the first n words.
  std::vector<bool> matched(words.size() + 1);
  matched[0] = true;
  for (const std::string_view part : words_of(pattern)) {
    if (part == "#") {
      for (std::size_t n = 1; n <= words.size(); ++n) matched[n] = matched[n] || matched[n - 1];
      continue;
    }
    for (std::size_t n = words.size(); n > 0; --n) {
      matched[n] = matched[n - 1] && (part == "*" || part == words[n - 1]);
    }
    matched[0] = false;
  }
  return matched.back();
}

bool headers_match(const Binding& binding, const HeaderTable& headers) {
  const bool any = binding.match == HeaderMatch::Any || binding.match == HeaderMatch::AnyWithX;
  const bool with_x =
      binding.match == HeaderMatch::AllWithX || binding.match == HeaderMatch::AnyWithX;
  for (const auto& [name, wanted] : binding.headers) {
    if (name.starts_with("x-") && !with_x) continue;  // P15
    const auto found = headers.find(name);
    const bool matches =
        found != headers.end() &&
        (std::holds_alternative<std::monostate>(wanted) || found->second == wanted);
    if (matches == any) return any;
  }
  return !any;  // P14: with no criteria, all matches everything and any nothing.
}

Topology::Topology(const Design& design) {
  for (const Exchange& exchange : design.exchanges) {
    exchanges_[add_exchange(exchange.name)] = {.declared = exchange};
  }
  for (const auto& [name, type] : kBuiltIn) {
    ExchangeNode& node = exchanges_[add_exchange(std::string(name))];
    node.declared.type = type;
    node.declared.durable = node.exists = node.built_in = true;
  }
  for (const Exchange& exchange : design.exchanges) {
    const unsigned index = exchange_index(exchange.name);
    if (exchange.alternate_exchange) {
      const unsigned alternate = add_exchange(*exchange.alternate_exchange);
      if (exchange.unknown.empty()) exchanges_[index].alternate = alternate;
    }
    for (const Binding& binding : exchange.bindings) {
      add_edge({add_exchange(binding.exchange), index, false, &binding}, binding.key);
    }
  }
  for (unsigned index = 0; index < design.queues.size(); ++index) {
    const Queue& queue = design.queues[index];
    queue_indexes_.emplace(queue.name, index);
    add_edge({exchange_index(""), index, true, nullptr}, queue.name);  // P8
    for (const Binding& binding : queue.bindings) {
      add_edge({add_exchange(binding.exchange), index, true, &binding}, binding.key);
    }
    if (queue.dead_letter_exchange) add_exchange(*queue.dead_letter_exchange);
  }
  for (const Producer& producer : design.producers) add_exchange(producer.exchange);
  for (const Consumer& consumer : design.consumers) {
    for (const HandlerSteps& steps : step_lists_of(consumer)) {
      for (const HandlerStep& step : steps) add_exchange(step.publish.exchange);
    }
  }
  wrong_key_ = find_wrong_key(*this, design);
}

unsigned Topology::add_exchange(const std::string& name) {
  const auto [found, added] = exchange_indexes_.emplace(name, exchanges_.size());
  if (added) {
    exchanges_.push_back({.declared = {.name = name}, .exists = false});
    exact_edges_.emplace_back();
    word_edges_.emplace_back();
    pattern_edges_.emplace_back();
  }
  return found->second;
}

void Topology::add_edge(const Edge& edge, const std::string& key) {
  const ExchangeNode& source = exchanges_[edge.source];
  if (!source.exists || !source.declared.unknown.empty()) return;
  const ExchangeType type = source.declared.type;
  const bool exact = type == ExchangeType::Direct ||
                     (type == ExchangeType::Topic && key.find_first_of("*#") == std::string::npos);
  std::vector<unsigned>* list = exact ? &exact_edges_[edge.source][key] : nullptr;
  if (type == ExchangeType::Topic && !exact) {
    for (const std::string_view word : words_of(key)) {
      if (word == "*" || word == "#") continue;
      std::vector<unsigned>& same_word = word_edges_[edge.source][word];
      if (list == nullptr || same_word.size() < list->size()) list = &same_word;
    }
  }
  (list == nullptr ? pattern_edges_[edge.source] : *list).push_back(edges_.size());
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
  std::vector<unsigned> matching;
  if (const auto exact = exact_edges_[exchange].find(key); exact != exact_edges_[exchange].end()) {
    matching = exact->second;
  }
  const ExchangeType type = exchanges_[exchange].declared.type;
  for (const unsigned index : pattern_edges_[exchange]) {
    const Binding& binding = *edges_[index].binding;
    if (type == ExchangeType::Fanout ||
        (type == ExchangeType::Topic && topic_matches(binding.key, key)) ||
        (type == ExchangeType::Headers && headers_match(binding, headers))) {
      matching.push_back(index);
    }
  }
  for (const std::string_view word : words_of(key)) {
    const auto same_word = word_edges_[exchange].find(word);
    if (same_word == word_edges_[exchange].end()) continue;
    std::ranges::copy_if(same_word->second, std::back_inserter(matching), [&](unsigned index) {
      return topic_matches(edges_[index].binding->key, key);
    });
  }
  std::ranges::sort(matching);
  matching.erase(std::unique(matching.begin(), matching.end()), matching.end());
  return matching;
}

Topology::Reach Topology::reach(const std::string& exchange, const std::string& key,
                                const HeaderTable& headers) const {
  Reach reach;
  std::set<unsigned> exchanges_seen;
  std::set<unsigned> queues_seen;
  std::vector<unsigned> alternates;
  const auto follow = [&](std::vector<unsigned> waiting, std::vector<unsigned>& queues) {
    while (!waiting.empty()) {
      const unsigned at = waiting.back();
      waiting.pop_back();
      if (!exchanges_[at].exists || !exchanges_seen.insert(at).second) continue;  // P6, P9
      reach.exchanges.push_back(at);
      const std::vector<unsigned> matching = matching_edges(at, key, headers);
      const std::optional<unsigned> alternate = exchanges_[at].alternate;
      if (matching.empty() && alternate) alternates.push_back(*alternate);  // P10, P11
      for (const unsigned index : matching) {
        const Edge& edge = edges_[index];
        if (!edge.to_queue) {
          waiting.push_back(edge.destination);
        } else if (queues_seen.insert(edge.destination).second) {
          queues.push_back(edge.destination);
        }
      }
    }
  };
  follow({exchange_index(exchange)}, reach.queues);
  while (!alternates.empty()) follow(std::exchange(alternates, {}), reach.alternate_queues);
  return reach;
}

}  // namespace ackcheck
