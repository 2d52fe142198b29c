#include <fmt/format.h>
#include <unistd.h>

#include <ackcheck/conformance/errors.hpp>
#include <ackcheck/conformance/installation.hpp>
#include <sstream>
#include <vector>

#include "system.hpp"

namespace ackcheck::conformance {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr std::string_view kServer = "rabbitmq-server";
constexpr std::string_view kAdvice =
    "Get one with `micromamba create -y -p DIR -c conda-forge rabbitmq-server=4.2.5`, and pass "
    "--broker DIR. It only has to be installed, not running";

Folders folders_of_path() {
  Folders folders;
  std::istringstream path(search_path());
  for (std::string folder; std::getline(path, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0;
}

std::optional<fs::path> find_program(std::string_view name, const Folders& folders) {
  for (const fs::path& folder : folders) {
    if (is_program(folder / name)) return fs::absolute(folder / name);
  }
  return std::nullopt;
}

std::optional<fs::path> find_server(const std::optional<fs::path>& place) {
  if (!place) return find_program(kServer, folders_of_path());
  if (is_program(*place)) return fs::absolute(*place);
  return find_program(kServer, {*place, *place / "bin", *place / "sbin"});
}

}  // namespace

Installation find_installation(const std::optional<fs::path>& place) {
  const auto server = find_server(place);
  // Packages link to a wrapper that switches to the system's own user and folders. The plain
  // scripts lie beside it.
  const fs::path scripts = server ? fs::canonical(*server).parent_path() : fs::path();
  if (!server || !is_program(scripts / kServer)) {
    throw StagingError(fmt::format("there is no rabbitmq-server {}. {}",
                                   place ? "at " + place->string() : "on PATH", kAdvice));
  }
  Folders folders = folders_of_path();
  folders.insert(folders.begin(), {server->parent_path(), scripts / "../../../bin"});
  const auto epmd = find_program("epmd", folders);
  if (!epmd) {
    throw StagingError(fmt::format("{} needs Erlang, and there is no epmd beside it or on PATH. {}",
                                   server->string(), kAdvice));
  }
  return {.scripts = scripts, .erlang = epmd->parent_path()};
}

}  // namespace ackcheck::conformance
