#include "overrides.hpp"

#include <fmt/format.h>

#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

std::optional<std::size_t> index_of(std::string_view step) {
  return parse_number<std::size_t>(step);
}

std::string single_quoted(const std::string& text) {
  return "'" + boost::replace_all_copy(text, "'", "''") + "'";
}

// The length of the first step of a path, which may be in quotes.
std::size_t step_length(std::string_view path) {
  std::size_t end = 0;
  if (path.starts_with('"') || path.starts_with('\'')) {
    for (end = 1; end < path.size() && path[end] != path.front(); ++end) {
      if (path[end] == '\\' && path.front() == '"') ++end;
    }
  }
  return path.find_first_of(".=", end);
}

bool mentions(const Node& node, const std::string& name) {
  return node.text == name ||
         std::ranges::any_of(node.items, [&](const Node& item) { return mentions(item, name); });
}

void forget_origins(Node& node) {
  node.source = nullptr;
  for (Node& item : node.items) forget_origins(item);
}

}  // namespace

Override::Override(const std::string& text, const std::string& file)
    : source_{file, "--set " + text} {
  std::string_view rest = text;
  for (char separator = '.'; separator == '.';) {
    const std::size_t length = step_length(rest);
    if (length == std::string_view::npos || length == 0) {
      fail(1, "write PATH=VALUE, as in producers.checkout.mandatory=true");
    }
    const std::string step = boost::trim_copy(std::string(rest.substr(0, length)));
    const bool quoted = step.starts_with('"') || step.starts_with('\'');
    path_.push_back(parse_value(quoted ? step : single_quoted(step)).as_text());
    if (path_.size() > kMaxNesting) fail(1, "the path is too long");
    separator = rest[length];
    rest.remove_prefix(length + 1);
  }
  // The shell has eaten the quotes of "" or "#", and no comment or alias can be meant here.
  const bool is_text = rest.empty() || rest.starts_with('#') || rest.starts_with('*');
  value_ = parse_value(is_text ? single_quoted(std::string(rest)) : std::string(rest));
  forget_origins(value_);
}

void Override::fail(int line, const std::string& cause) const {
  throw InputError({source_.file, line}, source_.label + ": " + cause);
}

Node Override::parse_value(const std::string& text) const {
  std::vector<Node> documents = parse_yaml(text, source_);
  if (documents.size() != 1) fail(1, "give one value");
  return std::move(documents.front());
}

// Whether this step of the path is a name that the user chose, not a key of the format.
bool Override::is_name(std::size_t depth) const {
  if (depth == 1) return section() != "broker" && section() != "check";
  if (depth < 3) return false;
  return lower_case(path_[depth - 1]) == "headers" ? !index_of(path_[depth])
                                                   : depth > 3 && path_[depth - 2] == "headers";
}

Node* Override::existing(Node& parent, std::size_t depth) const {
  const std::string& step = path_[depth];
  if (const auto index = index_of(step); index && !is_name(depth) && depth > 1) {
    // These stand for several items when they are not spelt out.
    const std::string key = lower_case(parent.key);
    if (!parent.is_list() && !parent.is_map() &&
        (key == "handler" || key == "faults" || key == "may-drop")) {
      fail(parent.line, "the design does not list the items of " + key + "; set the whole list");
    }
    if (!parent.is_list()) {  // One value stands for a list of one.
      if (!parent.is_nothing()) parent.items = {Node(parent)};
      parent.kind = Node::Kind::List;
      parent.text.clear();
    }
    if (*index > parent.items.size()) {
      fail(parent.line, fmt::format("{} has {} item(s), and indexes start at 0",
                                    in_quotes(parent.key), parent.items.size()));
    }
    return *index < parent.items.size() ? &parent.items[*index] : nullptr;
  }
  if (parent.is_nothing()) parent.kind = Node::Kind::Map;
  if (parent.is_list()) {
    fail(parent.line, fmt::format("{} is a list; give an index from 0, not {}",
                                  in_quotes(parent.key), in_quotes(step)));
  }
  if (!parent.is_map()) {
    fail(parent.line,
         fmt::format("{} has no key {}", in_quotes(path_[depth - 1]), in_quotes(step)));
  }
  return is_name(depth) ? parent.find(step) : member_of(parent, lower_case(step));
}

Node& Override::create(const Node& root, Node& parent, std::size_t depth) const {
  const std::string& step = path_[depth];
  const bool is_last = depth + 1 == path_.size();
  // A misspelt name must not quietly add a second queue and leave the first as it was.
  const bool is_meant =
      is_last ? value_.kind != Node::Kind::Null : section() == "exchanges" && mentions(root, step);
  if (depth == 1 && is_name(depth) && !is_meant) {
    Words names;
    for (const Node& member : parent.items) names.emplace_back(member.key);
    const std::string hint = did_you_mean(step, names);
    fail(
        parent.line,
        fmt::format("there is no {} among the {}{}", in_quotes(step), section(),
                    hint.empty() ? R"(; a name with dots goes in quotes, as in queues."a.b".type, )"
                                   "and a new one is set as a whole, as in queues.new={}"
                                 : hint));
  }
  Node& child = parent.add(parent.is_map() ? step : "", {});
  child.stamp({{source_.file, parent.line}, source_.label});
  return child;
}

void Override::apply(Node& root) const {
  Node* parent = nullptr;
  Node* node = &root;
  for (std::size_t depth = 0; depth < path_.size(); ++depth) {
    parent = node;
    node = existing(*parent, depth);
    if (node == nullptr) node = &create(root, *parent, depth);
  }
  // A key that is unset stays in the tree as null, so that a misspelt one is still noticed.
  if (value_.kind == Node::Kind::Null && (parent->is_list() || is_name(path_.size() - 1))) {
    parent->items.erase(parent->items.begin() + (node - parent->items.data()));
    return;
  }
  Node value = value_;
  value.key = node->key;
  const Location at = node->source ? node->origin().at : Location{source_.file, 1};
  value.stamp({at, source_.label});
  *node = std::move(value);
}

}  // namespace ackcheck::formats
