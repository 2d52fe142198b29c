#include <ackcheck/model/checkpoint.hpp>
#include <utility>

namespace ackcheck {
namespace {

// A look at the clock costs as much as a step of a small design.
constexpr unsigned kCheckpointsPerLook = 8;

thread_local const Supervision::Enforce* enforced = nullptr;
thread_local unsigned checkpoints_passed = 0;

}  // namespace

Supervision::Supervision(const Enforce* enforce) : outer_(std::exchange(enforced, enforce)) {}

Supervision::~Supervision() { enforced = outer_; }

const Supervision::Enforce* Supervision::current() { return enforced; }

void checkpoint() {
  if (++checkpoints_passed % kCheckpointsPerLook == 0 && enforced != nullptr) (*enforced)();
}

}  // namespace ackcheck
