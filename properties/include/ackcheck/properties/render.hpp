// A report as text for people, and as JSON and JUnit XML for programs (docs/command-line.md).
#pragma once

#include <ackcheck/properties/estimate.hpp>
#include <ackcheck/properties/overview.hpp>
#include <ackcheck/properties/remedies.hpp>

namespace ackcheck {

// What the caller has to offer for a finding. Empty fields are left out.
struct FindingLinks {
  std::string trace;  // Paths.
  std::string chart;
  std::string dot;
  std::string replay;  // Commands.
  std::string simulate;
};

struct RenderOptions {
  std::string name = "design";                // Such as the design's file name.
  std::map<std::string, FindingLinks> links;  // By the finding's id.
  bool colour = false;
  std::size_t columns = 0;                 // Where stories wrap. 0: nowhere.
  std::vector<std::string> check_command;  // The words to which a fix adds its --set arguments.
  Overview overview;                       // Empty unless the report is on a whole export.

  [[nodiscard]] FindingLinks links_of(const Finding& finding) const {
    const auto found = links.find(finding.trace.violation.id());
    return found == links.end() ? FindingLinks{} : found->second;
  }
};

std::string report_text(const Design& design, const Report& report,
                        const RenderOptions& options = {});
std::string report_json(const Design& design, const Report& report,
                        const RenderOptions& options = {});
std::string report_junit(const Design& design, const Report& report,
                         const RenderOptions& options = {});

// The verdict of a replay: its finding if that is still there, otherwise the check that followed.
Report report_of(const Replay& replay);
// How the replay went, then report_of(replay). Every step is shown.
std::string replay_text(const Trace& trace, const Replay& replay,
                        const RenderOptions& options = {});
std::string replay_json(const Trace& trace, const Replay& replay,
                        const RenderOptions& options = {});

std::string estimate_text(const Design& design, const Estimate& estimate);
std::string estimate_json(const Estimate& estimate);

// A line of the small print, such as "Faults left out" and which they are.
struct Fact {
  std::string label;
  std::vector<std::string> values;
  bool is_shell = false;  // The values are lines to paste into a shell.
};

// "2 messages per producer and up to 1 fault"
std::string bounds_words(const Check& check, unsigned faults);
// "holds", "violated, 2 ways to lose a message", ...
std::string verdict_words(const GuaranteeReport& report);
// How far the answer for one guarantee reaches.
std::vector<Fact> scope_of(const Design& design, const GuaranteeReport& report);
// What all the answers rest on.
std::vector<Fact> scope_of(const Design& design, const Report& report);

// To two digits, as befits an estimate.
std::string roughly(double number);
// The inputs that matter most.
std::string timing_words(const Timing& timing);
// Throughput and latency.
std::vector<Fact> facts_of(const Design& design, const Estimate& estimate);
// What each fault costs, as a table whose first row is its head.
std::vector<std::array<std::string, 5>> tolls_of(const Estimate& estimate);

}  // namespace ackcheck
