#include "command.hpp"

#include <fmt/format.h>

#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <map>

namespace ackcheck::cli {
namespace {

std::string normalised(const std::string& text) {
  return formats::lower_case(boost::trim_copy(text));
}

[[noreturn]] void refuse(const std::string& text, const std::string& expected,
                         const std::string& hint = "") {
  throw BadValue(fmt::format("expected {}, not {}{}", expected, in_quotes(text), hint));
}

double quantity(const std::string& text, const std::map<std::string, double>& units,
                const std::string& expected) {
  constexpr double kMost = 1e18;
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto [rest, error] = std::from_chars(text.data(), end, number);
  const auto unit = units.find(normalised({rest, end}));
  if (error != std::errc() || unit == units.end() || !(number > 0)) refuse(text, expected);
  return std::min(number * unit->second, kMost);
}

}  // namespace

std::uint64_t whole_number(const std::string& text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const bool is_hex = text.starts_with("0x");
  const char* const end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data() + (is_hex ? 2 : 0), end, number, is_hex ? 16 : 10);
  if (error != std::errc() || rest != end || number < least || number > most) {
    refuse(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

double seconds(const std::string& text) {
  // Clocks count nanoseconds in 64 bits, so "for ever" must not be much longer than this.
  constexpr double kTenYears = 10 * 365 * 24 * 3600.0;
  return std::min(
      quantity(text, {{"ms", 1e-3}, {"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}},
               "a time such as 90s, 5m or 1h"),
      kTenYears);
}

std::uint64_t bytes(const std::string& text) {
  std::map<std::string, double> units = {{"", 1 << 20}};
  double size = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    size *= 1024;
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = size;
  }
  return static_cast<std::uint64_t>(
      std::max(1.0, quantity(text, units, "a size such as 512M or 2G")));
}

std::size_t one_of(const std::string& text, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, normalised(text));
  if (found == names.end()) {
    refuse(text, listed(names, "or"), did_you_mean(text, {names.begin(), names.end()}));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace ackcheck::cli
