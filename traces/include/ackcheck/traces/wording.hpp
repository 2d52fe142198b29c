// The small pieces of English, and of quoting, that all output shares.
#pragma once

#include <ackcheck/model/run.hpp>
#include <string_view>

namespace ackcheck {

// "1,234"
std::string grouped(std::uint64_t number);
// "1 fault", "1,234 faults"
std::string counted(std::uint64_t number, std::string_view noun);
// "a", "a and b", "a, b and c"
std::string listed(const std::vector<std::string>& items, std::string_view last = "and");
std::string joined(const std::vector<std::string>& items, std::string_view separator = ", ");
// At most so many items, of which the last may be "7 more".
std::vector<std::string> shortened(std::vector<std::string> items, std::size_t most = 8);
std::string capitalised(std::string_view text);

template <class Enum>
std::vector<std::string> names_of(const std::vector<Enum>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const Enum value : values) names.emplace_back(name_of(value));
  return names;
}

// "queue billing"
std::string place_words(const Actor& place);
// "orders.yaml:12", or nothing for a design built in code.
std::string location_words(const Location& at);
// kind="report" version=1
std::string headers_words(const HeaderTable& headers);

// In terminal columns: a Chinese character takes two.
std::size_t width_of(std::string_view text);
// Lines of at most `width` columns. They break after a space, dot or dash where there is one.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);
// Likewise, for what `indent` leaves of a terminal's `columns`. With 0 columns it stays one line.
std::vector<std::string> wrapped_beside(std::string_view text, std::size_t indent,
                                        std::size_t columns);

enum class Paint : std::uint8_t { None, Bold, Red, Green, Yellow };
// With a terminal's escape codes around it.
std::string painted(std::string_view text, Paint paint);

// Control characters become escapes such as \x1b.
std::string printable(std::string_view text);
// For text and attributes in XML, HTML and Graphviz's HTML labels.
std::string xml_escaped(std::string_view text);
// A command line that a POSIX shell splits into exactly these words.
std::string shell_command(const std::vector<std::string>& words);

}  // namespace ackcheck
