#include "true_size.hpp"

#include <ackcheck/model/effective.hpp>
#include <set>
#include <utility>

namespace ackcheck {

std::optional<Finding> TrueSize::run_of(const Finding& small_finding) {
  const Violation& violation = small_finding.trace.violation;
  // The number at the place of the finding is the likeliest to matter.
  std::vector<Scaled> order(scaled_.begin(), scaled_.end());
  std::ranges::stable_partition(order, [&](const Scaled& each) {
    return plan_.places[plan_.queues[each.queue].place] == violation.place;
  });
  for (const Scaled& scaled : order) {
    if (std::cmp_greater(scaled.by, events_shown_left_) || budget_.reason_to_stop()) continue;
    auto large = std::make_shared<Design>(design_);
    if (scaled.sending) give_messages(large->check, small_messages_ + scaled.by);
    TraceValidator validator(large, plan_.guarantee);
    const Trace& trace = small_finding.trace;
    const Steps steps = validator.find_steps(
        {trace.steps.begin(), trace.steps.begin() + trace.loop_start.value_or(trace.steps.size())});
    std::optional<Finding> real = scaled.sending
                                      ? after_piling_up(validator, violation, steps, scaled)
                                      : with_flood(validator, violation, steps, scaled);
    if (real) return real;
  }
  return std::nullopt;
}

// Piles messages up until no more room is left than the small design has, then takes its steps.
std::optional<Finding> TrueSize::after_piling_up(TraceValidator& validator,
                                                 const Violation& violation, const Steps& steps,
                                                 const Scaled& scaled) {
  return show(validator, violation, [&](LongRun& run) {
    const Step sending = scaled.sending.value_or(Step{});
    if (scaled.poisoned > 0) {
      run.send(sending, scaled.poisoned, scaled.queue);
      run.send(sending, 1);
      return true;
    }
    run.send(sending, scaled.by);
    run.follow(steps);
    // The small design may have filled its queue before any consumer was there to take from it.
    if (!is_lasting(violation.cause)) run.send(sending, small_messages_);
    return true;
  });
}

// Somewhere in the steps, the copies that multiply get the time to make up the difference.
std::optional<Finding> TrueSize::with_flood(TraceValidator& validator, const Violation& violation,
                                            const Steps& steps, const Scaled& scaled) {
  std::set<std::optional<Index>> clients = {std::nullopt};
  for (const Step& step : steps) clients.insert(place_of(validator.plan(), step.action));
  const std::uint64_t limit = plan_.queues[scaled.queue].max_length;
  for (std::size_t cut = steps.size(); cut > 0; --cut) {
    for (const std::optional<Index> client : clients) {
      std::optional<Finding> real = show(validator, violation, [&](LongRun& run) {
        run.follow(std::span(steps).first(cut));
        if (!run.flood(scaled.queue, scaled.by, client)) return run.has_breach();
        run.follow(std::span(steps).subspan(cut));
        if (!is_lasting(violation.cause)) run.flood(scaled.queue, limit + 1, std::nullopt);
        return true;
      });
      if (real) return real;
    }
  }
  return std::nullopt;
}

std::optional<Finding> TrueSize::show(TraceValidator& validator, const Violation& violation,
                                      const std::function<bool(LongRun&)>& play) {
  const std::int64_t allowed = std::min(events_shown_left_, events_tried_left_);
  std::int64_t left = allowed;
  LongRun run(validator.plan(), validator.breach_of(violation), budget_, left);
  const bool is_played = play(run);
  events_tried_left_ -= allowed - left;
  if (!is_played || left <= 0 || !(run.has_breach() || is_lasting(violation.cause))) {
    return std::nullopt;
  }
  std::optional<Finding> real = validator.confirm(violation, run.steps());
  if (real) events_shown_left_ -= allowed - left;
  return real;
}

}  // namespace ackcheck
