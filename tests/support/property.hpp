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

struct BoundedCheck {
  Report report;
  bool was_ended = false;
};

// Ends the check by its states, and not by the clock.
inline BoundedCheck check_up_to(std::uint64_t most_states, const Design& design,
                                bool reductions = true) {
  std::atomic<bool> enough = false;
  const auto watch = [&](const Progress& progress) { enough = progress.done > most_states; };
  const Limits limits = {.threads = 1,
                         .time = std::chrono::hours(1),
                         .cancel = &enough,
                         .on_progress = watch,
                         .grace = std::chrono::hours(1)};
  return {check(design, {reductions, limits, false}), enough.load()};
}

// Discards a design whose search is large.
inline Report check_small(const Design& design, bool reductions = true) {
  BoundedCheck bounded = check_up_to(30'000, design, reductions);
  RC_PRE(!bounded.was_ended);
  return std::move(bounded.report);
}

// The rest of the first line that has the label.
inline std::string after(const std::string& label, const std::string& text) {
  const std::size_t found = text.find(label);
  if (found == std::string::npos) return "";
  const std::size_t start = found + label.size();
  return text.substr(start, text.find('\n', start) - start);
}

}  // namespace ackcheck::test
