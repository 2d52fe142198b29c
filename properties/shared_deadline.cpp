#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/sim/budget.hpp>

namespace ackcheck {

SharedDeadline::Seconds SharedDeadline::left() const {
  const Limits& limits = options_.limits;
  if (limits.cancel != nullptr && *limits.cancel) return Seconds::zero();
  return std::max<Seconds>(Seconds::zero(), limits.time - limits.time_spent -
                                                (std::chrono::steady_clock::now() - start_));
}

CheckOptions SharedDeadline::share(double part) const {
  CheckOptions options = options_;
  options.limits.time = left() * part;
  options.limits.time_spent = {};
  if (options_.limits.on_progress) {
    options.limits.on_progress = [this](Progress progress) {
      progress.done += states_;
      options_.limits.on_progress(progress);
    };
  }
  return options;
}

Report SharedDeadline::check(const Design& design, Seconds limit) {
  if (limit <= Seconds::zero()) {  // Even setting a large check up takes a while.
    const Limits& limits = options_.limits;
    const bool is_cancelled = limits.cancel != nullptr && *limits.cancel;
    return report_cut_short(guarantees_of(design),
                            is_cancelled ? kInterrupted : "no time was left");
  }
  CheckOptions options = share();
  // Whole milliseconds, since a verdict may name its limit.
  options.limits.time = std::chrono::ceil<std::chrono::milliseconds>(limit);
  Report report = ackcheck::check(design, options);
  states_ += report.stats.states;
  return report;
}

Report report_cut_short(GuaranteeSet guarantees, const std::string& gap) {
  Report report;
  for (const Guarantee guarantee : guarantees.values()) {
    report.guarantees.push_back({.guarantee = guarantee, .gaps = {gap}});
  }
  return report;
}

Design asking_for(Design design, GuaranteeSet guarantees) {
  design.check.guarantees = guarantees;
  for (Queue& queue : design.queues) queue.guarantees.reset();
  return design;
}

void ask_as_much(Design& design, const Design& other) {
  Check& check = design.check;
  for (const Guarantee guarantee : other.check.guarantees.values())
    check.guarantees.insert(guarantee);
  for (const Fault fault : other.check.faults.values()) check.faults.insert(fault);
  check.max_faults = std::max(check.max_faults, other.check.max_faults);
  check.messages = std::max(check.messages, other.check.messages);
}

std::vector<const Finding*> open_findings(const Report& report) {
  std::vector<const Finding*> open;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    for (const Finding& finding : guarantee.findings) {
      if (!finding.accepted) open.push_back(&finding);
    }
  }
  return open;
}

}  // namespace ackcheck
