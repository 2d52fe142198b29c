// Small parts of messages to users.
#pragma once

#include <ackcheck/model/names.hpp>
#include <string>
#include <vector>

namespace ackcheck {

using Words = std::vector<std::string_view>;

// In double quotes, with control characters escaped, and cut short if very long.
std::string in_quotes(std::string_view text);

// "a, b or c".
std::string one_of(const Words& words);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string_view> closest(std::string_view word, const Words& candidates);

// `; did you mean "durable"?`, or nothing.
std::string did_you_mean(std::string_view word, const Words& candidates);

// The `name` of each element.
template <class Range>
Words names_in(const Range& range) {
  Words names;
  names.reserve(range.size());
  for (const auto& element : range) names.emplace_back(element.name);
  return names;
}

}  // namespace ackcheck
