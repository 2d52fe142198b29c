#pragma once

#include <cstdlib>
#include <stdexcept>
#include <string>

namespace ackcheck {

// The tests and the fuzzers set this, and every state is then checked after every step.
inline bool checks_invariants() { return std::getenv("ACKCHECK_INVARIANTS") != nullptr; }

struct BrokenInvariant : std::logic_error {
  explicit BrokenInvariant(const std::string& rule)
      : std::logic_error("a bug in ackcheck has broken this rule: " + rule) {}
};

inline void require(bool holds, const char* rule) {
  if (!holds) throw BrokenInvariant(rule);
}

}  // namespace ackcheck
