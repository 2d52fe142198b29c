#include "fingerprints.hpp"

#include <sys/mman.h>

#include <utility>

namespace ackcheck {

void FingerprintSet::Unmap::operator()(std::uint64_t* slots) const { munmap(slots, bytes); }

// Look-ups go anywhere in the table, so huge pages save most of their misses in the TLB.
FingerprintSet::Slots FingerprintSet::allocate(std::size_t count) {
  const std::size_t bytes = count * sizeof(std::uint64_t);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::uint64_t*>(memory), {bytes}};
}

void FingerprintSet::grow() {
  const std::size_t count = capacity();
  const Slots old = std::exchange(slots_, allocate(count * 2));
  --shift_;
  for (const std::uint64_t fingerprint : std::span(old.get(), count)) {
    if (fingerprint != 0) slots_.get()[slot_of(fingerprint)] = fingerprint;
  }
}

}  // namespace ackcheck
