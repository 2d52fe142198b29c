#include <fmt/format.h>
#include <yaml.h>

#include <ackcheck/model/formats/tree.hpp>
#include <algorithm>
#include <set>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

// What the tree needs of a libyaml event.
struct Token {
  yaml_event_type_t type = YAML_NO_EVENT;
  int line = 1;
  std::string anchor;
  std::string tag;
  std::string text;
  bool plain = false;
};

// libyaml's events are a C union, and its text is unsigned bytes.
// NOLINTBEGIN(*-pro-type-union-access, *-pro-type-reinterpret-cast)
std::string text_of(const yaml_char_t* bytes) {
  return bytes == nullptr ? "" : reinterpret_cast<const char*>(bytes);
}

Token token_of(const yaml_event_t& event) {
  Token token{.type = event.type, .line = static_cast<int>(event.start_mark.line) + 1};
  const auto& data = event.data;
  if (event.type == YAML_ALIAS_EVENT) token.anchor = text_of(data.alias.anchor);
  if (event.type == YAML_SEQUENCE_START_EVENT) token.anchor = text_of(data.sequence_start.anchor);
  if (event.type == YAML_MAPPING_START_EVENT) token.anchor = text_of(data.mapping_start.anchor);
  if (event.type == YAML_SCALAR_EVENT) {
    token.anchor = text_of(data.scalar.anchor);
    token.tag = text_of(data.scalar.tag);
    token.text.assign(reinterpret_cast<const char*>(data.scalar.value), data.scalar.length);
    token.plain = data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  }
  return token;
}

void set_input(yaml_parser_t& parser, std::string_view text) {
  yaml_parser_set_input_string(
      &parser, reinterpret_cast<const yaml_char_t*>(text.empty() ? "" : text.data()), text.size());
}
// NOLINTEND(*-pro-type-union-access, *-pro-type-reinterpret-cast)

std::string_view line_of(std::string_view text, std::size_t index) {
  for (; index > 0 && !text.empty(); --index) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return text.substr(0, text.find('\n'));
}

constexpr std::string_view kStarHint = R"(a key that starts with * needs quotes, as in "*.paid")";

constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr std::string_view kSpaceHint =
    "a no-break space (U+00A0) is not a space to YAML; retype it";

