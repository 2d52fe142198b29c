// A subcommand as plain data. Only main.cpp includes CLI11, which is slow to compile.
#pragma once

#include <ackcheck/model/names.hpp>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace ackcheck::cli {

enum class Exit : std::uint8_t { Ok = 0, Violated = 1, BadInput = 2, Inconclusive = 3 };

// Thrown by Option::take. main() adds the option's name.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  std::string name;   // "--out", or "FILE" for a required argument.
  std::string value;  // What the help calls its value, such as "DIR". Empty for a flag.
  std::string help;
  std::function<void(const std::string&)> take;  // Called with each value, before Command::run.
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  std::function<Exit()> run;  // main() prints what it throws, and exits with BadInput.
  std::string exits = "0 nothing violated, 1 violated, 2 bad input or usage, 3 inconclusive";
};

// For a command that only prints a text.
inline constexpr const char* kPrintingExits = "0 printed, 2 bad input or usage";

// In the order in which --help lists them.
std::vector<Command> commands();

// For Option::take. Each throws BadValue.
std::uint64_t whole_number(const std::string& text, std::uint64_t least, std::uint64_t most);
double seconds(const std::string& text);       // 90, 90s, 1.5m, 2h, 500ms
std::uint64_t bytes(const std::string& text);  // 512 (MiB), 512M, 2G, 2GiB
// The index of `text` in `names`, whatever its letter case.
std::size_t one_of(const std::string& text, const std::vector<std::string>& names);

template <Tabled Enum>
Enum one_of(const std::string& text) {
  std::vector<std::string> names;
  for (const auto& row : table_of(Enum{})) names.emplace_back(row.name);
  return static_cast<Enum>(one_of(text, names));
}

}  // namespace ackcheck::cli
