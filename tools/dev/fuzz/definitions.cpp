#include <ackcheck/import/import.hpp>

#include "target.hpp"

namespace ackcheck::fuzz {

std::string read(std::string_view text) {
  return import_design({{"fuzz.json", std::string(text)}});
}

void read_again(const std::string& output) { lint(parse_design(output, "again.yaml")); }

}  // namespace ackcheck::fuzz
