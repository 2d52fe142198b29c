#include <ackcheck/traces/trace_file.hpp>

#include "target.hpp"

namespace ackcheck::fuzz {

std::string read(std::string_view text) { return write_trace(parse_trace(text, "fuzz.json")); }

void read_again(const std::string& output) {
  if (write_trace(parse_trace(output, "again.json")) != output) {
    throw std::logic_error("the trace does not read back the same");
  }
}

}  // namespace ackcheck::fuzz
