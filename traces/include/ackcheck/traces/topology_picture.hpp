#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck {

// The clients, exchanges and queues of a design in Graphviz's DOT language, with the places of the
// violations marked. In a large design, parts that look alike are drawn as one.
std::string topology_dot(const Design& design, const std::vector<Violation>& violations = {});

}  // namespace ackcheck
