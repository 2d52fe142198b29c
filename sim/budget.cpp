#include <fmt/core.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ackcheck/sim/budget.hpp>
#include <algorithm>
#include <fstream>

namespace ackcheck {
namespace {

// A container or a ulimit kills the process well before the machine is full.
std::uint64_t memory_allowed() {
  std::uint64_t bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  rlimit address_space = {};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<std::uint64_t>(bytes, address_space.rlim_cur);
}

unsigned cores_allowed() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(CPU_COUNT(&cores), 1);
}

}  // namespace

Budget::Budget(Limits limits) : limits_(std::move(limits)) {
  if (limits_.threads == 0) limits_.threads = cores_allowed();
  if (limits_.memory_bytes == 0) limits_.memory_bytes = memory_allowed() / 2;
}

double Budget::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<std::string> Budget::reason_to_stop(std::uint64_t bytes_held) const {
  if (limits_.cancel != nullptr && *limits_.cancel) return "it was interrupted";
  if (seconds_used() >= limits_.time.count()) {
    return fmt::format("the time limit of {:g} s was reached", limits_.time.count());
  }
  if (hurried_ && seconds_used() * 10 >= limits_.time.count()) {
    return fmt::format("the search for more ended at a tenth of the time limit of {:g} s",
                       limits_.time.count());
  }
  if (bytes_held > limits_.memory_bytes) {
    return fmt::format("the memory limit of {} MB was reached", limits_.memory_bytes >> 20);
  }
  return std::nullopt;
}

void Budget::report(std::uint64_t more_done, unsigned faults) {
  done_ += more_done;
  if (limits_.on_progress) limits_.on_progress({done_, faults});
}

}  // namespace ackcheck
