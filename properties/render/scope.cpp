#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "text.hpp"

namespace ackcheck {
namespace {

std::string coverage_words(const Check& check, const GuaranteeReport& report) {
  if (report.stats.runs > 0) {
    return fmt::format("{} with {} ({}), which proves nothing",
                       counted(report.stats.runs, "random run"),
                       bounds_words(check, check.max_faults), counted(report.stats.steps, "step"));
  }
  const std::string states = counted(report.stats.states, "state");
  if (!report.faults_covered) return fmt::format("{}, not yet every run without faults", states);
  const bool is_partial = report.verdict == Verdict::Inconclusive && report.findings.empty();
  return fmt::format("{} with {} ({})", is_partial ? "no violation" : "every run",
                     bounds_words(check, *report.faults_covered), states);
}

void add(std::vector<Fact>& facts, std::string label, std::vector<std::string> values) {
  std::erase(values, "");
  for (std::string& value : values) value = printable(value);
  if (!values.empty()) facts.push_back({std::move(label), std::move(values)});
}

}  // namespace

std::vector<Fault> faults_left_out(const Design& design) {
  std::vector<Fault> faults = Faults::all().values();
  std::erase_if(faults, [tried = faults_of(design.check)](Fault f) { return tried.contains(f); });
  return faults;
}

std::string bounds_words(const Check& check, unsigned faults) {
  std::string limit =
      faults == kUnlimited ? "any number of faults" : "up to " + counted(faults, "fault");
  if (faults == 0 || faults_of(check).empty()) limit = "no fault";
  return counted(check.messages, "message") + " per producer and " + limit;
}

std::string verdict_words(const GuaranteeReport& report) {
  const auto accepted = static_cast<std::size_t>(std::ranges::count_if(
      report.findings, [](const Finding& finding) { return finding.accepted.has_value(); }));
  std::string words(report.verdict == Verdict::NotFound ? "no violation found"
                                                        : name_of(report.verdict));
  if (report.verdict == Verdict::Violated) {
    words += fmt::format(", {} to {}", counted(report.findings.size() - accepted, "way"),
                         row_of(report.guarantee).ways_to);
  }
  if (accepted > 0) words += ", apart from " + counted(accepted, "accepted finding");
  if (report.reaches_no_consumer) {
    const bool is_clean = report.verdict == Verdict::Holds || report.verdict == Verdict::NotFound;
    words += fmt::format(", {} no message can ever reach a consumer", is_clean ? "but" : "and");
  }
  return words;
}

std::vector<Fact> scope_of(const Design& design, const GuaranteeReport& report) {
  std::vector<Fact> facts;
  const bool is_violated = report.verdict == Verdict::Violated;
  add(facts, is_violated ? "There may be more" : "Because", shortened(report.gaps));
  if (is_violated) return facts;
  if (report.verdict == Verdict::Holds) {
    add(facts, "Meaning", {std::string(row_of(report.guarantee).promise)});
  }
  add(facts, "Covered", {coverage_words(design.check, report)});
  add(facts, "Messages end up", {listed(names_of(report.endings.values()), "or")});
  add(facts, "Never reached", shortened(report.unreached));
  return facts;
}

std::vector<Fact> scope_of(const Design& design, const Report& report) {
  std::vector<Fact> facts;
  add(facts, "Broker",
      {fmt::format("RabbitMQ {}, {}", name_of(design.broker.version),
                   counted(design.broker.nodes, "node"))});
  const std::string tried = joined(names_of(faults_of(design.check).values()));
  add(facts, "Faults tried", {tried.empty() || design.check.max_faults == 0 ? "none" : tried});
  add(facts, "Faults left out", {joined(names_of(faults_left_out(design)))});
  std::vector<std::string> risks;
  for (const Acceptance& risk : design.check.accept) {
    risks.push_back(
        fmt::format("{}: {}", risk.fault ? name_of(*risk.fault) : risk.finding, risk.reason));
  }
  add(facts, "Accepted risks", risks);
  add(facts, "Assumed", report.assumptions);
  return facts;
}

}  // namespace ackcheck
