#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck {

// A run as a sequence chart in Graphviz's DOT language. It does not depend on the machine's fonts.
std::string chart_dot(const Trace& trace, const Run& run);

}  // namespace ackcheck
