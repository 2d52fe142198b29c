#pragma once

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// Checkpoints for the hottest loops: one for many steps of a small plan, or for each of a large
// one.
class CheckpointTimer {
 public:
  explicit CheckpointTimer(const Plan& plan)
      : stride_(kActorsPerCheckpoint / (plan.places.size() + plan.instances.size() + 1) + 1) {}

  void step() {
    if (--left_ > 0) return;
    left_ = stride_;
    checkpoint();
  }

 private:
  static constexpr std::size_t kActorsPerCheckpoint = 256;

  std::size_t stride_;
  std::size_t left_ = stride_;
};

}  // namespace ackcheck
