// The entry point of a libFuzzer target. A reader may refuse its input with an InputError that
// names a file and a line; anything else that it throws ends the run.
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <stdexcept>
#include <string_view>

namespace ackcheck::fuzz {

// Each target defines it. What it returns was made from accepted input, and must be accepted too.
std::string read(std::string_view text);
void read_again(const std::string& output);

}  // namespace ackcheck::fuzz

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string output;
  try {
    output = ackcheck::fuzz::read({data, size});
  } catch (const ackcheck::InputError& error) {
    if (error.at().file.empty() || error.at().line < 1) throw;
    return 0;
  }
  ackcheck::fuzz::read_again(output);
  return 0;
}
