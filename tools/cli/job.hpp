// What the subcommands that put a design to the test share: their options, and how they end.
#pragma once

#include <ackcheck/fix/fix.hpp>
#include <ackcheck/import/assumed_design.hpp>

#include "command.hpp"

namespace ackcheck::cli {

enum class Format : std::uint8_t { Text, Json, Junit, Html, Markdown };
ACKCHECK_NAMES(Format, "text", "json", "junit", "html", "markdown")

struct Job {
  std::string file;
  Overrides overrides;
  std::optional<GuaranteeSet> guarantees;
  std::optional<Faults> faults;
  std::optional<unsigned> max_faults;
  std::optional<unsigned> messages;
  CheckOptions search;
  Format format = Format::Text;
  std::optional<std::filesystem::path> out;

  [[nodiscard]] std::filesystem::path folder() const { return out.value_or("ackcheck-out"); }
  // `design` with --guarantees, --faults, --max-faults and --messages applied.
  [[nodiscard]] Design bounded(Design design) const;
  [[nodiscard]] Design design() const { return bounded(load_design_or_export(file, overrides)); }
  // The words of a command that works on the same design with the same bounds.
  [[nodiscard]] std::vector<std::string> command(const std::string& subcommand) const;
  // `options`, made to suit this job and standard output.
  [[nodiscard]] RenderOptions rendering(RenderOptions options = {}) const;
};

// These write into their argument, which must outlive them.
std::vector<Option> time_and_memory_options(Limits& limits);
Option set_option(Job& job);
Option format_option(Job& job, const std::vector<Format>& formats);
Option out_option(Job& job);
std::vector<Option> limit_options(Job& job);
// FILE, the bounds, --set, the limits and --format.
std::vector<Option> design_options(Job& job, const std::vector<Format>& formats);

Exit exit_for(Verdict verdict);

}  // namespace ackcheck::cli
