#pragma once

#include <filesystem>
#include <optional>

namespace ackcheck::conformance {

// RabbitMQ's files on this machine.
struct Installation {
  std::filesystem::path scripts;  // Holds rabbitmq-server and rabbitmqctl.
  std::filesystem::path erlang;   // Holds erl and epmd.
};

// `place` is rabbitmq-server itself, or a folder that has it in ., bin or sbin. Without one, PATH
// is searched. Throws StagingError, which says how to get a broker.
Installation find_installation(const std::optional<std::filesystem::path>& place);

}  // namespace ackcheck::conformance
