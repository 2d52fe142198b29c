#define ACKCHECK_HOST narrow
#define ACKCHECK_PACKED_BYTES 1
#include "packed.hpp"
#include "packed_worlds.hpp"

namespace ackcheck {

std::unique_ptr<PackedWorld> make_narrow_world(const Plan& plan, const Capacities& capacities) {
  return std::make_unique<narrow::Packed>(plan, capacities);
}

}  // namespace ackcheck
