#include "pattern.hpp"

#include <pcre2.h>

#include <ackcheck/model/wording.hpp>

namespace ackcheck::formats {
namespace {

constexpr std::size_t kLongestPattern = 16384;
// Steps of backtracking, after which the matcher that never backtracks takes over.
constexpr std::uint32_t kQuickSteps = 1000;
constexpr std::uint32_t kMostSteps = 100'000;
constexpr std::uint32_t kMostDepth = 250;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR bytes_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.data());  // NOLINT(*-reinterpret-cast)
}

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> buffer{};
  const int length = pcre2_get_error_message(error, buffer.data(), buffer.size());
  return {buffer.begin(), std::next(buffer.begin(), std::max(length, 0))};
}

}  // namespace

struct Pattern::Compiled {
  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Pattern::Pattern(const Node& text) : text_(text), compiled_(std::make_shared<Compiled>()) {
  if (text.as_text().size() > kLongestPattern) {
    text.fail("the pattern is longer than the limit of " + std::to_string(kLongestPattern));
  }
  int error = 0;
  PCRE2_SIZE offset = 0;
  compiled_->code.reset(
      pcre2_compile(bytes_of(text.text), text.text.size(), 0, &error, &offset, nullptr));
  if (!compiled_->code) {
    text.fail("the pattern " + in_quotes(text.text) + " is not valid: " + message_of(error));
  }
  pcre2_set_depth_limit(compiled_->limits.get(), kMostDepth);
}

bool Pattern::matches(std::string_view name) const {
  const auto& [code, data, limits] = *compiled_;
  pcre2_set_match_limit(limits.get(), kQuickSteps);
  int result = pcre2_match(code.get(), bytes_of(name), name.size(), 0, 0, data.get(), limits.get());
  if (result < PCRE2_ERROR_NOMATCH) {
    std::vector<int> workspace(kLongestPattern);
    pcre2_set_match_limit(limits.get(), kMostSteps);
    result = pcre2_dfa_match(code.get(), bytes_of(name), name.size(), 0, PCRE2_DFA_SHORTEST,
                             data.get(), limits.get(), workspace.data(), workspace.size());
  }
  if (result < PCRE2_ERROR_NOMATCH) {
    text_.fail("the pattern " + in_quotes(text_.text) + " takes too long on the name " +
               in_quotes(name) + "; simplify it");
  }
  return result >= 0;
}

}  // namespace ackcheck::formats
