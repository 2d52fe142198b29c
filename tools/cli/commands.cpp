#include "commands.hpp"

namespace ackcheck::cli {

std::vector<Command> commands() {
  return {
      // clang-format off
      // clang-format on
  };
}

}  // namespace ackcheck::cli
