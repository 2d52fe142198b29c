#include "failures.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <ackcheck/traces/chart.hpp>
#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

namespace ackcheck {
namespace {

// RapidCheck has no call that tells the seed that it picks. So one is picked here, before it looks.
const std::string kRapidCheckParams = [] {
  const char* given = std::getenv("RC_PARAMS");
  std::string params = given == nullptr ? "" : given;
  if (params.find("seed=") == std::string::npos) {
    params = fmt::format("seed={}{}{}", std::random_device()(), params.empty() ? "" : " ", params);
    setenv("RC_PARAMS", params.c_str(), 1);
  }
  return params;
}();

std::string test_name() {
  const ::testing::TestInfo* test = ::testing::UnitTest::GetInstance()->current_test_info();
  return test == nullptr ? "" : fmt::format("{}.{}", test->test_suite_name(), test->name());
}

std::string base_path(const std::string& chart, Runner runner) {
  constexpr std::size_t kLongestName = 200;
  std::string name = test_name().empty() ? "property" : test_name().substr(0, kLongestName);
  std::ranges::replace(name, '/', '_');
  if (runner == Runner::GoogleTest)
    name += fmt::format(".{:08x}", std::hash<std::string>{}(chart) & 0xffff'ffffU);
  const char* folder = std::getenv("ACKCHECK_OUT");
  return std::filesystem::absolute(
             std::filesystem::path(folder != nullptr ? folder : "ackcheck-out") / name)
      .string();
}

// A file that cannot be written must not hide the story.
std::string write(const std::filesystem::path& path, const std::string& content) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const bool written = static_cast<bool>(std::ofstream(path) << content << std::flush);
  return path.string() + (written ? "" : " (could not be written)");
}

std::string rerun_command(const std::string& environment) {
  std::vector<std::string> words = {program_invocation_name};
  if (!test_name().empty()) words.push_back("--gtest_filter=" + test_name());
  return environment + " " + shell_command(words);
}

std::string headline(const Failure& failure) {
  if (!failure.run.property.empty())
    return "a property is violated: " + printable(failure.run.property);
  const Violation& violation = failure.trace.violation;
  const CauseRow& cause = row_of(violation.cause);
  return fmt::format("{} is violated: {} ({})", name_of(cause.guarantee), cause.title,
                     printable(violation.id()));
}

}  // namespace

std::string explain(const Failure& failure, Runner runner) {
  Trace trace = failure.trace;
  const std::string chart = chart_dot(trace, failure.run);
  const std::string base = base_path(chart, runner);
  std::string text = headline(failure) + "\n" + story_text(story_of(trace, failure.run));
  text += "   Chart: " + write(base + ".dot", chart) + "\n";
  text += "   Draw: " + shell_command({"dot", "-Tsvg", "-O", base + ".dot"}) + "\n";
  if (failure.needs_code) {
    std::error_code ignored;  // An earlier, larger failure may have left one.
    if (runner == Runner::RapidCheck) std::filesystem::remove(base + ".json", ignored);
  } else {
    // Its seed means nothing to the command, which has another way to pick faults.
    trace.seed.reset();
    text += "   Trace: " + write(base + ".json", write_trace(trace)) + "\n";
    text += "   Replay: " + shell_command({"ackcheck", "replay", base + ".json"}) + "\n";
  }
  if (runner == Runner::RapidCheck) {
    text += "   Again: " + rerun_command("RC_PARAMS='" + kRapidCheckParams + "'") + "\n";
  } else if (failure.trace.seed) {
    text +=
        "   Again: " + rerun_command(fmt::format("ACKCHECK_SEED={}", *failure.trace.seed)) + "\n";
  }
  return text;
}

std::string explain(const Report& report, Runner runner) {
  std::string text;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    for (const Finding& finding : guarantee.findings) {
      if (finding.accepted) continue;
      text += "\n" + explain(Failure{finding.trace, finding.run}, runner);
      if (runner == Runner::RapidCheck) return text;
    }
    if (guarantee.verdict == Verdict::Violated) continue;
    text += fmt::format("\n{}: {}", name_of(guarantee.guarantee), name_of(guarantee.verdict));
    if (!guarantee.gaps.empty()) text += " (" + joined(guarantee.gaps, "; ") + ")";
  }
  return text;
}

}  // namespace ackcheck
