#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "text.hpp"

namespace ackcheck {
namespace {

struct TestCase {
  std::string name;
  Location at;
  std::string_view outcome;  // failure, error, skipped, or empty for a pass.
  std::string message;
  std::string text;
};

// One case a finding, and one for whatever else there is to say about the guarantee.
std::vector<TestCase> cases_of(const Design& design, const Report& whole,
                               const GuaranteeReport& report, const RenderOptions& options) {
  std::vector<TestCase> cases;
  for (const Finding& finding : report.findings) {
    const Violation& violation = finding.trace.violation;
    cases.push_back({violation.id(), finding.at, finding.accepted ? "skipped" : "failure",
                     finding.accepted ? "Accepted: " + *finding.accepted
                                      : std::string(row_of(violation.cause).title),
                     finding_text(finding, options)});
  }
  if (report.verdict != Verdict::Violated) {
    cases.push_back({std::string(name_of(report.guarantee)),
                     {},
                     report.verdict == Verdict::Inconclusive ? "error" : "",
                     "Inconclusive: " + joined(shortened(report.gaps), "; "),
                     facts_text(scope_of(design, report)) + facts_text(scope_of(design, whole))});
  }
  return cases;
}

std::string case_xml(const TestCase& test, const std::string& suite) {
  std::string xml = fmt::format(R"(    <testcase classname="{}" name="{}")", xml_escaped(suite),
                                xml_escaped(test.name));
  if (!test.at.file.empty()) {
    xml += fmt::format(R"( file="{}" line="{}")", xml_escaped(test.at.file), test.at.line);
  }
  const std::string_view element = test.outcome.empty() ? "system-out" : test.outcome;
  const std::string message =
      test.outcome.empty() ? "" : fmt::format(R"( message="{}")", xml_escaped(test.message));
  return fmt::format("{0}>\n      <{1}{2}>\n{3}</{1}>\n    </testcase>\n", xml, element, message,
                     xml_escaped(test.text));
}

}  // namespace

std::string report_junit(const Design& design, const Report& report, const RenderOptions& options) {
  RenderOptions plain = options;
  plain.colour = false;
  plain.columns = 0;
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ackcheck\">\n";
  for (const GuaranteeReport& guarantee : report.guarantees) {
    const std::vector<TestCase> cases = cases_of(design, report, guarantee, plain);
    const auto count = [&](std::string_view outcome) {
      return std::ranges::count(cases, outcome, &TestCase::outcome);
    };
    const std::string suite = fmt::format("{}: {}", options.name, name_of(guarantee.guarantee));
    xml += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\" "
        "time=\"{:.3f}\">\n",
        xml_escaped(suite), cases.size(), count("failure"), count("error"), count("skipped"),
        guarantee.stats.seconds);
    for (const TestCase& test : cases) xml += case_xml(test, suite);
    if (&guarantee == &report.guarantees.front() && !report.warnings.empty()) {
      xml += fmt::format("    <system-err>\n{}</system-err>\n",
                         xml_escaped(warnings_text(report.warnings, false)));
    }
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace ackcheck
