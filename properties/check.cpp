#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <deque>

#include "guarantee_check.hpp"
#include "large_numbers.hpp"

namespace ackcheck {
namespace {

const std::uint64_t kAnySize = SearchOptions{}.most_states;

Warning ask_for_bug_report(const Design& design, const std::vector<std::string>& missed) {
  return {
      "missed-by-search",
      fmt::format("a random run found {}, which the search missed. The finding is real, but the "
                  "miss is a bug in ackcheck: please report it, with this design",
                  fmt::join(missed, ", ")),
      design.check.at};
}

// The check of one guarantee, through all its turns.
struct Inquiry {
  explicit Inquiry(Guarantee guarantee) : report{.guarantee = guarantee} {}

  [[nodiscard]] bool is_violated() const {
    return report.verdict == Verdict::Violated || at_limits.is_violated();
  }
  void note(const std::optional<std::string>& limit) {
    if (limit) limits_reached.push_back(*limit);
  }
  void close() {
    for (const std::string& limit : limits_reached) add_gap(report, limit);
    give_verdict(report, Verdict::Holds);
  }

  std::unique_ptr<GuaranteeCheck> check;  // Null if even compiling was cut short.
  GuaranteeReport report;
  AtLimits at_limits;
  std::vector<std::string> limits_reached;  // No later turn makes up for what these cut short.
};

// Every search gets some way before any goes further, and those for a guarantee that is violated
// already get little time, so that none can use up the budget before another has had its turn.
Report check_guarantees(const std::shared_ptr<const Design>& design, GuaranteeSet guarantees,
                        const CheckOptions& options, Budget& budget) {
  std::vector<std::string> missed;
  // At once, since the search for another guarantee may leave no time for it.
  const auto challenge = [&](Inquiry& inquiry) {
    if (!options.challenges_holds || inquiry.report.verdict != Verdict::Holds) return;
    inquiry.note(budget.attempt_in_full([&] {
      std::ranges::copy(inquiry.check->challenge(inquiry.report), std::back_inserter(missed));
    }));
  };
  std::deque<Inquiry> inquiries;
  for (const Guarantee guarantee : guarantees.values()) {
    Inquiry& inquiry = inquiries.emplace_back(guarantee);
    inquiry.note(budget.attempt([&] {
      inquiry.check = std::make_unique<GuaranteeCheck>(design, guarantee, options, budget);
      inquiry.report = inquiry.check->run(options.states_of_small_search);
    }));
    challenge(inquiry);
  }
  for (Inquiry& inquiry : inquiries) {
    if (!inquiry.check) continue;
    const auto examine = [&](const std::shared_ptr<const Design>& scaled, bool in_full) {
      GuaranteeCheck check(scaled, inquiry.report.guarantee, options, budget);
      GuaranteeReport report = check.run(options.states_of_small_search);
      const bool goes_on = in_full && check.wants_more() && report.verdict != Verdict::Violated;
      if (goes_on) report = check.run(kAnySize);
      if (options.challenges_holds && report.verdict == Verdict::Holds) {
        std::ranges::copy(check.challenge(report), std::back_inserter(missed));
      }
      return report;
    };
    inquiry.note(budget.attempt_in_full([&] {
      inquiry.at_limits =
          reach_large_numbers(*design, inquiry.check->plan(), inquiry.report, examine, budget);
    }));
  }
  for (const bool violated : {true, false}) {
    budget.hurry(violated && options.reductions);
    for (Inquiry& inquiry : inquiries) {
      if (!inquiry.check || !inquiry.check->wants_more() || inquiry.is_violated() != violated)
        continue;
      inquiry.report = inquiry.check->run(kAnySize, std::move(inquiry.report));
      challenge(inquiry);
    }
  }
  std::vector<GuaranteeReport> reports;
  for (Inquiry& inquiry : inquiries) {
    std::move(inquiry.at_limits).add_to(inquiry.report, Verdict::Holds);
    inquiry.close();
    reports.push_back(std::move(inquiry.report));
  }
  inquiries.clear();
  Report report = complete_report(*design, std::move(reports), budget);
  if (!missed.empty()) report.warnings.push_back(ask_for_bug_report(*design, missed));
  return report;
}

Replay play_trace(const Trace& trace, const std::shared_ptr<const Design>& design,
                  Guarantee guarantee) {
  TraceValidator validator(design, guarantee);
  const Steps allowed = validator.allowed_part(validator.find_steps(trace.steps));
  const bool all_taken = allowed.size() == trace.steps.size();
  // The validator finds the loop again by itself, if it is still there.
  const std::size_t way_in = std::min(allowed.size(), trace.loop_start.value_or(allowed.size()));
  Replay replay;
  if (all_taken || !is_lasting(trace.violation.cause)) {
    replay.finding =
        validator.confirm(trace.violation, {allowed.begin(), allowed.begin() + way_in});
  }
  if (replay.finding) {
    replay.finding->trace.seed = trace.seed;
    replay.result = Replay::Result::Reproduced;
    replay.run = replay.finding->run;
    return replay;
  }
  replay.result = all_taken ? Replay::Result::NotReproduced : Replay::Result::Diverged;
  replay.run = record(validator.plan(), allowed);
  return replay;
}

}  // namespace

Report check(const Design& design, const CheckOptions& options) {
  validate(design);
  Budget budget(options.limits);
  return check_guarantees(std::make_shared<const Design>(design), guarantees_of(design), options,
                          budget);
}

Replay replay(const Trace& trace, const CheckOptions& options) {
  validate(*trace.design);
  const Guarantee guarantee = row_of(trace.violation.cause).guarantee;
  auto design = std::make_shared<Design>(*trace.design);
  if (!guarantees_of(*design).contains(guarantee)) {
    design->check.guarantees.insert(guarantee);
    for (Queue& queue : design->queues) queue.guarantees.reset();
  }
  Budget budget(options.limits);
  Replay replay;
  const auto play = [&] { replay = play_trace(trace, design, guarantee); };
  if (const auto stopped = budget.attempt(play)) {
    return {.result = Replay::Result::Unfinished, .check = report_cut_short({guarantee}, *stopped)};
  }
  if (!replay.finding) replay.check = check_guarantees(design, {guarantee}, options, budget);
  return replay;
}

}  // namespace ackcheck
