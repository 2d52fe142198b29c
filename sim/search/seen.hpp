// The fingerprints of the states seen so far, in one table for each thread.
#pragma once

#include <utility>

#include "chunk.hpp"
#include "fingerprints.hpp"

namespace ackcheck {

inline std::size_t table_for(std::uint64_t fingerprint, std::size_t tables) {
  return (fingerprint & 0xffff'ffff) * tables >> 32;
}

class alignas(64) SeenTable {
 public:
  // Enters the candidates in order, and leaves in the list only those that were new.
  void keep_new(std::vector<Candidate>& candidates) {
    // Most are repeats from a moment ago, which need no trip to main memory.
    recent_.resize(std::min(set_.capacity(), kMostRecent));
    const std::size_t mask = recent_.size() - 1;
    std::size_t count = 0;
    for (const Candidate candidate : candidates) {
      std::uint64_t& recent = recent_[(candidate.fingerprint >> 32) & mask];
      candidates[count] = candidate;
      count += std::exchange(recent, candidate.fingerprint) != candidate.fingerprint ? 1 : 0;
    }
    set_.reserve_more(count);
    std::size_t kept = 0;
    for (std::size_t at = 0; at < count + kPrefetchAhead; ++at) {
      if (at < count) set_.prefetch(candidates[at].fingerprint);
      if (at < kPrefetchAhead) continue;
      candidates[kept] = candidates[at - kPrefetchAhead];
      kept += set_.insert(candidates[kept].fingerprint) ? 1 : 0;
    }
    candidates.resize(kept);
  }

  [[nodiscard]] const FingerprintSet& set() const { return set_; }

 private:
  static constexpr std::size_t kPrefetchAhead = 48;
  static constexpr std::size_t kMostRecent = 1 << 15;

  FingerprintSet set_;
  std::vector<std::uint64_t> recent_;
};

}  // namespace ackcheck
