// A YAML or JSON document as a tree that remembers lines and keeps scalars as they were written.
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <filesystem>
#include <memory>
#include <string_view>

namespace ackcheck::formats {

// Input past one of these is refused.
inline constexpr std::size_t kMaxFileBytes = std::size_t{128} << 20U;
inline constexpr std::size_t kMaxYamlBytes = std::size_t{16} << 20U;  // With aliases expanded.
inline constexpr std::size_t kMaxYamlValues = 500'000;                // With aliases expanded.
inline constexpr std::size_t kMaxJsonValues = 3'000'000;
inline constexpr std::size_t kMaxNesting = 64;

struct Source {
  std::string file;
  std::string label;  // As Origin::source.
  std::shared_ptr<const Policy> policy;
};

struct Node {
  // Blank is a key with nothing after it, which may be a slip; Null is written out.
  enum class Kind : std::uint8_t { Null, Blank, Scalar, List, Map };

  Kind kind = Kind::Null;
  bool quoted = false;  // A scalar that is text, whatever it looks like.
  int line = 1;         // In a map, that of its key.
  std::string key;      // In a map.
  std::string text;
  std::vector<Node> items;
  std::shared_ptr<const Source> source;

  static Node plain(std::string text);
  static Node string(std::string text);
  static Node list(std::vector<Node> items = {});
  static Node map();

  [[nodiscard]] bool is_nothing() const { return kind == Kind::Null || kind == Kind::Blank; }
  [[nodiscard]] bool is_scalar() const { return kind == Kind::Scalar; }
  [[nodiscard]] bool is_list() const { return kind == Kind::List; }
  [[nodiscard]] bool is_map() const { return kind == Kind::Map; }

  // The member of a map, or null.
  [[nodiscard]] const Node* find(std::string_view name) const;
  Node* find(std::string_view name);
  Node& add(std::string name, Node value);

  [[nodiscard]] Origin origin() const;
  // Gives an origin to all in the tree that has none.
  void stamp(const Origin& origin);
  void relabel(std::string label, std::shared_ptr<const Policy> policy = nullptr);
  [[noreturn]] void fail(const std::string& cause) const;

  // These take `True`, `yes` and quoted numbers, and fail with the key's name on anything else.
  [[nodiscard]] const std::string& as_text() const;
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_integer() const;
  // Fails with "KEY takes `wanted`, not ...".
  [[noreturn]] void fail_type(const std::string& wanted, const std::string& hint = "") const;

  // Compares values, not origins.
  friend bool operator==(const Node& a, const Node& b);
};

std::optional<bool> parse_bool(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
std::string lower_case(std::string_view text);

struct Input {
  std::string name;  // For messages.
  std::string text;
};
// The path "-" is standard input.
Input read_input(const std::filesystem::path& path);

// Every document of the text, with aliases and merge keys expanded.
std::vector<Node> parse_yaml(std::string_view text, const Source& source);
Node parse_json(std::string_view text, const std::string& file);
bool looks_like_json(std::string_view text, const std::string& file);
// The one document of a text in either language.
Node parse_document(std::string_view text, const std::string& file);

Node load_document(const std::filesystem::path& path);

// Comments to write above keys, by path: {"queues", "jobs", "durable"}.
using Comments = std::map<std::vector<std::string>, std::string>;

std::string to_yaml(const Node& map, const Comments& comments = {});
std::string to_yaml_line(const Node& node);
std::string to_json(const Node& node);
std::string to_json_line(const Node& node);

}  // namespace ackcheck::formats
