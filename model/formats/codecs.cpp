#include "codecs.hpp"

#include <fmt/format.h>

#include <cmath>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

// Only what is plainly a number or a truth value is one: 007 and yes stay text.
HeaderValue header_value_of(const Node& node) {
  if (node.kind == Node::Kind::Null) return {};
  if (!node.is_scalar()) node.fail_type("text, a number, true, false or null");
  const std::string& text = node.text;
  if (node.quoted) return text;
  if (const std::string word = lower_case(text); word == "true" || word == "false") {
    return word == "true";
  }
  if (const auto whole = parse_integer(text); whole && std::to_string(*whole) == text)
    return *whole;
  const auto number = parse_number<double>(text);
  const bool is_real = number && std::isfinite(*number) && text.find('.') != std::string::npos;
  return is_real ? HeaderValue(*number) : HeaderValue(text);
}

struct HeaderWriter {
  Node operator()(std::monostate /*void*/) const { return {}; }
  Node operator()(double number) const {
    std::string text = fmt::format("{}", number);
    if (text.find('.') == std::string::npos)
      text.insert(std::min(text.find('e'), text.size()), ".0");
    return Node::plain(text);
  }
  template <class T>
  Node operator()(const T& value) const {
    return Codec<T>::write(value);
  }
};

// The first two numbers of "3.12.4-rc.1".
std::optional<std::pair<unsigned, unsigned>> release_of(std::string_view text) {
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t dot = text.find('.');
  const std::string_view rest = dot == std::string_view::npos ? "" : text.substr(dot + 1);
  const auto first = parse_number<unsigned>(text.substr(0, dot));
  const auto second = parse_number<unsigned>(rest.substr(0, rest.find('.')));
  if (!first || !second) return std::nullopt;
  return std::pair(*first, *second);
}

}  // namespace

Node schema_of_type(const char* type) {
  Node schema = Node::map();
  schema.add("type", Node::string(type));
  return schema;
}

Node schema_of_words(const Words& words) {
  Node schema = Node::map();
  Node& list = schema.add("enum", Node::list());
  for (const std::string_view word : words) list.items.push_back(Node::string(std::string(word)));
  return schema;
}

Node schema_of_list(Node item) {
  Node schema = schema_of_type("array");
  schema.add("items", std::move(item));
  return schema;
}

Node schema_of_either(std::vector<Node> choices) {
  Node schema = Node::map();
  schema.add("anyOf", Node::list(std::move(choices)));
  return schema;
}

std::span<const Node> items_of(const Node& node) {
  if (!node.quoted && node.text.find(',') != std::string::npos) {
    node.fail("several values go in brackets, as in [a, b], and one with a comma in quotes");
  }
  return node.is_list() ? std::span(node.items) : std::span(&node, 1);
}

std::size_t read_word(const Node& node, const Words& words) {
  std::string word = lower_case(node.text);
  std::ranges::replace(word, '_', '-');
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) node.fail_type(one_of(words), did_you_mean(node.text, words));
  return static_cast<std::size_t>(found - words.begin());
}

std::string Codec<std::string>::read(const Node& node) {
  if (!node.quoted && (node.text.starts_with("“") || node.text.starts_with("‘"))) {
    node.fail("curly quotes are not quotes to YAML; retype them as \"");
  }
  return node.as_text();
}

unsigned Codec<unsigned>::read(const Node& node) {
  const std::int64_t value = node.as_integer();
  if (value < 0) node.fail_type("a number that is not negative");
  if (value >= kUnlimited) node.fail_type(fmt::format("a number below {}", kUnlimited));
  return static_cast<unsigned>(value);
}

double Codec<double>::read(const Node& node) {
  constexpr double kMost = 1e9;
  const auto value = parse_number<double>(node.text);
  if (!value || std::clamp(*value, 0.0, kMost) != *value) {
    node.fail_type("a number from 0 to 1000000000, with no unit");
  }
  return *value;
}

Node Codec<double>::write(double value) { return Node::plain(fmt::to_string(value)); }

HeaderTable Codec<HeaderTable>::read(const Node& node) {
  if (!node.is_map()) node.fail_type("a map of headers");
  HeaderTable headers;
  for (const Node& member : node.items) headers[member.key] = header_value_of(member);
  return headers;
}

Node Codec<HeaderTable>::write(const HeaderTable& headers) {
  Node map = Node::map();
  for (const auto& [name, value] : headers) map.add(name, std::visit(HeaderWriter{}, value));
  return map;
}

void VersionCodec::read(const Node& node, Broker& broker) {
  const auto release = release_of(node.text);
  if (release && release < release_of(kVersions.front().name)) {
    broker.version = kVersions.front().value;
    broker.older_version = fmt::format("{}.{}", release->first, release->second);
    return;
  }
  const auto* const found = std::ranges::find(
      kVersions, release, [](const VersionRow& row) { return release_of(row.name); });
  if (found == kVersions.end()) node.fail_type(one_of(names_in(kVersions)) + ", or an older one");
  broker.version = found->value;
}

Node VersionCodec::write(const Broker& broker) {
  const bool older = !broker.older_version.empty() && broker.version == kVersions.front().value;
  return Node::string(older ? broker.older_version : std::string(name_of(broker.version)));
}

Node VersionCodec::schema() {
  Node release = schema_of_type("string");
  release.add("pattern", Node::string(R"(^v?\d+\.\d+(\..*)?$)"));
  return schema_of_either(
      {schema_of_words(names_in(kVersions)), release, schema_of_type("number")});
}

}  // namespace ackcheck::formats
