#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ackcheck/sim/footprint.hpp>
#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <fstream>

namespace ackcheck {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kBetweenMeasurements = std::chrono::milliseconds(1);
// Its stack and its heap, as glibc reserves them.
constexpr std::uint64_t kAddressSpaceOfThread = std::uint64_t{72} << 20U;

const std::uint64_t kPageBytes = sysconf(_SC_PAGESIZE);

std::uint64_t address_space_allowed() {
  rlimit address_space = {};
  getrlimit(RLIMIT_AS, &address_space);
  return address_space.rlim_cur;
}

}  // namespace

std::uint64_t resident_bytes() {
  const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  std::array<char, 64> text = {};
  const ssize_t size = read(file, text.data(), text.size());
  close(file);
  const char* begin = text.data();
  const char* end = begin + std::max<ssize_t>(size, 0);
  const char* space = std::find(begin, end, ' ');
  std::uint64_t pages = 0;
  if (space != end) std::from_chars(space + 1, end, pages);
  return pages * kPageBytes;
}

bool is_resident_over(std::uint64_t bytes) {
  static std::atomic<Clock::time_point> next_measurement;
  static std::atomic<std::uint64_t> measured;
  if (const Clock::time_point now = Clock::now(); now >= next_measurement.load()) {
    next_measurement = now + kBetweenMeasurements;
    measured = resident_bytes();
  }
  if (measured <= bytes) return false;
#ifdef __GLIBC__
  malloc_trim(0);  // What earlier work has freed must not stop the next.
#endif
  return (measured = resident_bytes()) > bytes;
}

// A container or a ulimit kills the process well before the machine is full.
std::uint64_t memory_allowed() {
  std::uint64_t bytes = sysconf(_SC_PHYS_PAGES) * kPageBytes;
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return std::min(bytes, address_space_allowed());
}

unsigned cores_allowed() {
  cpu_set_t cores = {};
  sched_getaffinity(0, sizeof cores, &cores);
  return std::max(CPU_COUNT(&cores), 1);
}

unsigned threads_allowed() {
  return 1 +
         std::min<std::uint64_t>(address_space_allowed() / 4 / kAddressSpaceOfThread, 1U << 20U);
}

}  // namespace ackcheck
