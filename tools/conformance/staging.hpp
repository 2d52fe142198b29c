// What has to be decided before the first step of a trace is taken on a real broker.
#pragma once

#include "lockstep.hpp"

namespace ackcheck::conformance {

struct Staging {
  Setup setup;  // Without the placement.
  Timers timers;
  Strings liberties;
};

// Timers that run out in the run become `tick`, and the others too long to matter. A length limit
// that other traffic has to reach becomes one that it reaches quickly.
Staging scale(const Design& design, const Run& run, Duration tick);

// The model places a queue or a connection only when a node goes down, so look ahead from `step`
// for the nodes among `nodes` on which it can be.
NodeList place(const Design& design, const Run& run, std::size_t step, const Actor& actor,
               bool publishing, NodeList nodes);

}  // namespace ackcheck::conformance
