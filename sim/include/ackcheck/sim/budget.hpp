#pragma once

#include <ackcheck/sim/limits.hpp>
#include <optional>
#include <string>

namespace ackcheck {

// Limits that are being used up. All the searches or runs of one request share them.
class Budget {
 public:
  explicit Budget(Limits limits);

  [[nodiscard]] unsigned threads() const { return limits_.threads; }
  [[nodiscard]] double seconds_used() const;
  // Says which limit is reached, if work that holds this much memory has to stop.
  [[nodiscard]] std::optional<std::string> reason_to_stop(std::uint64_t bytes_held = 0) const;
  // While set, work may use only a tenth of the time limit.
  void hurry(bool hurried) { hurried_ = hurried; }
  // Only for the thread that made the request.
  void report(std::uint64_t more_done, unsigned faults);

 private:
  Limits limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t done_ = 0;
  bool hurried_ = false;
};

}  // namespace ackcheck
