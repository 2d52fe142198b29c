// What the readers of YAML, JSON and settings share.
#pragma once

#include <ackcheck/model/formats/tree.hpp>
#include <charconv>

namespace ackcheck::formats {

// Unset unless all of the text is one such number.
template <class Number>
std::optional<Number> parse_number(std::string_view text, auto... base) {
  Number value{};
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base...);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

// The member with a key of the format, in any letter case, or null.
Node* member_of(Node& map, std::string_view key);

// Whether the text is JSON as far as the limits let it be read.
bool is_json(std::string_view text);
int line_at(std::string_view text, std::size_t offset);
void refuse_repeated_keys(const Node& map);
[[noreturn]] void fail_repeated(const Node& member, int first_line);

}  // namespace ackcheck::formats
