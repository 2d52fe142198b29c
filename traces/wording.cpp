#include <fmt/color.h>
#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

namespace ackcheck {
namespace {

// The bytes of the first character of UTF-8 text.
std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) ++size;
  return text.substr(0, size);
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("@%+=:,./_-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", "'\\''") + "'";
}

}  // namespace

std::string grouped(std::uint64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items, std::string_view last) {
  if (items.size() < 2) return joined(items);
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), last,
                     items.back());
}

std::string joined(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::to_string(fmt::join(items, separator));
}

std::vector<std::string> shortened(std::vector<std::string> items, std::size_t most) {
  if (items.size() <= most) return items;
  const std::size_t more = items.size() - most + 1;
  items.resize(most);
  items.back() = grouped(more) + " more";
  return items;
}

std::string capitalised(std::string_view text) {
  std::string result(text);
  if (!result.empty()) {
    result[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(result[0])));
  }
  return result;
}

std::string place_words(const Actor& place) {
  return fmt::format("{} {}", name_of(place.kind), printable(place.name));
}

std::string location_words(const Location& at) {
  return at.file.empty() ? "" : fmt::format("{}:{}", printable(at.file), at.line);
}

std::string headers_words(const HeaderTable& headers) {
  const auto value_words = []<class Value>(const Value& value) -> std::string {
    if constexpr (std::is_same_v<Value, std::monostate>) {
      return "";
    } else if constexpr (std::is_same_v<Value, std::string>) {
      return "=\"" + value + "\"";  // "1" does not match 1.
    } else {
      return fmt::format("={}", value);
    }
  };
  std::vector<std::string> words;
  for (const auto& [name, value] : headers) words.push_back(name + std::visit(value_words, value));
  return printable(joined(words, " "));
}

std::size_t width_of(std::string_view text) {
  // fmt pads by display width, and no text is wider than it has bytes.
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = 0;
    std::size_t after_space = 0;
    std::size_t after_mark = 0;
    for (std::size_t columns = 0; end < text.size();) {
      const std::string_view next = first_character(text.substr(end));
      if (next == " ") after_space = end + 1;
      columns += width_of(next);
      if (columns > width && end > 0) break;
      end += next.size();
      if (next == "." || next == "-" || next == "_") after_mark = end;
    }
    if (end < text.size() && std::max(after_space, after_mark) > 0) {
      end = after_space > end / 2 ? after_space : std::max(after_space, after_mark);
    }
    lines.emplace_back(text.substr(0, end));
    if (lines.back().ends_with(' ')) lines.back().pop_back();
    text.remove_prefix(end);
  }
  return lines;
}

std::vector<std::string> wrapped_beside(std::string_view text, std::size_t indent,
                                        std::size_t columns) {
  constexpr std::size_t kLeastRoom = 20;
  if (columns < indent + kLeastRoom) return {std::string(text)};
  return wrapped(text, columns - indent);
}

std::string painted(std::string_view text, Paint paint) {
  if (paint == Paint::None) return std::string(text);
  fmt::text_style style = fmt::emphasis::bold;
  if (paint == Paint::Red) style |= fg(fmt::terminal_color::red);
  if (paint == Paint::Green) style |= fg(fmt::terminal_color::green);
  if (paint == Paint::Yellow) style |= fg(fmt::terminal_color::yellow);
  return fmt::format(style, "{}", text);
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::iscntrl(static_cast<unsigned char>(c)) != 0) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned>(c));
    } else {
      result += c;
    }
  }
  return result;
}

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    // clang-format off
    switch (c) {
      case '&': result += "&amp;"; break;
      case '<': result += "&lt;"; break;
      case '>': result += "&gt;"; break;
      case '"': result += "&quot;"; break;
      case '\n': result += c; break;
      default: result += printable({&c, 1});
    }
    // clang-format on
  }
  return result;
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return joined(quoted, " ");
}

}  // namespace ackcheck
