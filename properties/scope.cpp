#include "scope.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <algorithm>

#include "assumptions.hpp"
#include "guarantee_check.hpp"

namespace ackcheck {
namespace {

// The look at runs without faults is a courtesy, and must not outweigh what was asked for.
constexpr std::uint64_t kMostStatesWithoutFaults = 20'000;

std::vector<std::string> unreached_numbers(const Plan& plan, const Reached& reached) {
  std::vector<std::string> unreached;
  const auto name = [&](Index place, std::string_view key, Index value) {
    unreached.push_back(number_words(plan.places[place], key, value));
  };
  const auto name_if_unreached = [&](Index place, Threshold threshold, Index value) {
    const auto found = reached.thresholds.find(plan.places[place]);
    const bool was = found != reached.thresholds.end() && found->second.contains(threshold);
    if (value != kUnlimited && !was) name(place, name_of(threshold), value);
  };
  for (Index place = 0; place < plan.producers.size(); ++place) {
    const ProducerPlan& producer = plan.producers[place];
    if (producer.retries > 0) name_if_unreached(place, Threshold::Retries, producer.retries);
    if (producer.window != kUnlimited && producer.window > plan.messages) {
      name(place, "window", producer.window);
    }
  }
  for (const QueuePlan& queue : plan.queues) {
    if (!queue.reached) continue;
    name_if_unreached(queue.place, Threshold::MaxLength, queue.max_length);
    if (queue.has_consumer)
      name_if_unreached(queue.place, Threshold::DeliveryLimit, queue.delivery_limit);
  }
  for (const ConsumerPlan& consumer : plan.consumers) {
    if (!plan.queues[consumer.queue].reached) continue;
    name_if_unreached(consumer.place, Threshold::MaxAttempts, consumer.max_attempts);
  }
  return unreached;
}

// The model takes a queue to be on disk once it is declared (R18).
void add_gaps_of_new_queues(GuaranteeReport& report, const Plan& plan) {
  const bool is_about_loss =
      plan.guarantee == Guarantee::NoSilentLoss || plan.guarantee == Guarantee::AtLeastOnce;
  const bool may_be_killed =
      plan.max_faults > 0 && plan.faults.intersects({Fault::BrokerCrash, Fault::PowerLoss});
  if (!is_about_loss || !may_be_killed || plan.nodes > 1) return;
  for (const QueuePlan& queue : plan.queues) {
    if (queue.type != QueueType::Quorum || !queue.reached || !queue.declared_by_consumer) continue;
    add_gap(report, fmt::format("queue {}: a quorum queue can lose confirmed messages if its only "
                                "node is killed just after declaring it, and that is not modelled "
                                "(R18); declare it beforehand",
                                plan.places[queue.place].name));
    report.faults_covered = std::min<decltype(report.faults_covered)>(report.faults_covered, 0);
  }
}

void add_gap_of_empty_pass(GuaranteeReport& report, const Reached& reached) {
  if (!kAboutProcessing.contains(report.guarantee) || reached.has_processed ||
      !report.gaps.empty()) {
    return;
  }
  report.processes_nothing = true;
  add_gap(report, "no run processes a message that it applies to, so there was nothing to check");
}

// A classic queue with no room refuses every message, even if a consumer is waiting.
bool passes_messages_to_consumer(const QueuePlan& queue) {
  const bool refuses_all = queue.type == QueueType::Classic && queue.max_length == 0 &&
                           queue.overflow != Overflow::DropHead;
  return queue.reached && queue.has_consumer && !refuses_all;
}

void warn_of_runs_without_faults(const Design& design, Budget& budget,
                                 std::vector<Warning>& warnings) {
  auto disturbs_nothing = std::make_shared<Design>(design);
  disturbs_nothing->check = {.guarantees = {Guarantee::AtLeastOnce},
                             .faults = {},
                             .messages = std::min(design.check.messages, 2U)};
  for (Queue& queue : disturbs_nothing->queues) queue.guarantees.reset();
  GuaranteeCheck check(disturbs_nothing, Guarantee::AtLeastOnce, {}, budget);
  for (const Finding& finding : check.run(kMostStatesWithoutFaults).findings) {
    const Violation& violation = finding.trace.violation;
    warnings.push_back(
        {"unprocessed-without-faults",
         fmt::format("even without a fault, a message can go unprocessed at {} {} ({}); "
                     "check at-least-once to see how",
                     name_of(violation.place.kind), violation.place.name, name_of(violation.cause)),
         finding.at});
  }
  const Plan& plan = check.plan();
  if (plan.expectations.empty() || plan.messages == 0) {
    warnings.push_back({"nothing-owed", "no message is owed to any queue, so nothing was checked",
                        design.check.at});
  }
  for (const ExpectedDeliveryPlan& expectation : plan.expectations) {
    if (expectation.queue == kNone) continue;
    const QueuePlan& queue = plan.queues[expectation.queue];
    if (queue.has_consumer || (queue.has_ttl && queue.has_dead_letter_exchange)) continue;
    warnings.push_back(
        {"unprocessed-without-faults",
         fmt::format("queue {} has no consumer, so what it is owed is never processed",
                     design.queues[expectation.queue].name),
         design.queues[expectation.queue].at});
  }
}

// Only a complete search of its guarantee can show that a finding is gone.
void warn_of_stale_acceptances(const Design& design, const Report& report,
                               std::vector<Warning>& warnings) {
  for (const Acceptance& acceptance : design.check.accept) {
    if (acceptance.fault) continue;
    const auto cause = from_name<Cause>(acceptance.finding.substr(0, acceptance.finding.find('@')));
    const auto is_gone = [&](const GuaranteeReport& each) {
      return each.guarantee == row_of(cause.value_or(Cause::None)).guarantee && each.gaps.empty() &&
             each.faults_covered &&
             std::ranges::none_of(each.findings, [&](const Finding& finding) {
               return finding.trace.violation.id() == acceptance.finding;
             });
    };
    if (cause && std::ranges::none_of(report.guarantees, is_gone)) continue;
    warnings.push_back({"stale-accept",
                        fmt::format("the accepted finding {} does not occur", acceptance.finding),
                        acceptance.at});
  }
}

}  // namespace

void Reached::add(const Plan& plan, const Coverage& coverage) {
  endings.insert(coverage.endings);
  has_processed |= coverage.has_processed;
  has_cut_repeats |= coverage.has_cut_repeats;
  for (Index place = 0; place < coverage.reached.size(); ++place) {
    if (!coverage.reached[place].empty())
      thresholds[plan.places[place]].insert(coverage.reached[place]);
  }
}

void add_gap(GuaranteeReport& report, const std::string& gap) {
  if (std::ranges::count(report.gaps, gap) == 0) report.gaps.push_back(gap);
}

std::string number_words(const Actor& owner, std::string_view key, Index value) {
  return fmt::format("{} {} of {} {}", key, value, name_of(owner.kind), owner.name);
}

bool has_finding(const std::vector<Finding>& findings, const Violation& violation) {
  return std::ranges::any_of(
      findings, [&](const Finding& each) { return each.trace.violation == violation; });
}

void give_verdict(GuaranteeReport& report, Verdict clean) {
  std::ranges::sort(report.findings, {}, [](const Finding& finding) {
    return std::tuple(finding.faults.size(), finding.trace.steps.size(), finding.trace.violation);
  });
  const bool violated = std::ranges::any_of(
      report.findings, [](const Finding& finding) { return !finding.accepted; });
  report.verdict = report.gaps.empty() ? clean : Verdict::Inconclusive;
  if (violated) report.verdict = Verdict::Violated;
}

void conclude(GuaranteeReport& report, const Plan& plan, const Reached& reached, Verdict clean) {
  for (const std::string& unknown : plan.unknowns) add_gap(report, unknown);
  if (!plan.unknowns.empty()) report.faults_covered.reset();
  if (clean == Verdict::Holds) add_gaps_of_new_queues(report, plan);
  report.endings = reached.endings;
  report.unreached = unreached_numbers(plan, reached);
  report.has_cut_repeats = reached.has_cut_repeats;
  report.reaches_no_consumer =
      plan.unknowns.empty() && std::ranges::none_of(plan.queues, passes_messages_to_consumer);
  give_verdict(report, clean);
  if (report.verdict == Verdict::Violated) return;
  add_gap_of_empty_pass(report, reached);
  give_verdict(report, clean);
}

Report complete_report(const Design& design, std::vector<GuaranteeReport> guarantees,
                       Budget& budget) {
  Report report = {.guarantees = std::move(guarantees)};
  report.assumptions = assumptions_of(design, report);
  const auto stopped = budget.attempt([&] {
    report.warnings = lint(design);
    warn_of_runs_without_faults(design, budget, report.warnings);
  });
  if (stopped) {
    report.warnings.push_back(
        {"more-warnings", "there may be more warnings: " + *stopped, design.check.at});
  }
  warn_of_stale_acceptances(design, report, report.warnings);
  for (const GuaranteeReport& each : report.guarantees) {
    report.stats.states += each.stats.states;
    report.stats.transitions += each.stats.transitions;
    report.stats.runs = std::max(report.stats.runs, each.stats.runs);
    report.stats.steps += each.stats.steps;
  }
  report.stats.seconds = budget.seconds_used();
  return report;
}

Verdict Report::verdict() const {
  for (const Verdict worst : {Verdict::Violated, Verdict::Inconclusive, Verdict::NotFound}) {
    if (std::ranges::count(guarantees, worst, &GuaranteeReport::verdict) > 0) return worst;
  }
  return guarantees.empty() ? Verdict::Inconclusive : Verdict::Holds;
}

}  // namespace ackcheck
