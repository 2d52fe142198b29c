#include <ackcheck/import/import.hpp>

#include "target.hpp"

namespace ackcheck::fuzz {

// The length picks the language and the Boot version, so that sample files serve as seeds.
std::string read(std::string_view text) {
  const std::array<std::string, 3> boots = {"", "1.5", "4.0"};
  return import_design({{text.size() % 2 == 0 ? "fuzz.yml" : "fuzz.properties", std::string(text)}},
                       {.boot = boots.at(text.size() % boots.size())});
}

void read_again(const std::string& output) { parse_design(output, "again.yaml"); }

}  // namespace ackcheck::fuzz
