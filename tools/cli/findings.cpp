#include "findings.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <ackcheck/traces/chart.hpp>
#include <ackcheck/traces/svg.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "backstop.hpp"
#include "output.hpp"

namespace ackcheck::cli {
namespace {

// Drawing is the slow part, and a cause looks much the same at each of 500 queues.
constexpr unsigned kMostChartsOfOneCause = 12;

// A name that had to be changed gets a hash, so that two names never share a file.
std::string file_name(const std::string& name) {
  constexpr std::size_t kMostBytes = 180;
  std::string safe = name;
  const auto is_unsafe = [](unsigned char c) {
    return c < 0x80 && std::isalnum(c) == 0 && c != '.' && c != '-' && c != '_' && c != '@';
  };
  std::ranges::replace_if(safe, is_unsafe, '_');
  if (safe.size() > kMostBytes) safe = wrapped(safe, kMostBytes / 4).front();
  if (safe == name) return safe;
  return fmt::format("{}-{:08x}", safe, XXH32(name.data(), name.size(), 0));
}

std::string base_name(const Job& job, const Trace& trace) {
  const std::string stem =
      job.file == "-" ? "stdin" : std::filesystem::path(job.file).stem().string();
  const std::string seed = trace.seed ? fmt::format(".seed-{}", *trace.seed) : "";
  return (job.folder() / (file_name(stem + "." + trace.violation.id()) + seed)).string();
}

}  // namespace

bool may_draw() { return !is_overdue() && can_draw(); }

void write_findings(const Job& job, const Report& report, RenderOptions& options) {
  std::map<Cause, unsigned> counts;
  std::size_t left_out = 0;
  TraceWriter traces;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    for (const Finding& finding : guarantee.findings) {
      const unsigned number = ++counts[finding.trace.violation.cause];
      if (number > 1 && is_overdue()) {
        ++left_out;
        continue;
      }
      FindingLinks& links = options.links[finding.trace.violation.id()];
      const auto write = [base = base_name(job, finding.trace)](const std::string& extension,
                                                                const std::string& content) {
        write_file(base + extension, content);
        return base + extension;
      };
      links.trace = write(".json", traces.write(finding.trace));
      links.replay = shell_command({program(), "replay", as_argument(links.trace)});
      if (number > kMostChartsOfOneCause || !may_draw()) continue;
      const std::string dot = chart_dot(finding.trace, finding.run);
      links.dot = write(".dot", dot);
      links.chart = write(".svg", render_svg(dot));
    }
  }
  if (left_out == 0) return;
  print_error(fmt::format("ackcheck: there was no time left to write the files of {}",
                          counted(left_out, "finding")));
}

Exit conclude(const Job& job, const Report& report, const Render& render, RenderOptions options) {
  options = job.rendering(std::move(options));
  std::exception_ptr failure;
  try {
    write_findings(job, report, options);
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  print(render(options));
  if (failure) std::rethrow_exception(failure);
  return exit_for(report.verdict());
}

Render renderer(Format format, const Design& design, const Report& report) {
  return [format, &design, &report](const RenderOptions& options) {
    if (format == Format::Json) return report_json(design, report, options);
    if (format == Format::Junit) return report_junit(design, report, options);
    return report_text(design, report, options);
  };
}

}  // namespace ackcheck::cli
