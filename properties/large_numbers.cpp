#include "large_numbers.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/sim/long_run.hpp>
#include <algorithm>
#include <set>
#include <utility>

#include "scope.hpp"
#include "true_size.hpp"

namespace ackcheck {
namespace {

// The prefetch windows of a queue's consumers.
struct Windows {
  std::set<Index> consumers;
  std::uint64_t room = 0;  // kUnlimited or more if one has no limit.
};

Step sending_of(const Pile& pile) {
  Step step = {{ActionKind::Send, pile.producer}};
  if (pile.key != 0) step.answers = {{.question = Question::Key, .value = pile.key}};
  return step;
}

class Scaling {
 public:
  Scaling(const Design& design, const Plan& plan, const Budget& budget)
      : design_(design), plan_(plan), budget_(budget) {}

  // One message of each suspect kind is sent, to see whether it stays.
  void scale_piles() {
    std::vector<Pile> piles = possible_piles(plan_);
    std::erase_if(piles, [](const Pile& pile) { return pile.takes_poison; });
    if (piles.empty()) return;
    Plan trial = plan_;
    trial.messages = piles.size();
    std::int64_t events_left = kMostEventsTried;
    LongRun run(trial, {}, budget_, events_left);
    std::set<std::pair<Index, Index>> sent;
    for (const Pile& pile : piles) {
      if (sent.emplace(pile.producer, pile.key).second) run.send(sending_of(pile), 1);
    }
    for (const Pile& pile : piles) {
      const QueueContents contents = run.contents(pile.queue);
      if (contents.size == 0 || is_scaled(pile.queue)) continue;
      scale_pile(pile, contents.head.front().status != QueuedMessage::Status::DeadLetter);
    }
  }

  // Each poison message costs a fault, so only windows that the faults allowed can fill count.
  void scale_windows_for_poison() {
    for (const Pile& pile : possible_piles(plan_)) {
      const Windows windows = windows_of(pile.queue);
      if (!pile.takes_poison || is_scaled(pile.queue) || windows.room < plan_.messages ||
          windows.room > plan_.max_faults || windows.room >= kUnlimited) {
        continue;
      }
      scale_windows(windows);
      Check& check = small().check;
      const auto slots = static_cast<unsigned>(windows.consumers.size());
      check.faults = {Fault::PoisonMessage};
      check.max_faults = scaled_.empty() ? slots : std::max(check.max_faults, slots);
      give_messages(check, check.max_faults + 1);
      scaled_.push_back({pile.queue, windows.room - slots, sending_of(pile),
                         static_cast<unsigned>(windows.room)});
    }
  }

  // Leaves room for every message once, so that only further copies can reach the limit.
  void scale_floods() {
    const Index room = plan_.total_messages() + 1;
    for (Index queue = 0; queue < plan_.queues.size(); ++queue) {
      const Index limit = plan_.queues[queue].max_length;
      if (!plan_.queues[queue].fillable || limit <= 2 * room) continue;
      scale_length(queue, room);
      scaled_.push_back({queue, limit - room});
    }
  }

  // Adds the findings that `known` lacks. With `in_full`, whatever is left open is a gap.
  void examine_scaled(const GuaranteeReport& known, const Examine& examine, bool in_full,
                      AtLimits& result) {
    if (scaled_.empty()) return;
    const GuaranteeReport report = examine(small_, in_full);
    result.stats.states += report.stats.states;
    result.stats.transitions += report.stats.transitions;
    TrueSize true_size(design_, plan_, scaled_, small_->check.messages, budget_);
    for (const Finding& finding : report.findings) {
      const Violation& violation = finding.trace.violation;
      if (has_finding(known.findings, violation) || has_finding(result.findings, violation))
        continue;
      if (std::optional<Finding> real = true_size.run_of(finding)) {
        real->trace.seed = finding.trace.seed;
        result.findings.push_back(std::move(*real));
      } else if (in_full && !finding.accepted) {
        result.gaps.push_back(fmt::format(
            "with a small number for {} there is {}, but no run of the true size could be shown; "
            "give `messages` to leave that out",
            fmt::join(names_, " and "), violation.id()));
      }
    }
    if (!in_full) return;
    std::ranges::copy(report.gaps, std::back_inserter(result.gaps));
    std::ranges::copy(names_, std::back_inserter(result.scaled));
  }

