// What this process has of the machine, and what it may have.
#pragma once

#include <cstdint>

namespace ackcheck {

// 0 if the system does not say. A signal handler may call it.
std::uint64_t resident_bytes();
// Cheap enough for any loop. A yes counts only memory that is in use; a no may be a moment old.
bool is_resident_over(std::uint64_t bytes);

std::uint64_t memory_allowed();
unsigned cores_allowed();
// So many leave most of the address space to the work itself.
unsigned threads_allowed();

}  // namespace ackcheck
