#include <ackcheck/model/formats/settings.hpp>

#include "commands.hpp"
#include "output.hpp"

namespace ackcheck::cli {

Command schema_command() {
  return {
      .name = "schema",
      .summary = "Print the JSON Schema of design files, for editors",
      .examples = {"ackcheck schema > design.schema.json"},
      .run =
          [] {
            print(formats::design_schema());
            return Exit::Ok;
          },
      .exits = kPrintingExits,
  };
}

}  // namespace ackcheck::cli
