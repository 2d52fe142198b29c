// The subcommands, each in a file of its name.
#pragma once

#include "command.hpp"

namespace ackcheck::cli {

Command check_command();
Command simulate_command();
Command replay_command();
Command fix_command();
Command review_command();
Command conform_command();
Command reproduce_command();
Command import_command();
Command init_command();
Command schema_command();

}  // namespace ackcheck::cli
