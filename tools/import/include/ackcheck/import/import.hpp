// Designs made from the files that teams already have (docs/importing.md).
#pragma once

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck {

struct ImportOptions {
  std::string boot;                   // The Spring Boot version, such as "3.5". Empty: not known.
  std::vector<std::string> profiles;  // Empty: those that the files make active.
  std::optional<std::string> vhost;
  std::vector<std::string> queues;  // Those to write clients for. Empty: all.
};

// The text of a commented design, from at most one definitions export and the configuration files
// of at most one Spring Boot application. Throws InputError.
std::string import_design(const std::vector<formats::Input>& files,
                          const ImportOptions& options = {});

// A commented design with the defaults of a client library.
struct StartingDesign {
  std::string_view name;
  std::string_view text;
};
const std::vector<StartingDesign>& starting_designs();

}  // namespace ackcheck
