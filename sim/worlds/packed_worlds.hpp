#pragma once

#include <ackcheck/sim/packed_world.hpp>

namespace ackcheck {

// With one byte for a number, and with two.
std::unique_ptr<PackedWorld> make_narrow_world(const Plan& plan, const Capacities& capacities);
std::unique_ptr<PackedWorld> make_wide_world(const Plan& plan, const Capacities& capacities);

}  // namespace ackcheck
