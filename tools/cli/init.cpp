#include <ackcheck/import/import.hpp>
#include <ackcheck/model/wording.hpp>

#include "commands.hpp"
#include "output.hpp"

namespace ackcheck::cli {

Command init_command() {
  const Words names = names_in(starting_designs());
  const std::string choices = ackcheck::one_of(names);
  const auto chosen = std::make_shared<std::optional<std::size_t>>();
  return {
      .name = "init",
      .summary = "Print a starting design with the defaults of a client library",
      .examples = {"ackcheck init --client pika > design.yaml"},
      .options = {{"--client", "NAME", choices,
                   [=](const std::string& name) {
                     *chosen = one_of(name, {names.begin(), names.end()});
                   }}},
      .run =
          [=] {
            if (!*chosen)
              throw InputError(command_line(), "init needs --client, which takes " + choices);
            print(starting_designs()[**chosen].text);
            return Exit::Ok;
          },
      .exits = kPrintingExits,
  };
}

}  // namespace ackcheck::cli