// Messages never repeat the text, which may be a password.
class YamlReader {
 public:
  YamlReader(std::string_view text, const Source& source)
      : text_(text), source_(std::make_shared<const Source>(source)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    set_input(parser_, text);
  }
  ~YamlReader() { yaml_parser_delete(&parser_); }
  YamlReader(const YamlReader&) = delete;
  YamlReader(YamlReader&&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  YamlReader& operator=(YamlReader&&) = delete;

  std::vector<Node> documents() {
    if (text_.size() > kMaxYamlBytes) fail_size(1);
    std::vector<Node> documents;
    for (Token token = next(); token.type != YAML_STREAM_END_EVENT; token = next()) {
      if (token.type == YAML_DOCUMENT_START_EVENT) documents.push_back(read(next(), 0));
    }
    return documents;
  }

 private:
  [[noreturn]] void fail(int line, const std::string& cause) const {
    Node{.line = line, .source = source_}.fail(cause);
  }

  [[noreturn]] void fail_size(int line) const {
    fail(line, fmt::format("the YAML is past the limit of {} MiB or {} values, with its aliases "
                           "expanded",
                           kMaxYamlBytes >> 20U, kMaxYamlValues));
  }

  [[noreturn]] void fail_syntax() const {
    const std::string_view problem = parser_.problem == nullptr ? "no memory" : parser_.problem;
    if (parser_.error == YAML_READER_ERROR) {
      fail(line_at(text_, parser_.problem_offset),
           fmt::format("this is not UTF-8 text ({}); save the file as UTF-8", problem));
    }
    const std::string_view context = parser_.context == nullptr ? "" : parser_.context;
    // A bracket or quote that stays open is only noticed further down.
    const bool left_open = context.ends_with("flow sequence") ||
                           context.ends_with("flow mapping") || context.ends_with("flow node") ||
                           context.ends_with("quoted scalar") || context.ends_with("simple key");
    std::size_t index = (left_open ? parser_.context_mark : parser_.problem_mark).line;
    while (index > 0 && line_of(text_, index).empty()) --index;
    const std::string_view line = line_of(text_, index);
    std::string hint;
    if (context.ends_with("alias")) {
      hint = kStarHint;
    } else if (line.find('\t') < line.find_first_not_of(" \t")) {
      hint = "indent with spaces, not tabs";
    } else if (line.starts_with("```")) {
      hint = "take out the Markdown fence";
    } else if (line.find(kNoBreakSpace) != std::string_view::npos ||
               (index > 0 &&
                line_of(text_, index - 1).find(kNoBreakSpace) != std::string_view::npos)) {
      hint = kSpaceHint;
    } else if (line.find('#') != std::string_view::npos &&
               line.find_first_of("[{") < line.find('#')) {
      hint = R"(a # starts a comment unless it is in quotes, as in "#")";
    }
    fail(static_cast<int>(index) + 1,
         fmt::format("not valid YAML: {}{}{}{}{}", problem, context.empty() ? "" : " ", context,
                     hint.empty() ? "" : "; ", hint));
  }

  Token next() {
    yaml_event_t event;
    if (yaml_parser_parse(&parser_, &event) == 0) fail_syntax();
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> owner(&event, yaml_event_delete);
    return token_of(event);
  }

  void count(std::size_t bytes, std::size_t depth, int line) {
    if (depth > kMaxNesting) {
      fail(line, fmt::format("the nesting is deeper than the limit of {}", kMaxNesting));
    }
    bytes_ += bytes;
    if (++values_ > kMaxYamlValues || bytes_ > kMaxYamlBytes) fail_size(line);
  }

  void count_copy(const Node& node, std::size_t depth, int line) {
    count(node.key.size() + node.text.size(), depth, line);
    for (const Node& item : node.items) count_copy(item, depth + 1, line);
  }

  Node read(Token token, std::size_t depth) {
    if (token.type == YAML_ALIAS_EVENT) {
      const auto found = anchors_.find(token.anchor);
      if (found == anchors_.end()) {
        fail(token.line, fmt::format("this alias has no anchor before it; {}", kStarHint));
      }
      count_copy(found->second, depth, token.line);
      return found->second;
    }
    count(token.text.size(), depth, token.line);
    Node node{.line = token.line, .source = source_};
    if (token.type == YAML_SEQUENCE_START_EVENT) {
      node.kind = Node::Kind::List;
      for (Token item = next(); item.type != YAML_SEQUENCE_END_EVENT; item = next()) {
        node.items.push_back(read(std::move(item), depth + 1));
      }
    } else if (token.type == YAML_MAPPING_START_EVENT) {
      read_members(node, depth + 1);
    } else {
      read_scalar(node, token);
    }
    if (!token.anchor.empty()) {
      count_copy(node, depth, token.line);
      anchors_[token.anchor] = node;
    }
    return node;
  }

  static void read_scalar(Node& node, Token& token) {
    if (!token.tag.empty() && !token.tag.starts_with("tag:yaml.org,2002:")) {
      node.fail("text that starts with ! needs quotes");
    }
    node.kind = Node::Kind::Scalar;
    node.quoted = !token.plain || token.tag == YAML_STR_TAG;
    node.text = std::move(token.text);
    if (node.quoted) return;
    if (node.text.starts_with(kNoBreakSpace) || node.text.find(":\u00A0") != std::string::npos) {
      node.fail(std::string(kSpaceHint));
    }
    if (node.text.empty()) node.kind = Node::Kind::Blank;
    if (node.text == "~" || (node.text.size() == 4 && lower_case(node.text) == "null")) {
      node.kind = Node::Kind::Null;
    }
  }

  void read_members(Node& map, std::size_t depth) {
    map.kind = Node::Kind::Map;
    std::vector<Node> merged;
    for (Token token = next(); token.type != YAML_MAPPING_END_EVENT; token = next()) {
      const int line = token.line;
      Node key = read(std::move(token), depth);
      if (key.is_list() || key.is_map()) fail(line, "a key must be text; put it in quotes");
      Node value = read(next(), depth);
      value.line = line;
      if (key.text != "<<" || key.quoted) {
        map.add(std::move(key.text), std::move(value));
      } else if (value.is_list()) {
        std::ranges::move(value.items, std::back_inserter(merged));
      } else {
        merged.push_back(std::move(value));
      }
    }
    refuse_repeated_keys(map);
    if (!merged.empty()) merge(map, merged);
  }

  // A map's own keys win, then those of the earliest map that is merged in.
  static void merge(Node& map, std::vector<Node>& merged) {
    std::set<std::string> keys;
    for (const Node& member : map.items) keys.insert(member.key);
    for (Node& other : merged) {
      if (!other.is_map()) other.fail("<< takes a map or a list of maps");
      for (Node& member : other.items) {
        if (keys.insert(member.key).second) map.items.push_back(std::move(member));
      }
    }
  }

  std::string_view text_;
  std::shared_ptr<const Source> source_;
  yaml_parser_t parser_{};
  std::map<std::string, Node> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

std::vector<Node> parse_yaml(std::string_view text, const Source& source) {
  return YamlReader(text, source).documents();
}

}  // namespace ackcheck::formats
