// Reading, writing and describing a struct by its table of settings.
#pragma once

#include "codecs.hpp"

namespace ackcheck::formats {

struct Range {
  std::int64_t min = std::numeric_limits<std::int64_t>::min();
  std::int64_t max = std::numeric_limits<std::int64_t>::max();
};

// One key of a design file, less its tie to a field.
struct Key {
  std::string_view name;
  std::string_view help;
  Range range;
  bool required = false;
  Node (*schema)() = nullptr;
  Node default_value;
};

template <class Owner>
struct Setting : Key {
  void (*read)(const Node&, Owner&) = nullptr;
  Node (*write)(const Owner&) = nullptr;
  std::optional<std::int64_t> (*number)(const Owner&) = nullptr;  // If the field is a number.
  bool (*is_given)(const Owner&) = nullptr;  // If giving the default differs from giving nothing.
};

template <class Owner>
using Table = std::vector<Setting<Owner>>;

template <class Owner>
const Table<Owner>& table();

template <class Member>
struct MemberTraits;
template <class O, class T>
struct MemberTraits<T O::*> {
  using Owner = O;
  using Type = T;
};

// A row of a table. Its type and its default are those of the field.
template <auto field, class How = Codec<typename MemberTraits<decltype(field)>::Type>>
auto setting(std::string_view name, std::string_view help, Range range = {}) {
  using Owner = typename MemberTraits<decltype(field)>::Owner;
  using Type = typename MemberTraits<decltype(field)>::Type;
  Setting<Owner> row{{name, help, range, false, How::schema, How::write(Owner{}.*field)}};
  row.read = [](const Node& node, Owner& owner) { owner.*field = How::read(node); };
  row.write = [](const Owner& owner) { return How::write(owner.*field); };
  if constexpr (std::is_convertible_v<Type, std::optional<std::int64_t>>) {
    row.number = [](const Owner& owner) -> std::optional<std::int64_t> { return owner.*field; };
  }
  return row;
}

template <class Owner>
Setting<Owner> required(Setting<Owner> row) {
  row.required = true;
  return row;
}

template <class Owner>
Setting<Owner> written_if(bool (*is_given)(const Owner&), Setting<Owner> row) {
  row.is_given = is_given;
  return row;
}

using Keys = std::vector<const Key*>;

// For each of the keys, the member of the map that sets it, or null. Fails on any other member.
std::vector<const Node*> match_keys(const Node& map, const Keys& keys, std::string_view what);
void note_origin(Origins& origins, std::string_view key, const Node& value);
Node schema_of_record(const Keys& keys);

template <class Owner>
const Keys& keys_of() {
  static const Keys keys = [] {
    Keys all;
    for (const Key& key : table<Owner>()) all.push_back(&key);
    return all;
  }();
  return keys;
}

// `what` names such a record in messages: "a queue".
template <class Owner, const std::string_view& what>
struct Record {
  static Owner read(const Node& map) {
    Owner owner;
    const std::vector<const Node*> given = match_keys(map, keys_of<Owner>(), what);
    if constexpr (requires { owner.at; }) owner.at = map.origin().at;
    if constexpr (requires { owner.origins; }) {
      if (map.source && map.source->policy) owner.origins.emplace("", map.origin());
    }
    for (std::size_t index = 0; index < given.size(); ++index) {
      if (given[index] == nullptr) continue;
      const Setting<Owner>& row = table<Owner>()[index];
      row.read(*given[index], owner);
      if constexpr (requires { owner.origins; }) {
        note_origin(owner.origins, row.name, *given[index]);
      }
    }
    return owner;
  }

  static Node write(const Owner& owner) {
    Node map = Node::map();
    for (const Setting<Owner>& row : table<Owner>()) {
      Node value = row.write(owner);
      const bool is_needed = row.required || (row.is_given != nullptr && row.is_given(owner));
      if (!is_needed && value == row.default_value) continue;
      if constexpr (requires { owner.origins; }) {
        const auto origin = owner.origins.find(row.name);
        if (origin != owner.origins.end()) value.stamp(origin->second);
      }
      map.add(std::string(row.name), std::move(value));
    }
    if constexpr (requires { owner.at; }) map.stamp({owner.at});
    if constexpr (requires { owner.origins; }) {
      const auto whole = owner.origins.find("");
      if (whole != owner.origins.end()) map.relabel("", whole->second.policy);
    }
    return map;
  }

  static Node schema() { return schema_of_record(keys_of<Owner>()); }
};

// A map from names to records.
template <class T>
struct ByName {
  static std::vector<T> read(const Node& map) {
    if (!map.is_map() && !map.is_nothing()) map.fail_type("a map from names to settings");
    std::vector<T> records;
    records.reserve(map.items.size());
    for (const Node& member : map.items)
      records.emplace_back(Codec<T>::read(member)).name = member.key;
    return records;
  }
  static Node write(const std::vector<T>& records) {
    Node map = Node::map();
    for (const T& record : records) map.add(record.name, Codec<T>::write(record));
    return map;
  }
  static Node schema() {
    Node schema = schema_of_type("object");
    schema.add("additionalProperties", Codec<T>::schema());
    return schema;
  }
};

}  // namespace ackcheck::formats
