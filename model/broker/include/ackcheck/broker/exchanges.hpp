// How exchanges route a message. The ids are rows of docs/broker-behaviour.md.
#pragma once

#include <ackcheck/broker/routing.hpp>
#include <unordered_map>

namespace ackcheck {

inline constexpr auto kBuiltInExchanges = std::to_array<std::pair<std::string_view, ExchangeType>>({
    {"", ExchangeType::Direct},
    {"amq.direct", ExchangeType::Direct},
    {"amq.topic", ExchangeType::Topic},
    {"amq.fanout", ExchangeType::Fanout},
    {"amq.headers", ExchangeType::Headers},
    {"amq.match", ExchangeType::Headers},
});

// Empty words count, but the empty key has no words at all (P12).
std::vector<std::string_view> words_of(std::string_view key);
bool topic_matches(std::string_view pattern, std::string_view key);
bool headers_match(const Binding& binding, const HeaderTable& headers);

// The bindings from one exchange, each under a number of the caller's choice.
class BindingIndex {
 public:
  explicit BindingIndex(ExchangeType type) : type_(type) {}

  // The binding must outlive its place in the index.
  void add(Index number, const Binding& binding);
  // The numbers of those that match, rising.
  [[nodiscard]] Indexes matching(const std::string& key, const HeaderTable& headers) const;

 private:
  using Bindings = std::vector<std::pair<Index, const Binding*>>;

  ExchangeType type_;
  std::unordered_map<std::string_view, Bindings> by_key_;  // Those that match one key exactly.
  // A topic pattern with a plain word is only tried on keys that have that word.
  std::unordered_map<std::string_view, Bindings> by_word_;
  Bindings others_;
};

// Takes a message through exchanges, from the first. The caller says what they are:
//
//   enter(exchange)     Whether it exists (P6) and the message has not passed it yet (P9).
//   follow(exchange, by_alternate, go_on_to)
//                       Takes each binding that matches, and calls go_on_to(next) for one that
//                       leads to an exchange. Returns whether there was any.
//   alternate(exchange) Its alternate exchange, or kNone.
//
// An alternate gets the message only if no binding matches (P5, P11), and a binding to an exchange
// counts even if that routes nowhere (P10). Alternates are followed after all else.
template <class Stack = Indexes>
void route_message(Index first, auto enter, auto follow, auto alternate) {
  Stack waiting = {first};
  Stack alternates;
  for (bool by_alternate = false; !waiting.empty(); by_alternate = true) {
    while (!waiting.empty()) {
      const Index exchange = waiting.back();
      waiting.pop_back();
      if (!enter(exchange)) continue;
      if (follow(exchange, by_alternate, [&](Index next) { waiting.push_back(next); })) continue;
      if (const Index spare = alternate(exchange); spare != kNone) alternates.push_back(spare);
    }
    std::swap(waiting, alternates);
  }
}

// The queues that a dead letter may not go to: it is dropped where it would come to a queue that it
// has died in (D17), unless it has been rejected since (D18).
template <class QueueSet>
QueueSet deaths_after(QueueSet earlier, Index queue, bool rejected) {
  if (rejected) return {};
  earlier.insert(queue);
  return earlier;
}

}  // namespace ackcheck
