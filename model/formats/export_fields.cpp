#include "export_fields.hpp"

#include <ackcheck/model/wording.hpp>

namespace ackcheck::formats {

const Node* field(const Node& item, std::string_view name) {
  const Node* found = item.find(name);
  return found == nullptr || found->is_nothing() ? nullptr : found;
}

const Node& needed_field(const Node& item, std::string_view name) {
  const Node* found = field(item, name);
  if (found == nullptr) item.fail("this item needs the field " + in_quotes(name));
  return *found;
}

std::string text_field(const Node& item, std::string_view name, const std::string& fallback) {
  const Node* found = field(item, name);
  return found == nullptr ? fallback : found->as_text();
}

bool flag_field(const Node& item, std::string_view name) {
  const Node* found = field(item, name);
  return found != nullptr && found->as_bool();
}

const Node& map_field(const Node& item, std::string_view name) {
  static const Node none = Node::map();
  const Node* found = field(item, name);
  if (found == nullptr || (found->is_list() && found->items.empty())) return none;
  // Not fail_type(), which would repeat a text that may hold a password.
  if (!found->is_map()) found->fail(in_quotes(name) + " must be an object");
  constexpr std::size_t kMostKeys = 200;
  if (found->items.size() > kMostKeys) {
    found->fail(in_quotes(name) + " has more than the limit of " + std::to_string(kMostKeys) +
                " keys");
  }
  return *found;
}

}  // namespace ackcheck::formats
