#pragma once

#include <deque>

#include "seen.hpp"

namespace ackcheck {

// The states that one number of faults adds, and the steps without a fault between them.
class RoundGraph {
 public:
  void add_state(std::uint64_t fingerprint) { fingerprints_.push_back(fingerprint); }
  void add_steps(const Chunk& chunk);
  // The sets of states with no way out, and then it starts on the next round. A step into an
  // earlier round is a way out, since any stuck state there has been found already.
  std::vector<Indexes> take_stuck_states(const std::vector<SeenTable>& tables);
  [[nodiscard]] std::uint64_t bytes_to_take_stuck_states() const {
    return edges_.size() * 16 + fingerprints_.size() * 48;
  }

 private:
  Index first_state_ = 0;
  std::deque<std::uint64_t> fingerprints_;
  std::deque<Chunk::Edge> edges_;
  Indexes exits_;
};

}  // namespace ackcheck
