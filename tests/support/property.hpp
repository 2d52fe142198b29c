// RapidCheck properties with their own number of cases. RC_PARAMS gives the seed, and its
// max_success scales that number: 100 leaves it as it is.
#pragma once

#include <ackcheck/testing.hpp>

#include "textbook.hpp"

namespace ackcheck::test {

inline testing::AssertionResult holds_in(int cases, const std::function<void()>& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = cases * params.maxSuccess / 100;
  const rc::detail::TestResult result =
      rc::detail::checkTestable([&] { property(); }, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  return testing::AssertionResult(result.is<rc::detail::SuccessResult>()) << message.str();
}

// Discards a design whose search is large, by its states and not by the clock.
inline Report check_small(const Design& design, bool reductions = true) {
  constexpr std::uint64_t kMostStates = 30'000;
  std::atomic<bool> too_large = false;
  const auto watch = [&](const Progress& progress) { too_large = progress.done > kMostStates; };
  Report report =
      check(design, {.reductions = reductions,
                     .limits = {.threads = 1, .cancel = &too_large, .on_progress = watch}});
  RC_PRE(!too_large.load());
  return report;
}

// The rest of the first line that has the label.
inline std::string after(const std::string& label, const std::string& text) {
  const std::size_t found = text.find(label);
  if (found == std::string::npos) return "";
  const std::size_t start = found + label.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace ackcheck::test
