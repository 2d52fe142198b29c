#include "backstop.hpp"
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
  arm_backstop(job.search.limits);
  const Design design = job.design();
  const FixReport report =
      watched(job.search.limits, "state", [&] { return fix(design, job.search); });
  RenderOptions options = job.rendering();
  if (job.out) write_findings(job, report.before, options);
  if (job.format == Format::Text) print(fix_text(design, report, options));
  if (job.format == Format::Json) print(fix_json(design, report, options));
  if (job.format == Format::Junit) print(report_junit(design, report.before, options));
  return exit_after(report);
}

}  // namespace

Command fix_command() {
  const auto job = std::make_shared<Job>();
  return {"fix",
          "Find the smallest changes that make the guarantees hold, and prove them",
          {"ackcheck fix orders.yaml", "ackcheck fix orders.yaml --faults power-loss",
           "ackcheck fix orders.yaml --guarantees no-silent-loss,progress --format json"},
          design_options(*job, {Format::Text, Format::Json, Format::Junit}),
          [job] { return run(*job); },
          "0 a fix is proved or none is needed, 1 none was found, 2 bad input, 3 inconclusive"};
}

}  // namespace ackcheck::cli
