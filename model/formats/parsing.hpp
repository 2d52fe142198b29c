// What the readers of YAML, JSON and settings share.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

// Whether the text is JSON as far as the limits let it be read.
bool is_json(std::string_view text);
int line_at(std::string_view text, std::size_t offset);
void refuse_repeated_keys(const Node& map);
[[noreturn]] void fail_repeated(const Node& member, int first_line);

}  // namespace ackcheck::formats
