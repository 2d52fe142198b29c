#pragma once

#include <ackcheck/properties/report.hpp>

namespace ackcheck {

// The hazards that bear on this report's verdicts, and that the model takes to be absent.
std::vector<std::string> assumptions_of(const Design& design, const Report& report);

}  // namespace ackcheck
