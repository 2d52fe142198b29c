#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/traces/trace_file.hpp>

#include "backstop.hpp"
#include "commands.hpp"
#include "findings.hpp"
#include "output.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

struct ReplayJob : Job {
  std::optional<std::string> other_design;
};

// The other design is put to the question that the trace asked: its own `check` may well be silent
// on the fault that the trace was found with.
Design changed_design(const ReplayJob& job, const Design& recorded) {
  if (!job.other_design) {
    return job.overrides.empty() ? recorded : with_overrides(recorded, job.overrides);
  }
  Design design = load_design(*job.other_design, job.overrides);
  ask_as_much(design, recorded);
  return design;
}

Exit run(ReplayJob& job) {
  arm_backstop(job.search.limits);
  Trace trace = load_trace(job.file);
  trace.design = std::make_shared<const Design>(changed_design(job, *trace.design));
  const Replay played =
      watched(job.search.limits, "state", [&] { return replay(trace, job.search); });
  const Report report = report_of(played);
  const Render render = [&](const RenderOptions& options) {
    if (job.format == Format::Json) return replay_json(trace, played, options);
    if (job.format == Format::Junit) return report_junit(*trace.design, report, options);
    return replay_text(trace, played, options);
  };
  // A failure that is still there has its files already, unless they are asked for.
  if (played.finding && !job.out) {
    print(render(job.rendering()));
    return exit_for(report.verdict());
  }
  return conclude(job, report, render);
}

}  // namespace

Command replay_command() {
  const auto job = std::make_shared<ReplayJob>();
  ReplayJob& chosen = *job;
  std::vector<Option> options = {{"TRACE", "", "A trace file, as `check` and `simulate` write them",
                                  [&](const std::string& text) { chosen.file = text; }},
                                 {"--design", "FILE", "Play the same steps against this design",
                                  [&](const std::string& text) { chosen.other_design = text; }},
                                 set_option(chosen)};
  std::ranges::move(limit_options(chosen), std::back_inserter(options));
  options.push_back(format_option(chosen, {Format::Text, Format::Json, Format::Junit}));
  options.push_back(out_option(chosen));
  return {"replay",
          "Play a trace again, or see whether a changed design still fails the same way",
          {"ackcheck replay failure.json",
           "ackcheck replay failure.json --set producers.checkout.persistent=true",
           "ackcheck replay failure.json --design orders.yaml"},
          std::move(options),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
