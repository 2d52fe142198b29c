#pragma once

#include <stdexcept>

namespace ackcheck::conformance {

// Something cannot be done with a real broker. what() says why.
class StagingError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Ctrl-C or a like signal came while a broker was running. Unwinding removes the broker.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace ackcheck::conformance
