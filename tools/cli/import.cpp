#include <ackcheck/import/import.hpp>
#include <sstream>

#include "backstop.hpp"
#include "commands.hpp"
#include "job.hpp"
#include "output.hpp"

namespace ackcheck::cli {

Command import_command() {
  struct Arguments {
    std::vector<std::string> paths;
    ImportOptions options;
    Limits limits;
  };
  const auto given = std::make_shared<Arguments>();
  Command command = {
      .name = "import",
      .summary = "Print a design made from a definitions export and Spring Boot configuration",
      .examples = {"ackcheck import definitions.json application.yml > design.yaml",
                   "ackcheck import application.properties --boot 2.7 --profile prod"},
      .options =
          {
              {"FILE", "",
               "An export, an application.yml or a .properties file; - is standard input",
               [=](const std::string& path) { given->paths.push_back(path); }, true},
              {"--boot", "VERSION", "The Spring Boot version, which decides the keys that count",
               [=](const std::string& version) { given->options.boot = version; }},
              {"--profile", "A,B", "The active Spring profiles [as the files say]",
               [=](const std::string& list) {
                 std::istringstream names(list);
                 for (std::string name; std::getline(names >> std::ws, name, ',');) {
                   given->options.profiles.push_back(name);
                 }
               },
               true},
              {"--vhost", "NAME", "The virtual host to take from the export",
               [=](const std::string& name) { given->options.vhost = name; }},
              {"--queue", "NAME", "Write clients only for this queue [for all]",
               [=](const std::string& name) { given->options.queues.push_back(name); }, true},
          },
      .run =
          [=] {
            arm_backstop(given->limits);
            std::vector<formats::Input> files;
            files.reserve(given->paths.size());
            for (const std::string& path : given->paths) files.push_back(formats::read_input(path));
            print(import_design(files, given->options));
            return Exit::Ok;
          },
      .exits = std::string(kPrintingExits) + ", 3 a limit was reached",
  };
  std::ranges::move(time_and_memory_options(given->limits), std::back_inserter(command.options));
  return command;
}

}  // namespace ackcheck::cli
