#include "recorded_world.hpp"

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>

namespace ackcheck {

RecordedWorld::RecordedWorld(const Design& design, const Handlers& handlers, Guarantee guarantee)
    : plan_(compile(design, {.guarantee = guarantee})) {
  for (const auto& [name, code] : handlers) {
    const auto consumer = std::ranges::find(design.consumers, name, &Consumer::name);
    if (consumer == design.consumers.end()) {
      throw InputError({}, "there is handler code for the unknown consumer " + in_quotes(name) +
                               did_you_mean(name, names_in(design.consumers)));
    }
    const Index index = consumer - design.consumers.begin();
    plan_.consumers[index].code =
        &runners_.emplace_back(*consumer, code, plan_, index, namer_, log_);
  }
  world_ = make_growable_world(plan_);
  world_->observe(&raw_events_);
}

void RecordedWorld::reset() {
  world_->reset();
  for (CodeRunner& runner : runners_) runner.reset();
  namer_ = EventNamer(plan_);
  log_.client_events.clear();
  log_.thrown.reset();
  steps_.clear();
  events_.clear();
}

std::span<const Breach> RecordedWorld::take(Action action, Chooser& chooser) {
  raw_events_.clear();
  NotingChooser noting(chooser, steps_.emplace_back(Step{action}).answers);
  const std::span<const Breach> breaches = world_->apply(action, noting);
  for (const RawEvent& raw : raw_events_) {
    Event& event = events_.emplace_back(namer_.name(raw));
    if (event.kind != EventKind::CodeRan) continue;
    event.key = std::move(log_.client_events.front());
    log_.client_events.pop_front();
  }
  return breaches;
}

Run RecordedWorld::finish(Index culprit) {
  for (CodeRunner& runner : runners_) runner.reset();
  Run run = record(plan_, steps_, culprit);
  // Only the events taken down here have the words of the code.
  auto own = events_.begin();
  for (RunStep& step : run.steps) {
    for (Event& event : step.events) event = *own++;
  }
  return run;
}

}  // namespace ackcheck
