// RapidCheck properties with their own number of cases. RC_PARAMS gives the seed, and its
// max_success scales that number: 100 leaves it as it is.
#pragma once

#include <ackcheck/testing.hpp>

#include "textbook.hpp"

namespace ackcheck::test {

// RapidCheck tries a hundred cases at a time, of the sizes from 0 up. A round that needs fewer
// passes over the larger ones; no generator here heeds the size.
inline testing::AssertionResult holds_in(int cases, const std::function<void()>& property) {
  const auto sizes = rc::gen::withSize([](int size) { return rc::gen::just(size); });
  bool holds = true;
  testing::internal::CaptureStderr();
  for (int done = 0; holds && done < cases; done += 100) {
    holds = rc::check([&] {
      if (cases - done < 100 && *sizes >= cases - done) return;
      for (int skipped = 0; skipped < done; skipped += 100)
        *sizes;  // Each round gets other values.
      property();
    });
  }
  return testing::AssertionResult(holds) << testing::internal::GetCapturedStderr();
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
