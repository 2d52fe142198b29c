#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>

namespace ackcheck {

struct Progress {
  std::uint64_t done = 0;  // States of a check, or runs of a simulation.
  unsigned faults = 0;     // The number of faults that a check has got to.
};

// What a check or a simulation may use. Reaching a limit makes the verdict inconclusive.
struct Limits {
  unsigned threads = 0;  // 0: one per core. Results do not depend on it.
  std::chrono::duration<double> time = std::chrono::seconds(120);
  std::uint64_t memory_bytes = 0;             // Of the whole process. 0: half of what it may have.
  const std::atomic<bool>* cancel = nullptr;  // Set it to stop early, as a limit would.
  std::function<void(const Progress&)> on_progress;  // Called often, on the calling thread.
  // Past the time limit or a cancel, work gets so long to end, and as long to confirm its findings.
  std::chrono::duration<double> grace = std::chrono::milliseconds(250);
  std::chrono::duration<double> time_spent{};  // Of `time`, before the request: on reading files.
};

}  // namespace ackcheck
