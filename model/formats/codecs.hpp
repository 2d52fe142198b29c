// How each type of value is read from a tree, written to one, and described in the JSON Schema.
#pragma once

#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <span>

namespace ackcheck::formats {

// Each has `static T read(const Node&)`, `static Node write(const T&)` and `static Node schema()`.
template <class T>
struct Codec;

Node schema_of_type(const char* type);
Node schema_of_words(const Words& words);
Node schema_of_list(Node item);
Node schema_of_either(std::vector<Node> choices);

// One value stands for a list of one.
std::span<const Node> items_of(const Node& node);
// The index of the word that the node holds, in any letter case.
std::size_t read_word(const Node& node, const Words& words);

template <>
struct Codec<bool> {
  static bool read(const Node& node) { return node.as_bool(); }
  static Node write(bool value) { return Node::plain(value ? "true" : "false"); }
  static Node schema() { return schema_of_type("boolean"); }
};

template <>
struct Codec<std::string> {
  static std::string read(const Node& node);
  static Node write(const std::string& value) { return Node::string(value); }
  static Node schema() {
    return schema_of_either({schema_of_type("string"), schema_of_type("number")});
  }
};

template <>
struct Codec<std::int64_t> {
  static std::int64_t read(const Node& node) { return node.as_integer(); }
  static Node write(std::int64_t value) { return Node::plain(std::to_string(value)); }
  static Node schema() { return schema_of_type("integer"); }
};

template <>
struct Codec<unsigned> : Codec<std::int64_t> {
  static unsigned read(const Node& node);
};

// A time or a rate.
template <>
struct Codec<double> {
  static double read(const Node& node);
  static Node write(double value);
  static Node schema() { return schema_of_type("number"); }
};

template <Tabled Enum>
struct Codec<Enum> {
  static Words words() { return names_in(table_of(Enum{})); }
  static Enum read(const Node& node) { return static_cast<Enum>(read_word(node, words())); }
  static Node write(Enum value) { return Node::string(std::string(name_of(value))); }
  static Node schema() { return schema_of_words(words()); }
};

template <class T>
struct Codec<std::optional<T>> {
  static T read(const Node& node) { return Codec<T>::read(node); }
  static Node write(const std::optional<T>& value) {
    return value ? Codec<T>::write(*value) : Node{};
  }
  static Node schema() { return Codec<T>::schema(); }
};

template <class T>
struct Codec<std::vector<T>> {
  static std::vector<T> read(const Node& node) {
    std::vector<T> values;
    for (const Node& item : items_of(node)) values.push_back(Codec<T>::read(item));
    return values;
  }
  static Node write(const std::vector<T>& values) {
    Node list = Node::list();
    for (const T& value : values) list.items.push_back(Codec<T>::write(value));
    return list;
  }
  static Node schema() {
    return schema_of_either({schema_of_list(Codec<T>::schema()), Codec<T>::schema()});
  }
};

// A list of names, or `all` or `none`, for which true and false also serve.
template <class Enum>
struct Codec<EnumSet<Enum>> {
  static EnumSet<Enum> read(const Node& node) {
    const std::string word = lower_case(node.text);
    if (word == "all" || parse_bool(word) == true) return EnumSet<Enum>::all();
    EnumSet<Enum> set;
    if (word == "none" || parse_bool(word) == false) return set;
    for (const Enum value : Codec<std::vector<Enum>>::read(node)) set.insert(value);
    return set;
  }
  static Node write(EnumSet<Enum> set) { return Codec<std::vector<Enum>>::write(set.values()); }
  static Node schema() {
    return schema_of_either({schema_of_list(Codec<Enum>::schema()), Codec<Enum>::schema(),
                             schema_of_words({"all", "none"}), Codec<bool>::schema()});
  }
};

template <>
struct Codec<HeaderTable> {
  static HeaderTable read(const Node& node);
  static Node write(const HeaderTable& headers);
  static Node schema() { return schema_of_type("object"); }
};

// A number, or a word for kUnlimited.
template <const std::string_view& word>
struct CountOr {
  static unsigned read(const Node& node) {
    const std::string text = lower_case(node.text);
    if (text == "forever" || text == "unlimited") return kUnlimited;
    if (!parse_integer(text)) {
      node.fail_type("a whole number or " + std::string(word), did_you_mean(text, {word}));
    }
    return Codec<unsigned>::read(node);
  }
  static Node write(unsigned count) {
    return count == kUnlimited ? Node::string(std::string(word)) : Codec<unsigned>::write(count);
  }
  static Node schema() {
    return schema_of_either({Codec<unsigned>::schema(), schema_of_words({word})});
  }
};

// A number of nodes, or a list of their names.
struct NodeCount : Codec<std::optional<unsigned>> {
  static unsigned read(const Node& node) {
    return node.is_list() ? static_cast<unsigned>(node.items.size()) : Codec<unsigned>::read(node);
  }
  static Node schema() {
    return schema_of_either({Codec<unsigned>::schema(), schema_of_list(schema_of_type("string"))});
  }
};

// The version spans two fields of Broker.
struct VersionCodec {
  static void read(const Node& node, Broker& broker);
  static Node write(const Broker& broker);
  static Node schema();
};

}  // namespace ackcheck::formats
