#include <fmt/format.h>

#include <ackcheck/model/formats/tree.hpp>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

using Json = nlohmann::ordered_json;

// Lets the parser read a text in place, and tells how far it has come.
class TextBuffer : public std::streambuf {
 public:
  explicit TextBuffer(std::string_view text) : text_(text) {
    // A stream buffer never writes to its get area.
    char* const begin = const_cast<char*>(text.data());  // NOLINT(*-const-cast)
    setg(begin, begin, std::next(begin, std::ssize(text)));
  }

  // The line of the last character that was read.
  int line() {
    const auto read = static_cast<std::size_t>(std::max<std::ptrdiff_t>(gptr() - eback(), 1)) - 1;
    line_ += line_at(text_.substr(counted_), read - counted_) - 1;
    counted_ = read;
    return line_;
  }

 private:
  std::string_view text_;
  std::size_t counted_ = 0;
  int line_ = 1;
};

// One pass over a JSON text. Without a source it only checks the syntax and the limits, so that
// a file past them is refused before it takes any memory.
class JsonPass : public nlohmann::json_sax<Json> {
 public:
  JsonPass(std::string_view text, std::shared_ptr<const Source> source)
      : buffer_(text), source_(std::move(source)) {
    std::istream stream(&buffer_);
    Json::sax_parse(stream, this);
  }

  [[nodiscard]] const std::string& syntax_error() const { return syntax_error_; }
  [[nodiscard]] const std::string& limit_error() const { return limit_error_; }
  int line() { return buffer_.line(); }
  Node take_root() { return std::move(open_.front().items.at(0)); }

  bool null() final { return add(Node::Kind::Null, "null"); }
  bool boolean(bool value) final { return add(Node::Kind::Scalar, value ? "true" : "false"); }
  bool number_integer(std::int64_t value) final { return number(value); }
  bool number_unsigned(std::uint64_t value) final { return number(value); }
  bool number_float(double /*value*/, const std::string& text) final {
    return add(Node::Kind::Scalar, text);
  }
  bool string(std::string& text) final { return add(Node::Kind::Scalar, text, true); }
  bool binary(binary_t& /*bytes*/) final { return false; }
  bool start_object(std::size_t /*size*/) final { return open(Node::Kind::Map); }
  bool start_array(std::size_t /*size*/) final { return open(Node::Kind::List); }
  bool end_object() final { return close(); }
  bool end_array() final { return close(); }

  bool key(std::string& text) final {
    if (source_) {
      key_ = text;
      key_line_ = line();
    }
    return true;
  }

  bool parse_error(std::size_t /*offset*/, const std::string& token,
                   const nlohmann::detail::exception& error) final {
    // The library's message goes on to repeat the text, which may be a password.
    std::string_view message = error.what();
    message = message.substr(0, message.find("; last read"));
    const std::size_t dash = message.find(" - ");
    syntax_error_ =
        dash == std::string_view::npos ? "a number is too large" : message.substr(dash + 3);
    if (message.ends_with("invalid literal")) {
      syntax_error_ = token.ends_with('/') ? "JSON has no comments"
                                           : "this is no value; text goes in double quotes";
    }
    if (token.find(',') != std::string::npos && (token.ends_with('}') || token.ends_with(']'))) {
      syntax_error_ += "; is there a comma too many?";
    }
    return false;
  }

 private:
  bool number(auto value) { return add(Node::Kind::Scalar, std::to_string(value)); }

  bool add(Node::Kind kind, std::string_view text, bool quoted = false) {
    if (++values_ > kMaxJsonValues) {
      limit_error_ = fmt::format("the file has more than the limit of {} values", kMaxJsonValues);
    }
    if (source_) {
      Node& parent = open_.back();
      parent.items.push_back({.kind = kind,
                              .quoted = quoted,
                              .line = parent.is_map() ? key_line_ : line(),
                              .key = parent.is_map() ? key_ : "",
                              .text = std::string(text),
                              .source = source_});
    }
    return limit_error_.empty();
  }

  bool open(Node::Kind kind) {
    if (++depth_ > kMaxNesting) {
      limit_error_ = fmt::format("the nesting is deeper than the limit of {}", kMaxNesting);
    }
    if (!add(kind, "")) return false;
    if (source_) {
      Node container = std::move(open_.back().items.back());
      open_.push_back(std::move(container));
    }
    return true;
  }

  bool close() {
    --depth_;
    if (!source_) return true;
    Node container = std::move(open_.back());
    open_.pop_back();
    if (container.is_map()) refuse_repeated_keys(container);
    container.items.shrink_to_fit();
    open_.back().items.back() = std::move(container);
    return true;
  }

  TextBuffer buffer_;
  std::shared_ptr<const Source> source_;
  std::vector<Node> open_ = {Node::list()};
  std::string key_;
  int key_line_ = 1;
  std::size_t values_ = 0;
  std::size_t depth_ = 0;
  std::string syntax_error_;
  std::string limit_error_;
};

Json json_of(const Node& node) {
  if (node.is_nothing()) return nullptr;
  if (node.is_scalar()) {
    return node.quoted || !Json::accept(node.text) ? Json(node.text) : Json::parse(node.text);
  }
  Json json = node.is_map() ? Json::object() : Json::array();
  for (const Node& item : node.items) {
    (node.is_map() ? json[item.key] : json.emplace_back()) = json_of(item);
  }
  return json;
}

}  // namespace

bool is_json(std::string_view text) { return JsonPass(text, nullptr).syntax_error().empty(); }

Node parse_json(std::string_view text, const std::string& file) {
  JsonPass check(text, nullptr);
  const Location at{file, check.line()};
  if (!check.limit_error().empty()) throw InputError(at, check.limit_error());
  if (text.find('\0') != std::string_view::npos) {
    throw InputError({file, line_at(text, text.find('\0'))},
                     "this is not UTF-8 text (it may be UTF-16); save the file as UTF-8");
  }
  if (!check.syntax_error().empty())
    throw InputError(at, "not valid JSON: " + check.syntax_error());
  return JsonPass(text, std::make_shared<const Source>(Source{file})).take_root();
}

std::string to_json_line(const Node& node) { return json_of(node).dump(); }

std::string to_json(const Node& node) { return json_of(node).dump(2) + "\n"; }

}  // namespace ackcheck::formats
