#include <ackcheck/model/formats/design_file.hpp>

#include "target.hpp"

namespace ackcheck::fuzz {

// What follows the mark is an override.
std::string read(std::string_view text) {
  constexpr std::string_view kMark = "\n--set ";
  const std::size_t mark = text.find(kMark);
  Overrides overrides;
  if (mark != std::string_view::npos) overrides.emplace_back(text.substr(mark + kMark.size()));
  const Design design = parse_design(text.substr(0, mark), "fuzz.yaml", overrides);
  lint(design);
  return write_design(design);
}

void read_again(const std::string& output) {
  if (output != "{}\n" && write_design(parse_design(output, "again.yaml")) != output) {
    throw std::logic_error("the design does not read back the same");
  }
}

}  // namespace ackcheck::fuzz
