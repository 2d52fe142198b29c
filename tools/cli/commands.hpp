// The subcommands, each in a file of its name.
#pragma once

#include "command.hpp"

namespace ackcheck::cli {
Command import_command();
Command init_command();
Command schema_command();
}  // namespace ackcheck::cli
