#include <fmt/format.h>

#include <ackcheck/conformance/reproduce.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <sstream>

#include "commands.hpp"
#include "output.hpp"
#include "real_broker.hpp"

namespace ackcheck::cli {
namespace {

using conformance::Agreement;
using conformance::Reproduction;

constexpr std::size_t kRecordLines = 40;

struct Request {
  std::vector<std::string> files;
  BrokerPath broker;
  conformance::ReproduceOptions options;
  bool brief = false;
};

struct Loaded {
  std::string file;
  Trace trace;
  Run run;
};

Loaded load(const std::string& file) {
  Trace trace = load_trace(file);
  Replay played = replay(trace);
  if (played.result != Replay::Result::Reproduced) {
    throw InputError({file, 1}, "its steps do not lead to its finding; see `ackcheck replay`");
  }
  return {file, std::move(trace), std::move(played.run)};
}

std::string verdict_of(const Trace& trace, const Reproduction& result) {
  const std::string at = result.step == 0
                             ? ""
                             : fmt::format(" at step {}, {}", result.step,
                                           step_words(trace.steps.at(result.step - 1)));
  switch (result.agreement) {
    case Agreement::Same:
      return "AGREE: the broker does what the trace says";
    case Agreement::Allowed:
      return fmt::format(
          "AGREE in part: the broker has a choice here. In {} it took another course{}, which the "
          "model also allows",
          counted(result.attempts, "attempt"), at);
    case Agreement::Differs:
      return fmt::format("DIFFER{}: {}", at, result.why);
    case Agreement::NotStaged:
      break;
  }
  return fmt::format("NOT STAGED{}: {}", at, result.why);
}

std::string result_text(const Trace& trace, const Reproduction& result, bool brief) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& words) {
    if (!words.empty()) text += fmt::format("   {:16} {}\n", label, printable(words));
  };
  if (!brief || result.agreement != Agreement::Same) {
    add("Model:", result.in_model);
    add("RabbitMQ " + result.version + ":", result.on_broker);
    add("As staged:", joined(result.liberties, "; "));
  }
  if (result.version_differs) {
    add("Note:", fmt::format("the design is for RabbitMQ {}, and this broker is {}",
                             name_of(trace.design->broker.version), result.version));
  }
  if (result.agreement == Agreement::Differs) {
    text += "   What was done, and heard:\n" + record_text(result.record, kRecordLines);
  }
  // A reason can quote several lines of the broker's log.
  std::istringstream verdict(verdict_of(trace, result));
  for (std::string line; std::getline(verdict, line);) text += "   " + printable(line) + "\n";
  return text;
}

Exit reproduce_all(const Request& request, const std::vector<Loaded>& traces,
                   const conformance::Installation& installation) {
  conformance::Reproducer reproducer(installation, request.options);
  std::map<Agreement, std::size_t> counts;
  for (const auto& [file, trace, run] : traces) {
    print(printable(fmt::format("{}: {}", file, trace.violation.id())) + "\n");
    if (!request.brief) print(story_text(story_of(trace, run), wants_colour()) + "\n");
    const Reproduction result = reproducer.reproduce(trace, run);
    print(result_text(trace, result, request.brief) + (request.brief ? "" : "\n"));
    ++counts[result.agreement];
  }
  if (traces.size() > 1) {
    print(fmt::format("{}: {} agree, {} agree in part, {} differ, {} not staged\n",
                      counted(traces.size(), "trace"), counts[Agreement::Same],
                      counts[Agreement::Allowed], counts[Agreement::Differs],
                      counts[Agreement::NotStaged]));
  }
  if (counts[Agreement::Differs] > 0) return Exit::Violated;
  return counts[Agreement::NotStaged] > 0 ? Exit::Inconclusive : Exit::Ok;
}

Exit run(const Request& request) {
  std::vector<Loaded> traces;
  for (const std::string& file : request.files) traces.push_back(load(file));
  return with_broker(request.broker, [&](const conformance::Installation& installation) {
    return reproduce_all(request, traces, installation);
  });
}

}  // namespace

Command reproduce_command() {
  const auto request = std::make_shared<Request>();
  return {
      .name = "reproduce",
      .summary = "Act a trace out on a throwaway RabbitMQ, and compare the outcomes",
      .examples = {"ackcheck reproduce ackcheck-out/TRACE.json",
                   "ackcheck reproduce --broker ~/rabbitmq-4.2.5 --brief ackcheck-out/*.json"},
      .options = {{"TRACE", "", "Trace files that check or simulate wrote",
                   [=](const std::string& file) { request->files.push_back(file); }, true},
                  broker_option(request->broker),
                  {"--attempts", "N",
                   "Tries at the trace's own outcome where the broker has a choice [3]",
                   [=](const std::string& value) {
                     request->options.attempts = whole_number(value, 1, 100);
                   }},
                  {"--power-loss", "", "Stage power cuts on a loop-mounted disk image; needs root",
                   [=](const std::string&) { request->options.power_loss = true; }},
                  {"--brief", "", "Leave out the stories, and the outcomes that agree",
                   [=](const std::string&) { request->brief = true; }}},
      .run = [=] { return run(*request); },
      .exits = "0 they agree, 1 they differ, 2 bad input or usage, 3 it could not be staged",
  };
}

}  // namespace ackcheck::cli
