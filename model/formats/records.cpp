#include "records.hpp"

#include <fmt/format.h>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

[[noreturn]] void fail_unknown(const Node& member, const Keys& keys, std::string_view what) {
  Words names;
  for (const Key* key : keys) names.push_back(key->name);
  const std::string cause = fmt::format("unknown key {} in {}", in_quotes(member.key), what);
  const std::string typed = lower_case(member.key);
  if (typed.starts_with("x-")) {
    const std::string bare = typed == "x-queue-type" ? "type" : typed.substr(2);
    if (std::ranges::find(names, bare) != names.end()) {
      member.fail(fmt::format("{}, whose keys have no x- prefix; did you mean {}?", cause,
                              in_quotes(bare)));
    }
  }
  if (member.kind == Node::Kind::Blank && typed.find(':') != std::string::npos) {
    member.fail(cause + "; a colon needs a space after it");
  }
  const std::string hint = did_you_mean(member.key, names);
  member.fail(cause + (hint.empty() ? "; it takes " + one_of(names) : hint));
}

}  // namespace

std::vector<const Node*> match_keys(const Node& map, const Keys& keys, std::string_view what) {
  if (!map.is_map() && !map.is_nothing()) map.fail_type(fmt::format("the keys of {}", what));
  std::vector<const Node*> given(keys.size());
  for (const Node& member : map.items) {
    const auto key = std::ranges::find(keys, lower_case(member.key), &Key::name);
    if (key == keys.end()) fail_unknown(member, keys, what);
    const Node*& slot = given[static_cast<std::size_t>(key - keys.begin())];
    if (slot != nullptr) fail_repeated(member, slot->line);
    slot = &member;
  }
  for (std::size_t index = 0; index < keys.size(); ++index) {
    if (given[index] != nullptr && given[index]->kind == Node::Kind::Null) given[index] = nullptr;
    if (given[index] == nullptr && keys[index]->required) {
      map.fail(fmt::format("{} needs the key {}", what, in_quotes(keys[index]->name)));
    }
  }
  return given;
}

void note_origin(Origins& origins, std::string_view key, const Node& value) {
  origins.emplace(key, value.origin());
  if (!value.is_list()) return;
  for (std::size_t index = 0; index < value.items.size(); ++index) {
    const Node& item = value.items[index];
    if (item.line != value.line) origins.emplace(fmt::format("{}.{}", key, index), item.origin());
  }
}

Node schema_of_record(const Keys& keys) {
  Node properties = Node::map();
  Node needed = Node::list();
  for (const Key* key : keys) {
    Node& property = properties.add(std::string(key->name), key->schema());
    property.add("description", Node::string(std::string(key->help)));
    if (key->range.min != Range{}.min)
      property.add("minimum", Codec<std::int64_t>::write(key->range.min));
    if (key->range.max != Range{}.max)
      property.add("maximum", Codec<std::int64_t>::write(key->range.max));
    if (key->required) {
      needed.items.push_back(Node::string(std::string(key->name)));
    } else if (!key->default_value.is_nothing()) {
      property.add("default", key->default_value);
    }
  }
  Node schema = Node::map();
  schema.add("type", Node::list({Node::string("object"), Node::string("null")}));
  schema.add("properties", std::move(properties));
  if (!needed.items.empty()) schema.add("required", std::move(needed));
  schema.add("additionalProperties", Codec<bool>::write(false));
  return schema;
}

}  // namespace ackcheck::formats
