#include "watch.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ackcheck/traces/wording.hpp>
#include <csignal>
#include <ctime>

namespace ackcheck::cli {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

std::atomic<bool> interrupted = false;

// A second signal ends the process, but not one that comes at once: `timeout` sends two.
void on_interrupt(int signal) {
  static std::atomic<std::time_t> first = 0;
  const std::time_t now = std::time(nullptr);
  if (!interrupted.exchange(true)) first = now;
  if (now - first < 2) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_interrupts(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace

Watch::Watch(Limits& limits, std::string unit) : limits_(&limits), unit_(std::move(unit)) {
  limits.cancel = &interrupted;
  handle_interrupts(on_interrupt);
  if (isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0) {
    limits.on_progress = [this](const Progress& progress) { show(progress); };
  }
}

Watch::~Watch() {
  handle_interrupts(SIG_DFL);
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
