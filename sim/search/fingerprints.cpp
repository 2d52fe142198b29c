#include "fingerprints.hpp"

#include <sys/mman.h>

#include <utility>

namespace ackcheck {
namespace {

constexpr std::size_t kBytesFreedAtOnce = std::size_t{4} << 20;

}  // namespace

void FingerprintSet::Unmap::operator()(Line* lines) const { munmap(lines, bytes); }

// Look-ups go anywhere in the table, so huge pages save most of their misses in the TLB.
FingerprintSet::Lines FingerprintSet::allocate(std::size_t count) {
  const std::size_t bytes = count * sizeof(Line);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<Line*>(memory), {bytes}};
}

// The old table is given back as it is read, so that the two are never held in full together.
void FingerprintSet::grow() {
  constexpr std::size_t kLinesFreedAtOnce = kBytesFreedAtOnce / sizeof(Line);
  const std::size_t count = line_count();
  const Lines old = std::exchange(lines_, allocate(count * 2));
  --shift_;
  size_ = 0;
  for (std::size_t at = 0; at < count; ++at) {
    for (const std::uint64_t fingerprint : old.get()[at]) {
      if (fingerprint == 0) break;
      insert(fingerprint);
    }
    if ((at + 1) % kLinesFreedAtOnce == 0) {
      madvise(old.get() + at + 1 - kLinesFreedAtOnce, kBytesFreedAtOnce, MADV_DONTNEED);
    }
  }
}

}  // namespace ackcheck
