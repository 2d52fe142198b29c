#include "comparison.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ackcheck::differential {
namespace {

constexpr std::uint64_t kMostExactStates = 20'000;
constexpr std::uint64_t kMostReducedStates = 30'000;
constexpr std::uint64_t kFewStates = 40;

std::map<std::string, std::size_t> faults_by_id(const GuaranteeReport& report) {
  std::map<std::string, std::size_t> found;
  for (const Finding& finding : report.findings) {
    found[finding.trace.violation.id()] = finding.faults.size();
  }
  return found;
}

// These are the gaps that a search leaves. The others are the same with and without reductions.
bool was_cut_short(const GuaranteeReport& report) {
  return std::ranges::any_of(report.gaps, [](const std::string& gap) {
    return gap.ends_with("interrupted") || gap.ends_with("without bound") ||
           gap.ends_with("states") || gap.ends_with("ways");
  });
}

}  // namespace

Report check_up_to(std::uint64_t most_states, const Design& design, CheckOptions options) {
  std::atomic<bool> enough = false;
  options.limits = {
      .threads = 1,
      .time = std::chrono::hours(1),
      .cancel = &enough,
      .on_progress = [&](const Progress& progress) { enough = progress.done > most_states; },
      .grace = std::chrono::hours(1)};
  return check(design, options);
}

Comparison compare(const Report& exact_report, const Report& reduced_report) {
  const GuaranteeReport& exact = exact_report.guarantees.front();
  const GuaranteeReport& reduced = reduced_report.guarantees.front();
  Comparison comparison = {!was_cut_short(exact) && !was_cut_short(reduced), exact.verdict};
  const auto differ = [&](const std::string& how) { comparison.difference += how + "\n"; };
  const auto expected = faults_by_id(exact);
  const auto found = faults_by_id(reduced);
  for (const auto& [id, faults] : expected) {
    if (was_cut_short(reduced)) break;
    if (!found.contains(id)) {
      differ(fmt::format("missed: {}, with {} faults", id, faults));
    } else if (found.at(id) > faults) {
      differ(fmt::format("too many faults: {} takes {}, not {}", id, faults, found.at(id)));
    }
  }
  for (const auto& [id, faults] : found) {
    if (!was_cut_short(exact) && (!expected.contains(id) || expected.at(id) > faults)) {
      differ(fmt::format("only with reductions: {}, with {} faults", id, faults));
    }
  }
  if (comparison.is_complete && exact.verdict != reduced.verdict) {
    differ(fmt::format("verdict: {}, not {}", name_of(reduced.verdict), name_of(exact.verdict)));
  }
  for (const Report* report : {&exact_report, &reduced_report}) {
    for (const std::string& gap : report->guarantees.front().gaps) {
      if (gap.ends_with("played again") && !was_cut_short(report->guarantees.front())) differ(gap);
    }
    for (const Warning& warning : report->warnings) {
      if (warning.id == "missed-by-search") differ(warning.text);
    }
  }
  return comparison;
}

Comparison compare_reductions(const Design& design, bool as_if_large) {
  const Report exact =
      check_up_to(kMostExactStates, design, {.reductions = false, .challenges_holds = false});
  // Where the exact search does not end, random runs are the next best thing.
  const CheckOptions options = {
      .challenges_holds = was_cut_short(exact.guarantees.front()),
      .states_of_small_search = as_if_large ? kFewStates : kMostExactStates / 4};
  return compare(exact, check_up_to(kMostReducedStates, design, options));
}

}  // namespace ackcheck::differential
