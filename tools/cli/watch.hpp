#pragma once

#include <ackcheck/sim/limits.hpp>
#include <string>

namespace ackcheck::cli {

// It begins the work (backstop.hpp), and while it lives, that shows its progress on a terminal.
class Watch {
 public:
  // `unit` is what Progress::done counts: "state" or "run".
  Watch(Limits& limits, std::string unit);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  Limits* limits_;
  std::string unit_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::milliseconds(500);
  bool has_shown_ = false;
};

// The result of work(), done under a Watch.
template <class Work>
auto watched(Limits& limits, const std::string& unit, Work work) {
  const Watch watch(limits, unit);
  return work();
}

}  // namespace ackcheck::cli
