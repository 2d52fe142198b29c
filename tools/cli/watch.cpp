#include "watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ackcheck/traces/wording.hpp>

#include "backstop.hpp"

namespace ackcheck::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

Watch::Watch(Limits& limits, std::string unit) : limits_(&limits), unit_(std::move(unit)) {
  begin_work(limits);
  if (isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0) {
    limits.on_progress = [this](const Progress& progress) { show(progress); };
  }
}

Watch::~Watch() {
  limits_->on_progress = nullptr;
  if (has_shown_) std::fputs(kClearLine, stderr);
}

void Watch::show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  has_shown_ = true;
  const std::string faults =
      progress.faults == 0 ? "" : ", at " + counted(progress.faults, "fault");
  const std::string line = fmt::format(
      "{}{}{}, {} s. Ctrl-C stops and reports.", kClearLine, counted(progress.done, unit_), faults,
      std::chrono::duration_cast<std::chrono::seconds>(now - start_).count());
  std::fputs(line.c_str(), stderr);
}

}  // namespace ackcheck::cli
