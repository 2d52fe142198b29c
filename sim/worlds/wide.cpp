#define ACKCHECK_HOST wide
#define ACKCHECK_PACKED_BYTES 2
#include "packed.hpp"
#include "packed_worlds.hpp"

namespace ackcheck {

std::unique_ptr<PackedWorld> make_wide_world(const Plan& plan, const Capacities& capacities) {
  return std::make_unique<wide::Packed>(plan, capacities);
}

}  // namespace ackcheck
