#include <ackcheck/sim/checkpoint_timer.hpp>
#include <ackcheck/sim/play.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

constexpr std::size_t kMostShown = 8;

}  // namespace

Played play(const Plan& plan, World& world, const Steps& steps, const Breach& wanted,
            IfNotAllowed policy) {
  world.reset();
  Played played;
  Index faults = 0;
  CheckpointTimer pace(plan);
  for (const Step& step : steps) {
    pace.step();
    const bool over_budget = step.action.is_fault() && faults == plan.max_faults;
    if (over_budget || !allows(world, step.action)) {
      if (policy == IfNotAllowed::Stop) break;
      continue;
    }
    faults += step.action.is_fault() ? 1 : 0;
    ScriptedChooser script(step.answers);
    NotingChooser chooser(script, played.steps.emplace_back(Step{step.action}).answers);
    for (const Breach& breach : world.apply(step.action, chooser)) {
      if (breach.is_like(wanted) && !played.breach) played.breach = breach;
    }
    if (played.breach) break;
  }
  return played;
}

Run record(const Plan& plan, const Steps& steps, Index culprit) {
  const std::unique_ptr<GrowableWorld> world = make_growable_world(plan);
  std::vector<RawEvent> events;
  world->observe(&events);
  EventNamer namer(plan);
  std::vector<QueueContents> contents;
  for (Index queue = 0; queue < plan.queues.size(); ++queue) {
    contents.push_back(world->contents(queue, kMostShown));
  }

  Run run;
  for (const Step& step : steps) {
    checkpoint();
    events.clear();
    ScriptedChooser script(step.answers);
    world->apply(step.action, script);
    RunStep& recorded = run.steps.emplace_back(RunStep{name_step(plan, step)});
    for (const RawEvent& event : events) recorded.events.push_back(namer.name(event));
    for (Index queue = 0; queue < plan.queues.size(); ++queue) {
      QueueContents now = world->contents(queue, kMostShown);
      if (now == contents[queue]) continue;
      contents[queue] = now;
      now.queue = plan.actor(Subject::Queue, queue).name;
      for (QueuedMessage& queued : now.head) queued.message = namer.number_of(queued.message);
      recorded.changed.push_back(std::move(now));
    }
  }
  run.culprit = namer.number_of(culprit);
  return run;
}

Event EventNamer::name(const RawEvent& event) {
  const Label label = event.label == kNone ? Label{} : plan_->labels[event.label];
  return {.kind = event.kind,
          .actor = name(event.actor),
          .other = name(event.other),
          .message = number_of(event.message),
          .cause = event.cause,
          .detail = event.detail,
          .step = event.step,
          .key = label.key,
          .headers = label.headers,
          .count = event.count,
          .persistent = event.persistent,
          .mandatory = event.mandatory,
          .again = event.again,
          .graceful = event.graceful,
          .publishing = event.publishing,
          .awaited = event.awaited};
}

MessageNumber EventNamer::number_of(Index message) {
  return message == kNone ? 0 : numbers_.emplace(message, numbers_.size() + 1).first->second;
}

Actor EventNamer::name(RawEvent::Party party) const {
  using Kind = RawEvent::Party::Kind;
  switch (party.kind) {
    case Kind::Nobody:
      break;
    case Kind::Place:
      return plan_->places[party.index];
    case Kind::Exchange:
      return {ActorKind::Exchange, plan_->exchange_names[party.index]};
    case Kind::Instance:
      return plan_->actor(Subject::Instance, party.index);
    case Kind::Publisher:
      return plan_->actor(Subject::Publisher, party.index);
    case Kind::Node:
      return plan_->actor(Subject::Node, party.index);
  }
  return {};
}

}  // namespace ackcheck
