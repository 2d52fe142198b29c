#include "job.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <sstream>

#include "output.hpp"

namespace ackcheck::cli {
namespace {

constexpr unsigned kMostThreads = 1024;

// "a,b", "all" or "none".
template <Tabled Enum>
EnumSet<Enum> set_of(std::string text) {
  std::vector<std::string> names = names_of(EnumSet<Enum>::all().values());
  const std::size_t all = names.size();
  names.emplace_back("all");
  if (std::is_same_v<Enum, Fault>) names.emplace_back("none");
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::string word;
  words >> word;  // An empty list is refused, as an unset shell variable would check nothing.
  EnumSet<Enum> set;
  do {
    const std::size_t index = one_of(word, names);
    if (index == all) set = EnumSet<Enum>::all();
    if (index < all) set.insert(static_cast<Enum>(index));
  } while (words >> word);
  return set;
}

template <Tabled Enum>
std::string list_of(EnumSet<Enum> set) {
  if (set == EnumSet<Enum>::all()) return "all";
  return set.empty() ? "none" : joined(names_of(set.values()), ",");
}

unsigned count_of(const std::string& text, unsigned least) {
  return static_cast<unsigned>(whole_number(text, least, kUnlimited - 1));
}

}  // namespace

Design Job::bounded(Design design) const {
  if (guarantees) {
    design.check.guarantees = *guarantees;
    for (Queue& queue : design.queues) queue.guarantees.reset();
  }
  design.check.faults = faults.value_or(design.check.faults);
  design.check.max_faults = max_faults.value_or(design.check.max_faults);
  if (messages) give_messages(design.check, *messages);
  try {
    validate(design);
  } catch (const InputError& error) {
    if (!error.at().file.empty()) throw;
    throw InputError(command_line(), error.what());
  }
  return design;
}

std::vector<std::string> Job::command(const std::string& subcommand) const {
  std::vector<std::string> words = {program(), subcommand, as_argument(file)};
  const auto add = [&](const std::string& option, const std::string& value) {
    words.insert(words.end(), {option, value});
  };
  if (guarantees) add("--guarantees", list_of(*guarantees));
  if (faults) add("--faults", list_of(*faults));
  if (max_faults) {
    add("--max-faults", *max_faults == kUnlimited ? "unlimited" : std::to_string(*max_faults));
  }
  if (messages) add("--messages", std::to_string(*messages));
  for (const std::string& change : overrides) add("--set", change);
  return words;
}

RenderOptions Job::rendering(RenderOptions options) const {
  options.name = file;
  options.colour = wants_colour();
  options.columns = terminal_columns();
  options.check_command = command("check");
  return options;
}

Option set_option(Job& job) {
  return {"--set", "PATH=VALUE", "Change one key of the design; null unsets it. May be repeated",
          [&job](const std::string& text) { job.overrides.push_back(text); }, true};
}

Option format_option(Job& job, const std::vector<Format>& formats) {
  job.format = formats.front();
  const std::vector<std::string> names = names_of(formats);
  return {"--format", "FORMAT", fmt::format("{} [{}]", listed(names, "or"), names.front()),
          [=, &job](const std::string& text) { job.format = formats.at(one_of(text, names)); }};
}

Option out_option(Job& job) {
  return {"--out", "DIR", fmt::format("Where files are written [{}]", job.folder().string()),
          [&job](const std::string& text) {
            if (text.empty()) throw BadValue("expected a folder; the current one is .");
            job.out = text;
          }};
}

std::vector<Option> time_and_memory_options(Limits& limits) {
  return {
      {"--time-limit", "TIME",
       fmt::format("Stop as inconclusive after this long: 90s, 5m, 1h [{}s]", limits.time.count()),
       [&](const std::string& text) { limits.time = decltype(limits.time)(seconds(text)); }},
      {"--memory-limit", "SIZE", "Likewise for memory: 512M, 2G [half of what there is]",
       [&](const std::string& text) { limits.memory_bytes = bytes(text); }},
  };
}

std::vector<Option> limit_options(Job& job) {
  Limits& limits = job.search.limits;
  std::vector<Option> options = time_and_memory_options(limits);
  options.insert(
      options.end(),
      {
          {"--threads", "T", "The result is the same with any number [one per core]",
           [&](const std::string& text) { limits.threads = whole_number(text, 0, kMostThreads); }},
          {"--no-reductions", "", "Search every state, even those that are alike",
           [&job](const std::string&) { job.search.reductions = false; }},
      });
  return options;
}

std::vector<Option> design_options(Job& job, const std::vector<Format>& formats) {
  std::vector<Option> options = {
      {"FILE", "", "A design or a definitions export; - is standard input",
       [&job](const std::string& text) { job.file = text; }},
      {"--guarantees", "A,B", "all, or some of " + joined(names_of(GuaranteeSet::all().values())),
       [&job](const std::string& text) { job.guarantees = set_of<Guarantee>(text); }},
      {"--faults", "A,B", "all, none, or some of " + joined(names_of(Faults::all().values())),
       [&job](const std::string& text) { job.faults = set_of<Fault>(text); }},
      {"--max-faults", "K", "The most faults in one run, or unlimited [the design's, or 2]",
       [&job](const std::string& text) {
         job.max_faults = formats::lower_case(text) == "unlimited" ? kUnlimited : count_of(text, 0);
       }},
      {"--messages", "N", "How many messages each producer sends [the design's, or 2]",
       [&job](const std::string& text) { job.messages = count_of(text, 1); }},
      set_option(job),
  };
  std::ranges::move(limit_options(job), std::back_inserter(options));
  options.push_back(format_option(job, formats));
  options.push_back(out_option(job));
  return options;
}

Exit exit_for(Verdict verdict) {
  if (verdict == Verdict::Violated) return Exit::Violated;
  return verdict == Verdict::Inconclusive ? Exit::Inconclusive : Exit::Ok;
}

}  // namespace ackcheck::cli