 private:
  Design& small() {
    if (!small_) small_ = std::make_shared<Design>(design_);
    return *small_;
  }

  [[nodiscard]] bool is_scaled(Index queue) const {
    return std::ranges::count(scaled_, queue, &Scaled::queue) > 0;
  }

  [[nodiscard]] Windows windows_of(Index queue) const {
    Windows windows;
    for (const Index instance : plan_.queues[queue].instances) {
      const Index consumer = plan_.instances[instance].consumer;
      windows.room += plan_.consumers[consumer].prefetch;
      windows.consumers.insert(consumer);
    }
    return windows;
  }

  void scale_windows(const Windows& windows) {
    for (const Index consumer : windows.consumers) {
      small().consumers[consumer].prefetch = small().consumers[consumer].instances = 1;
      names_.push_back(number_words(plan_.places[plan_.consumers[consumer].place], "prefetch",
                                    plan_.consumers[consumer].prefetch));
    }
  }

  void scale_length(Index queue, Index to) {
    small().queues[queue].max_length = to;
    names_.push_back(number_words(plan_.places[plan_.queues[queue].place], "max-length",
                                  plan_.queues[queue].max_length));
  }

  // Messages fill the windows of the consumers, and then the queue.
  void scale_pile(const Pile& pile, bool fills_windows) {
    const QueuePlan& queue = plan_.queues[pile.queue];
    const Windows windows = fills_windows ? windows_of(pile.queue) : Windows{};
    if (windows.room >= kUnlimited) return;
    const bool is_limited = queue.max_length != kUnlimited;
    const Index length = is_limited ? std::min(queue.max_length, 1U) : 0;
    const std::uint64_t true_room = windows.room + (is_limited ? queue.max_length : 0);
    // A quorum queue takes one message over its limit (L4).
    const Index overshoot = is_limited && queue.type == QueueType::Quorum ? 1 : 0;
    if (true_room + overshoot < plan_.messages) return;

    if (is_limited) scale_length(pile.queue, length);
    scale_windows(windows);
    const Index room = windows.consumers.size() + length;
    give_messages(small().check, std::max(small().check.messages, room + overshoot + 1));
    scaled_.push_back({pile.queue, true_room - room, sending_of(pile)});
  }

  const Design& design_;
  const Plan& plan_;
  const Budget& budget_;
  std::shared_ptr<Design> small_;
  std::vector<Scaled> scaled_;
  std::vector<std::string> names_;
};

}  // namespace

bool AtLimits::is_violated() const {
  return std::ranges::any_of(findings, [](const Finding& each) { return !each.accepted; });
}

void AtLimits::add_to(GuaranteeReport& report, Verdict clean) && {
  for (Finding& finding : findings) {
    if (!has_finding(report.findings, finding.trace.violation)) {
      report.findings.push_back(std::move(finding));
    }
  }
  for (const std::string& gap : gaps) add_gap(report, gap);
  for (const std::string& number : scaled) {
    std::erase(report.unreached, number);
    report.reductions.push_back(number + " reached by scaling it down");
  }
  report.stats.states += stats.states;
  report.stats.transitions += stats.transitions;
  give_verdict(report, clean);
}

AtLimits reach_large_numbers(const Design& design, const Plan& plan, const GuaranteeReport& known,
                             const Examine& examine, const Budget& budget) {
  AtLimits result;
  const bool is_violated = known.verdict == Verdict::Violated;
  if (!gives_messages(design.check)) {
    Scaling piles(design, plan, budget);
    piles.scale_piles();
    piles.examine_scaled(known, examine, !is_violated, result);
  }
  // The other guarantees are broken by the first poison message that stays, or by none.
  if (!gives_messages(design.check) && plan.guarantee == Guarantee::AtLeastOnce && !is_violated) {
    Scaling poisoned(design, plan, budget);
    poisoned.scale_windows_for_poison();
    poisoned.examine_scaled(known, examine, !result.is_violated(), result);
  }
  // A search that is complete has counted every copy.
  if (known.verdict == Verdict::Inconclusive && !result.is_violated()) {
    Scaling floods(design, plan, budget);
    floods.scale_floods();
    floods.examine_scaled(known, examine, false, result);
  }
  return result;
}

}  // namespace ackcheck
