#pragma once

#include <ackcheck/conformance/installation.hpp>
#include <cstdlib>

namespace ackcheck::conformance {

// The RabbitMQ that ACKCHECK_BROKER names, or else the one on the PATH.
inline Installation installation() {
  const char* place = std::getenv("ACKCHECK_BROKER");
  return place != nullptr ? find_installation(place) : find_installation(std::nullopt);
}

}  // namespace ackcheck::conformance
