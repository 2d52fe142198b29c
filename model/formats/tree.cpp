#include <fmt/format.h>

#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <fstream>
#include <iostream>
#include <locale>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

void stamp_with(Node& node, const std::shared_ptr<const Source>& source, int line) {
  if (node.source) return;
  node.source = source;
  node.line = line;
  for (Node& item : node.items) stamp_with(item, source, line);
}

}  // namespace

Node Node::plain(std::string text) { return {.kind = Kind::Scalar, .text = std::move(text)}; }

Node Node::string(std::string text) {
  return {.kind = Kind::Scalar, .quoted = true, .text = std::move(text)};
}

Node Node::list(std::vector<Node> items) { return {.kind = Kind::List, .items = std::move(items)}; }

Node Node::map() { return {.kind = Kind::Map}; }

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Node::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

Node* Node::find(std::string_view name) {
  const auto found = std::ranges::find(items, name, &Node::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

Node& Node::add(std::string name, Node value) {
  value.key = std::move(name);
  return items.emplace_back(std::move(value));
}

Origin Node::origin() const {
  if (!source) return {};
  return {{source->file, line}, source->label, source->policy};
}

void Node::stamp(const Origin& origin) {
  if (origin.at.file.empty()) return;
  stamp_with(*this,
             std::make_shared<const Source>(Source{origin.at.file, origin.source, origin.policy}),
             origin.at.line);
}

void Node::relabel(std::string label, std::shared_ptr<const Policy> policy) {
  source =
      std::make_shared<const Source>(Source{origin().at.file, std::move(label), std::move(policy)});
}

void Node::fail(const std::string& cause) const {
  const Origin from = origin();
  throw InputError(from.at, from.source.empty() ? cause : from.source + ": " + cause);
}

void Node::fail_type(const std::string& wanted, const std::string& hint) const {
  const std::string subject = key.empty() ? "this item" : in_quotes(key);
  if (kind == Kind::Blank) {
    fail(subject + " has no value; it takes " + wanted +
         R"(. A # starts a comment unless it is in quotes, and empty text is written "")");
  }
  std::string found = in_quotes(text);
  if (kind == Kind::Null) found = "null";
  if (kind == Kind::List) found = "a list";
  if (kind == Kind::Map) found = "a map";
  fail(fmt::format("{} takes {}, not {}{}", subject, wanted, found, hint));
}

const std::string& Node::as_text() const {
  if (!is_scalar()) fail_type("text");
  return text;
}

bool Node::as_bool() const {
  const auto value = parse_bool(text);
  if (!value) fail_type("true or false", did_you_mean(text, {"true", "false"}));
  return *value;
}

std::int64_t Node::as_integer() const {
  const auto value = parse_integer(text);
  if (!value) fail_type("a whole number of up to 18 digits");
  return *value;
}

bool operator==(const Node& a, const Node& b) {
  return a.kind == b.kind && a.quoted == b.quoted && a.text == b.text &&
         std::ranges::equal(a.items, b.items,
                            [](const Node& x, const Node& y) { return x.key == y.key && x == y; });
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::string digits(text.starts_with('+') ? text.substr(1) : text);
  std::erase(digits, '_');
  if (digits.ends_with(".0")) digits.resize(digits.size() - 2);
  return parse_number<std::int64_t>(digits);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::use_facet<std::ctype<char>>(std::locale::classic())
      .tolower(lower.data(), std::to_address(lower.end()));
  return lower;
}

Input read_input(const std::filesystem::path& path) {
  Input input{.name = path == "-" ? "<stdin>" : path.string()};
  const auto fail = [&](const std::string& cause) { throw InputError({input.name, 1}, cause); };
  std::ifstream file;
  if (path != "-") file.open(path, std::ios::binary);
  std::istream& stream = path == "-" ? std::cin : file;
  std::string block(std::size_t{1} << 16U, '\0');
  while (stream) {
    stream.read(block.data(), static_cast<std::streamsize>(block.size()));
    input.text.append(block, 0, static_cast<std::size_t>(stream.gcount()));
    if (input.text.size() > kMaxFileBytes) {
      fail(fmt::format("the file is larger than the limit of {} MiB", kMaxFileBytes >> 20U));
    }
  }
  if (!stream.eof()) fail("cannot read the file: " + std::generic_category().message(errno));
  return input;
}

bool looks_like_json(std::string_view text, const std::string& file) {
  return (lower_case(file).ends_with(".json") && text.find('{') != std::string_view::npos) ||
         is_json(text);
}

Node parse_document(std::string_view text, const std::string& file) {
  // JSON is YAML but for its escapes, and exports are far larger than any YAML that people write.
  std::vector<Node> documents;
  if (looks_like_json(text, file)) {
    documents.push_back(parse_json(text, file));
  } else {
    documents = parse_yaml(text, {file});
  }
  std::erase_if(documents, [](const Node& document) {
    return !document.is_scalar() && document.items.empty();
  });
  if (documents.empty()) throw InputError({file, 1}, "the file is empty");
  if (documents.size() > 1) documents[1].fail("a second YAML document starts here; keep one");
  return std::move(documents.front());
}

Node load_document(const std::filesystem::path& path) {
  const Input input = read_input(path);
  return parse_document(input.text, input.name);
}

Node* member_of(Node& map, std::string_view key) {
  const auto found =
      std::ranges::find(map.items, key, [](const Node& member) { return lower_case(member.key); });
  return map.is_map() && found != map.items.end() ? &*found : nullptr;
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

void refuse_repeated_keys(const Node& map) {
  std::unordered_map<std::string_view, int> lines;
  for (const Node& member : map.items) {
    const auto [first, added] = lines.emplace(member.key, member.line);
    if (!added) fail_repeated(member, first->second);
  }
}

void fail_repeated(const Node& member, int first_line) {
  member.fail(
      fmt::format("repeated key {}, first given on line {}", in_quotes(member.key), first_line));
}

}  // namespace ackcheck::formats
