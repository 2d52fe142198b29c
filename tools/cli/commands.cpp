#include "commands.hpp"

namespace ackcheck::cli {

std::vector<Command> commands() {
  return {
      // clang-format off
      check_command(),
      simulate_command(),
      replay_command(),
      fix_command(),
      review_command(),
      reproduce_command(),
      conform_command(),
      import_command(),
      init_command(),
      schema_command(),
      // clang-format on
  };
}

}  // namespace ackcheck::cli
