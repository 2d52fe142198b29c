#include "backstop.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/footprint.hpp>
#include <algorithm>
#include <cerrno>
#include <csignal>

#include "command.hpp"

namespace ackcheck::cli {
namespace {

using Clock = std::chrono::steady_clock;

// In seconds past the time limit or an interrupt.
constexpr double kOverdue = 0.8;
constexpr double kLastChanceToBegin = 1;
constexpr double kLastChanceToReport = 3;
// Freeing what a long search has built up takes a while.
constexpr double kPartOfTimeToEnd = 0.02;
// `timeout` sends two signals at once.
constexpr double kSecondInterrupt = 2;
constexpr suseconds_t kMicrosecondsBetweenLooks = 10'000;
// Even a tiny limit leaves room to say that it was reached.
constexpr std::uint64_t kLeastRoom = std::uint64_t{16} << 20U;
constexpr double kNever = std::numeric_limits<double>::infinity();

// All that the signal handlers read. Only the atomic parts change while they are installed.
struct State {
  Clock::time_point start;
  double time_limit = kNever;
  std::uint64_t most_bytes = 0;
  std::string out_of_time;
  std::string out_of_memory;
  std::string out_of_patience;
  std::atomic<bool> has_begun = false;
  std::atomic<bool> interrupted = false;
  std::atomic<double> interrupted_at = kNever;
} state;

double now() { return std::chrono::duration<double>(Clock::now() - state.start).count(); }

void handle(int signal, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void look_every(suseconds_t microseconds) {
  const itimerval timer = {{0, microseconds}, {0, microseconds}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

[[noreturn]] void give_up(const std::string& line) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
  _exit(static_cast<int>(Exit::Inconclusive));
}

void on_timer(int /*signal*/) {
  const int error = errno;
  const double patience =
      state.has_begun ? kLastChanceToReport + (kPartOfTimeToEnd * now()) : kLastChanceToBegin;
  if (now() > state.time_limit + patience) give_up(state.out_of_time);
  if (now() > state.interrupted_at + patience) give_up(state.out_of_patience);
  const std::uint64_t room_to_report = state.has_begun ? state.most_bytes / 8 : 0;
  if (resident_bytes() > state.most_bytes + room_to_report) give_up(state.out_of_memory);
  errno = error;
}

void on_interrupt(int signal) {
  if (!state.interrupted.exchange(true)) state.interrupted_at = now();
  if (now() < state.interrupted_at + kSecondInterrupt) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void arm_backstop(const Limits& limits) {
  state.start = Clock::now();
  state.time_limit = limits.time.count();
  const std::uint64_t bytes = std::min(memory_limit_of(limits), memory_allowed());
  state.most_bytes = std::max(bytes, resident_bytes() + kLeastRoom);
  state.out_of_time = inconclusive_words(time_limit_words(limits)) + "\n";
  state.out_of_memory = inconclusive_words(memory_limit_words(limits)) + "\n";
  state.out_of_patience = inconclusive_words(kInterrupted) + "\n";
  handle(SIGALRM, on_timer);
  look_every(kMicrosecondsBetweenLooks);
}

void begin_work(Limits& limits) {
  limits.cancel = &state.interrupted;
  limits.time_spent = Clock::now() - state.start;
  state.has_begun = true;
  for (const int signal : {SIGINT, SIGTERM}) handle(signal, on_interrupt);
}

bool is_overdue() {
  return now() > std::min<double>(state.time_limit, state.interrupted_at) + kOverdue;
}

void disarm_backstop() {
  look_every(0);
  if (!state.has_begun) return;
  for (const int signal : {SIGINT, SIGTERM}) handle(signal, SIG_DFL);
}

std::string inconclusive_words(const std::string& reason) {
  return "ackcheck: inconclusive: " + reason;
}

}  // namespace ackcheck::cli
