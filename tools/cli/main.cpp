#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/traces/wording.hpp>
#include <csignal>

#include "command.hpp"
#include "output.hpp"

namespace ackcheck::cli {
namespace {

constexpr std::size_t kHelpColumns = 68;
constexpr std::string_view kFooter = R"(
Start with:
  ackcheck check examples/textbook.yaml
  ackcheck COMMAND --help

Exit status: 0 nothing violated, 1 violated, 2 bad input or usage, 3 inconclusive.)";

void add_option(CLI::App& app, const Option& option) {
  const auto take = [&option](const std::string& value) {
    try {
      option.take(value);
    } catch (const BadValue& error) {
      throw CLI::ValidationError(option.name, error.what());
    }
  };
  const bool is_argument = !option.name.starts_with('-');
  if (option.value.empty() && !is_argument) {
    app.add_flag_callback(option.name, [take] { take(""); }, option.help);
    return;
  }
  CLI::Option* added = app.add_option(option.name)
                           ->description(joined(wrapped(option.help, kHelpColumns), "\n"))
                           ->each(take);
  added->type_name(option.value)->required(is_argument);
  if (option.repeats) added->take_all()->allow_extra_args(is_argument);
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App* added = app.add_subcommand(command.name, command.summary)->group("Commands");
  added->footer("Examples:\n  " + joined(command.examples, "\n  "));
  for (const Option& option : command.options) add_option(*added, option);
}

Exit run(int argc, char** argv) {
  const std::vector<Command> all = commands();
  CLI::App app("Finds the ways in which a RabbitMQ design can lose, repeat or strand a message.",
               "ackcheck");
  app.set_version_flag("--version", "ackcheck " ACKCHECK_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const Command& command : all) add_command(app, command);
  app.footer(std::string(kFooter.substr(1)));
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return Exit::Ok;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    throw InputError(command_line(),
                     fmt::format("{}\nSee `ackcheck {}--help`.", printable(error.what()),
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  for (const Command& command : all) {
    if (app.got_subcommand(command.name)) return command.run();
  }
  print_error(app.help());
  return Exit::BadInput;
}

}  // namespace
}  // namespace ackcheck::cli

int main(int argc, char** argv) {
  using ackcheck::cli::print_error;
  // A closed pipe or a file size limit is then a failed write, which gets a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(ackcheck::cli::run(argc, argv));
  } catch (const ackcheck::InputError& error) {
    print_error(error.what());
  } catch (const std::bad_alloc&) {
    print_error("ackcheck: inconclusive: out of memory");
    return static_cast<int>(ackcheck::cli::Exit::Inconclusive);
  } catch (const std::exception& error) {
    print_error(std::string("ackcheck: ") + error.what());
  }
  return static_cast<int>(ackcheck::cli::Exit::BadInput);
}
