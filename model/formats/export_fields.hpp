// The fields of an item in a definitions export.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

// Null if the item lacks the field, or it is null.
const Node* field(const Node& item, std::string_view name);
const Node& needed_field(const Node& item, std::string_view name);
std::string text_field(const Node& item, std::string_view name, const std::string& fallback = "");
bool flag_field(const Node& item, std::string_view name);
// A map, which is empty if the item lacks the field.
const Node& map_field(const Node& item, std::string_view name);

}  // namespace ackcheck::formats
