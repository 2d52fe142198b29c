#pragma once

#include <ackcheck/sim/limits.hpp>
#include <mutex>
#include <optional>
#include <string>

namespace ackcheck {

std::uint64_t memory_limit_of(const Limits& limits);
// The reasons to stop, as gaps name them.
std::string time_limit_words(const Limits& limits);
std::string memory_limit_words(const Limits& limits);
inline constexpr const char* kInterrupted = "it was interrupted";

// Limits that are being used up. All the searches or runs of one request share them.
//
// A search asks reason_to_stop(), and ends in good order. All other work is done in an attempt(),
// whose checkpoints abandon it a little later. Showing what was found may go on a little longer
// yet.
class Budget {
 public:
  enum class Phase : std::uint8_t { Searching, Finishing, Showing };

  explicit Budget(Limits limits);

  [[nodiscard]] unsigned threads() const { return limits_.threads; }
  [[nodiscard]] double seconds_used() const;
  // Says which limit is reached, if a search that is about to take so much more memory has to stop.
  [[nodiscard]] std::optional<std::string> reason_to_stop(std::uint64_t more_bytes = 0) const;
  // Does the work, or says which limit made it throw. A lack of memory counts as one.
  std::optional<std::string> attempt(const std::function<void()>& work,
                                     Phase phase = Phase::Finishing) const;
  // Likewise, but it also says so if any part of the work was given a reason to stop.
  std::optional<std::string> attempt_in_full(const std::function<void()>& work) const;
  // While set, searches may use only a tenth of the time limit.
  void hurry(bool hurried) { hurried_ = hurried; }
  // Only for the thread that made the request.
  void report(std::uint64_t more_done, unsigned faults);

 private:
  [[nodiscard]] std::optional<std::string> limit_reached(Phase phase,
                                                         std::uint64_t more_bytes) const;
  std::optional<std::string> noted(std::optional<std::string> reason) const;

  Limits limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::uint64_t done_ = 0;
  bool hurried_ = false;
  mutable std::atomic<double> cancel_seen_at_ = -1;
  mutable std::atomic<std::uint64_t> reasons_given_ = 0;
  mutable std::mutex last_reason_mutex_;
  mutable std::string last_reason_;
};

}  // namespace ackcheck
