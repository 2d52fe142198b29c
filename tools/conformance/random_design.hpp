#pragma once

#include <ackcheck/model/design.hpp>

namespace ackcheck::conformance {

// A small valid design that leans on what the broker decides: routing, limits, dead-lettering,
// requeueing and lifetimes. Its names hold the seed, so designs can share a broker.
Design random_design(std::uint64_t seed, const Broker& broker);

}  // namespace ackcheck::conformance
