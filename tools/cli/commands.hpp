// The subcommands, each in a file of its name.
#pragma once

#include "command.hpp"

namespace ackcheck::cli {}  // namespace ackcheck::cli
