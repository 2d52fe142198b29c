#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/review/review.hpp>
#include <ackcheck/traces/wording.hpp>

#include "backstop.hpp"
#include "commands.hpp"
#include "findings.hpp"
#include "output.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

// The page tells each cause once; for the files of many more findings there is `check`.
constexpr std::size_t kMostFindingFiles = 30;

struct ReviewJob : Job {
  std::optional<std::string> baseline;
  Overrides proposal;
};

Review review_with_comparison(const ReviewJob& job, const Design& design) {
  if (!job.baseline && job.proposal.empty()) return review(design, job.search);
  const Design before = job.baseline ? job.bounded(load_design_or_export(*job.baseline)) : design;
  const Design after = with_overrides(design, job.proposal);
  const SharedDeadline deadline(job.search);
  Comparison comparison = compare(before, after, deadline.share(0.5));
  comparison.before = job.baseline.value_or(job.file);
  comparison.after = job.file + (job.proposal.empty() ? "" : " with " + listed(job.proposal));
  Review result = review(design, deadline.share());
  result.comparison = std::move(comparison);
  return result;
}

std::vector<std::string> commands_of(const ReviewJob& job) {
  std::vector<std::string> again = job.command("review");
  if (job.baseline) again.insert(again.end(), {"--against", *job.baseline});
  for (const std::string& change : job.proposal)
    again.insert(again.end(), {"--against-set", change});
  const Job cell{.file = job.file, .overrides = job.overrides, .messages = job.messages};
  return {shell_command(again), shell_command(job.command("check")),
          shell_command(job.command("fix")), "# One cell of the table of faults:",
          shell_command(cell.command("check")) +
              " --guarantees GUARANTEE --faults FAULT --max-faults 1"};
}

Exit exit_after(const Review& review) {
  if (!review.comparison) return exit_for(review.matrix.report.verdict());
  if (review.comparison->got_worse()) return Exit::Violated;
  return review.comparison->is_certain ? Exit::Ok : Exit::Inconclusive;
}

Exit run(ReviewJob& job) {
  arm_backstop(job.search.limits);
  const Design design = job.design();
  const std::filesystem::path page = job.folder() / "index.html";
  if (job.format != Format::Markdown) prepare_to_write(page);  // Before minutes of work.
  const Review result =
      watched(job.search.limits, "state", [&] { return review_with_comparison(job, design); });
  PageOptions options{
      {.name = std::filesystem::path(job.file).filename(), .check_command = job.command("check")},
      commands_of(job),
      may_draw};
  if (job.format == Format::Markdown) {
    const std::string markdown = review_markdown(result, options);
    if (job.out) write_file(*job.out / "review.md", markdown);
    print(markdown);
    return exit_after(result);
  }
  const bool is_for_scripts = job.format == Format::Json || job.format == Format::Junit;
  if (is_for_scripts || open_findings(result.matrix.report).size() <= kMostFindingFiles) {
    write_findings(job, result.matrix.report, options);
  }
  write_file(page, review_html(result, options));
  if (is_for_scripts) {
    print(renderer(job.format, design, result.matrix.report)(options));
  } else {
    std::vector<std::string> lines = summary_of(result);
    if (result.comparison) lines.push_back(summary_of(*result.comparison));
    lines.push_back("Review: " + printable(page.string()));
    print(joined(lines, "\n") + "\n");
  }
  return exit_after(result);
}

}  // namespace

Command review_command() {
  const auto job = std::make_shared<ReviewJob>();
  ReviewJob& chosen = *job;
  std::vector<Option> options = design_options(
      chosen, {Format::Html, Format::Markdown, Format::Text, Format::Json, Format::Junit});
  options.push_back({"--against", "FILE",
                     "Compare with this earlier design; exit 1 only if something got worse",
                     [&](const std::string& text) { chosen.baseline = text; }});
  options.push_back(
      {"--against-set", "PATH=VALUE",
       "Compare with the design after this change; exit 1 only if it makes something worse",
       [&](const std::string& text) { chosen.proposal.push_back(text); }, true});
  return {"review",
          "Write a design review: what breaks it, the fixes, and what safety costs",
          {"ackcheck review orders.yaml --out review",
           "ackcheck review orders.yaml --against main/orders.yaml --format markdown",
           "ackcheck review orders.yaml --against-set broker.version=4.3"},
          std::move(options),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
