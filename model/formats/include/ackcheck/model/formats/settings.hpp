// The table of settings: every key of a design file, with its type, its default and its meaning.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

inline constexpr unsigned kMaxNodes = 7;
inline constexpr unsigned kMaxInstances = 1000;
inline constexpr unsigned kMaxConcurrency = 1000;
inline constexpr unsigned kMaxMessages = 10'000'000;
inline constexpr unsigned kMaxSteps = 60;          // In one list.
inline constexpr unsigned kMaxAddresses = 50'000;  // A producer's keys times its maps of headers.

struct SettingInfo {
  // broker, exchanges, queues, producers, consumers or check; or binding, publish or accept, which
  // are items of lists.
  std::string_view section;
  std::string_view name;
  std::string_view help;
  std::string default_value;         // As YAML, like each choice.
  std::vector<std::string> choices;  // Every value that it takes, if they are few.
};

std::vector<SettingInfo> settings();

// A JSON Schema of design files, for editors.
std::string design_schema();

// The tree of a design file, without defaults. Its nodes keep the design's origins.
Node tree_of(const Design& design);
// The reverse. It does not call validate().
Design design_of(const Node& tree);

// Throws InputError for a number outside the range of its setting.
void check_ranges(const Design& design);

}  // namespace ackcheck::formats
