#include "commands.hpp"
#include "findings.hpp"
#include "output.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

Exit exit_after(const FixReport& report) {
  if (report.fixes.empty()) return exit_for(report.before.verdict());
  return report.fixes.front().gaps.empty() ? Exit::Ok : Exit::Inconclusive;
}

Exit run(Job& job) {
  const Design design = job.design();
  const FixReport report =
      watched(job.search.limits, "state", [&] { return fix(design, job.search); });
  RenderOptions options{.colour = wants_colour(), .check_command = job.command("check")};
  if (job.out) write_findings(job, report.before, options);
  print(job.format == Format::Json ? fix_json(design, report, options)
                                   : fix_text(design, report, options));
  return exit_after(report);
}

}  // namespace

Command fix_command() {
  const auto job = std::make_shared<Job>();
  return {"fix",
          "Find the smallest changes that make the guarantees hold, and prove them",
          {"ackcheck fix orders.yaml", "ackcheck fix examples/textbook.yaml --faults power-loss",
           "ackcheck fix orders.yaml --guarantees no-silent-loss,progress --format json"},
          design_options(*job, {Format::Text, Format::Json}),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
