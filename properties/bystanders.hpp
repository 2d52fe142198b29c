#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck {

// Where a step does the same to a crowd of queues or clients that play no part in the violation,
// the run no longer says so. Otherwise each finding of a fan-out would hold the events of all.
void leave_out_bystanders(Run& run, const Violation& violation);

}  // namespace ackcheck
