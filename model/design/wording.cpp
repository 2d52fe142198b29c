#include <fmt/format.h>

#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <cctype>
#include <numeric>

namespace ackcheck {
namespace {

constexpr std::size_t kLongestWord = 255;  // As for a name in AMQP.

// Letter case and the choice of separator make no difference.
std::string letters_of(std::string_view word) {
  std::string letters;
  for (const unsigned char c : word) {
    if (c != '-' && c != '_' && c != ' ') letters += static_cast<char>(std::tolower(c));
  }
  return letters;
}

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// A slip in a file can run a secret into a key or a name, which a message then repeats.
std::size_t start_of_secret(std::string_view text) {
  const std::size_t scheme = text.find("://");
  const bool has_user = scheme < text.rfind('@') && text.find('@') != std::string_view::npos;
  return std::min(
      {has_user ? scheme : text.size(), text.find("password="), text.find("password:")});
}

}  // namespace

std::string in_quotes(std::string_view text) {
  std::size_t cut = std::min(start_of_secret(text), kLongestWord);
  if (cut == text.size()) return fmt::format("{:?}", text);
  while (cut > 0 && (static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80U) --cut;  // UTF-8
  return fmt::format("{:?}...", text.substr(0, cut));
}

std::string one_of(const Words& words) {
  if (words.size() < 2) return fmt::format("{}", fmt::join(words, ""));
  return fmt::format("{} or {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

std::optional<std::string_view> closest(std::string_view word, const Words& candidates) {
  if (word.size() > kLongestWord) return std::nullopt;
  const std::string typed = letters_of(word);
  std::optional<std::string_view> best;
  std::optional<std::string_view> containing;  // "ttl" for "message-ttl", and the reverse.
  std::size_t best_distance = std::clamp<std::size_t>((typed.size() + 1) / 3, 1, 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate == word || candidate.size() > kLongestWord) continue;
    const std::string letters = letters_of(candidate);
    const auto [shorter, longer] =
        std::ranges::minmax(letters, typed, {}, [](const auto& text) { return text.size(); });
    if (!containing && shorter.size() >= 3 &&
        (longer.starts_with(shorter) || longer.ends_with(shorter))) {
      containing = candidate;
    }
    if (longer.size() - shorter.size() >= best_distance) continue;
    if (const std::size_t distance = edit_distance(typed, letters); distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best ? best : containing;
}

std::string did_you_mean(std::string_view word, const Words& candidates) {
  const auto found = closest(word, candidates);
  return found ? "; did you mean " + in_quotes(*found) + "?" : "";
}

}  // namespace ackcheck
