// The limits of the whole command. The library ends its own work in good order, but reading a file
// or drawing a chart cannot be cut short. If these overrun, the process ends as inconclusive.
#pragma once

#include <ackcheck/sim/limits.hpp>
#include <string>

namespace ackcheck::cli {

// The clock starts.
void arm_backstop(const Limits& limits);
// From now on there is something to report, so the command gets longer to do so, and Ctrl-C or
// SIGTERM ends its work as a limit would. Fills in `cancel` and `time_spent`.
void begin_work(Limits& limits);
// Whether all that is not needed for the verdict should be left out.
bool is_overdue();
// The output is ready, and whoever reads it may take their time.
void disarm_backstop();

// For standard error, when there is no report.
std::string inconclusive_words(const std::string& reason);

}  // namespace ackcheck::cli
