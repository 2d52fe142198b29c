#include "commands.hpp"

namespace ackcheck::cli {

std::vector<Command> commands() {
  return {
      // clang-format off
      import_command(),
      init_command(),
      schema_command(),
      // clang-format on
  };
}

}  // namespace ackcheck::cli
