#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/traces/wording.hpp>
#include <csignal>

#include "backstop.hpp"
#include "command.hpp"
#include "output.hpp"

namespace ackcheck::cli {
namespace {

constexpr std::size_t kHelpColumns = 68;
constexpr const char* kFooter = R"(Start with:
  ackcheck init --client pika > design.yaml
  ackcheck check design.yaml
  ackcheck COMMAND --help)";

void add_option(CLI::App& app, const Option& option) {
  const auto take = [&option, is_taken = false](const std::string& value) mutable {
    // CLI11 puts the option's name before the message.
    if (std::exchange(is_taken, true) && !option.repeats) throw CLI::ValidationError("given twice");
    try {
      option.take(value);
    } catch (const BadValue& error) {
      throw CLI::ValidationError(error.what());
    }
  };
  const bool is_argument = !option.name.starts_with('-');
  if (option.value.empty() && !is_argument) {
    app.add_flag_callback(option.name, [&option] { option.take(""); }, option.help);
    return;
  }
  CLI::Option* added = app.add_option(option.name)
                           ->description(joined(wrapped(option.help, kHelpColumns), "\n"))
                           ->each(take)
                           ->take_all();
  added->type_name(option.value)->required(is_argument);
  if (is_argument && option.repeats) added->expected(1, -1)->allow_extra_args();
}

void add_command(CLI::App& app, const Command& command) {
  CLI::App* added = app.add_subcommand(command.name, command.summary)->group("Commands");
  added->footer(fmt::format("Examples:\n  {}\n\nExit status: {}.", joined(command.examples, "\n  "),
                            command.exits));
  for (const Option& option : command.options) add_option(*added, option);
}

[[noreturn]] void refuse(const std::string& cause, const std::string& command = "") {
  throw InputError(command_line(), fmt::format("{}\nSee `ackcheck {}--help`.", printable(cause),
                                               command.empty() ? "" : command + " "));
}

// CLI11 would list all the words that follow an unknown one, and suggest nothing.
std::string cause_of(const CLI::ParseError& error, const CLI::App& app, const Command& command) {
  const std::vector<std::string> unknown = app.remaining(true);
  if (unknown.empty()) return error.what();
  const std::string& word = unknown.front();
  if (!word.starts_with('-')) return "unexpected argument " + in_quotes(word);
  const std::string name = word.substr(0, word.find('='));
  return "unknown option " + in_quotes(name) + did_you_mean(name, names_in(command.options));
}

Exit run(std::vector<std::string> words) {
  const std::vector<Command> all = commands();
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  CLI::App app("Finds the ways in which a RabbitMQ design can lose, repeat or strand a message.",
               "ackcheck");
  app.set_version_flag("--version", "ackcheck " ACKCHECK_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("REQUIRED", "");
  for (const Command& command : all) add_command(app, command);
  app.footer(kFooter);
  if (words.empty()) refuse("a command is needed: " + ackcheck::one_of(names_in(all)));

  const std::string first = words.front();
  const auto chosen = std::ranges::find(all, first, &Command::name);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    print(text.str());
    return Exit::Ok;
  } catch (const CLI::ParseError& error) {
    if (chosen != all.end()) refuse(cause_of(error, app, *chosen), first);
  }
  if (chosen != all.end()) return chosen->run();
  if (first.starts_with('-')) refuse("a command must come before " + in_quotes(first));
  refuse(in_quotes(first) + " is not a command" +
         (first.find('.') == std::string::npos
              ? did_you_mean(first, names_in(all))
              : "; did you mean `" + shell_command({program(), "check", first}) + "`?"));
}

}  // namespace
}  // namespace ackcheck::cli

int main(int argc, char** argv) {
  using ackcheck::cli::print_error;
  // A closed pipe or a file size limit is then a failed write, which gets a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return static_cast<int>(ackcheck::cli::run({argv + 1, argv + argc}));
  } catch (const ackcheck::InputError& error) {
    print_error(error.what());
  } catch (const std::bad_alloc&) {
    print_error(ackcheck::cli::inconclusive_words("out of memory"));
    return static_cast<int>(ackcheck::cli::Exit::Inconclusive);
  } catch (const std::exception& error) {
    print_error(std::string("ackcheck: ") + error.what());
  }
  return static_cast<int>(ackcheck::cli::Exit::BadInput);
}
