#include <ackcheck/broker/exchanges.hpp>
#include <algorithm>

namespace ackcheck {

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
    // Headers that start with x- count only where the binding says so (P15).
    if (name.starts_with("x-") && !with_x) continue;
    const auto found = headers.find(name);
    const bool matches =
        found != headers.end() &&
        (std::holds_alternative<std::monostate>(wanted) || found->second == wanted);
    if (matches == any) return any;
  }
  return !any;  // P14: with no criteria, all matches everything and any nothing.
}

void BindingIndex::add(Index number, const Binding& binding) {
  const bool is_pattern =
      type_ == ExchangeType::Topic && binding.key.find_first_of("*#") != std::string::npos;
  Bindings* list = &others_;
  if (is_pattern) {
    for (const std::string_view word : words_of(binding.key)) {
      if (word == "*" || word == "#") continue;
      Bindings& same_word = by_word_[word];
      if (list == &others_ || same_word.size() < list->size()) list = &same_word;
    }
  } else if (type_ == ExchangeType::Direct || type_ == ExchangeType::Topic) {
    list = &by_key_[binding.key];
  }
  list->emplace_back(number, &binding);
}

Indexes BindingIndex::matching(const std::string& key, const HeaderTable& headers) const {
  Indexes numbers;
  const auto try_each = [&](const Bindings& bindings) {
    for (const auto& [number, binding] : bindings) {
      if (type_ == ExchangeType::Fanout ||
          (type_ == ExchangeType::Topic && topic_matches(binding->key, key)) ||
          (type_ == ExchangeType::Headers && headers_match(*binding, headers))) {
        numbers.push_back(number);
      }
    }
  };
  if (const auto exact = by_key_.find(key); exact != by_key_.end()) {
    for (const auto& [number, binding] : exact->second) numbers.push_back(number);
  }
  try_each(others_);
  for (const std::string_view word : words_of(key)) {
    if (const auto same = by_word_.find(word); same != by_word_.end()) try_each(same->second);
  }
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

}  // namespace ackcheck
