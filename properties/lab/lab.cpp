// One run of an experiment: following a fault schedule, judging each step, shrinking a failure.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/experiment.hpp>
#include <ackcheck/sim/scheduler.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <algorithm>

#include "recorded_world.hpp"

namespace ackcheck {
namespace {

constexpr std::uint64_t kMostStepsToShrink = 300'000;

// A breach of the guarantee, or else a broken property.
struct Flaw {
  Breach breach;
  std::string property;
  bool at_rest = false;
};

// Takes steps on a world until it sees a flaw: any, or one like `wanted`.
class Walk {
 public:
  Walk(RecordedWorld& recorded, const Design& design, std::span<const Property> properties,
       const Flaw* wanted = nullptr)
      : recorded_(recorded), design_(design), properties_(properties), wanted_(wanted) {
    recorded.reset();
  }

  void follow(const FaultSchedule& schedule) {
    Scheduler scheduler(schedule.seed);
    std::vector<Strike> pending = schedule.strikes;
    std::size_t last = 0;
    for (const Strike& strike : pending) last = std::max<std::size_t>(last, strike.step);
    const std::size_t limit = recorded_.steps().size() + step_limit();
    while (!flaw && recorded_.steps().size() < limit) {
      const bool healed = recorded_.steps().size() >= last;
      const Action* next = scheduler.pick(recorded_.world().ordinary_actions(), healed);
      if (strike(pending, scheduler, !next)) continue;
      if (!next) return judge_rest();
      take(*next, scheduler);
    }
  }

  void play(const Steps& steps) {
    for (const Step& step : steps) {
      if (flaw) return;
      ScriptedChooser script(step.answers);
      if (allows(recorded_.world(), step.action)) take(step.action, script);
    }
  }

  [[nodiscard]] std::size_t step_limit() const {
    return 1000 +
           std::size_t{100} * recorded_.plan().total_messages() * recorded_.plan().places.size();
  }

  std::optional<Flaw> flaw;
  std::vector<Fault> faults;
  std::vector<std::string> reached;
  bool came_to_rest = false;

 private:
  // At rest, no fault has anything to wait for.
  bool strike(std::vector<Strike>& pending, Scheduler& scheduler, bool is_at_rest) {
    if (faults.size() == recorded_.plan().max_faults) return false;
    for (auto next = pending.begin(); next != pending.end(); ++next) {
      if (next->step > recorded_.steps().size() && !is_at_rest) continue;
      const Action* way = scheduler.pick_fault(recorded_.world().fault_actions(), {next->fault});
      if (!way) continue;
      faults.push_back(next->fault);
      pending.erase(next);
      take(*way, scheduler);
      return true;
    }
    return false;
  }

  void take(Action action, Chooser& chooser) {
    for (const Breach& breach : recorded_.take(action, chooser)) note({breach});
    if (recorded_.thrown()) note({.property = *recorded_.thrown()});
    for (const Property& property : properties_) {
      if (property.kind == Property::Kind::Always && !property.test(recorded_.events()))
        note({.property = property.name});
      if (property.kind == Property::Kind::Sometimes &&
          std::ranges::count(reached, property.name) == 0 && property.test(recorded_.events())) {
        reached.push_back(property.name);
      }
    }
  }

  void judge_rest() {
    came_to_rest = true;
    if (recorded_.plan().needs_way_out() && !recorded_.world().at_goal()) {
      for (const Breach& breach : recorded_.world().diagnose({}))
        note({.breach = breach, .at_rest = true});
    }
    for (const Property& property : properties_) {
      if (property.kind == Property::Kind::AtRest && !property.test(recorded_.events())) {
        note({.property = property.name, .at_rest = true});
      }
    }
  }

  void note(const Flaw& seen) {
    if (flaw || (seen.property.empty() && is_accepted(seen.breach))) return;
    if (wanted_ == nullptr ||
        (wanted_->breach.is_like(seen.breach) && wanted_->property == seen.property))
      flaw = seen;
  }

  [[nodiscard]] bool is_accepted(const Breach& breach) const {
    const std::string id = Violation{breach.cause, recorded_.plan().places[breach.place]}.id();
    return std::ranges::count(design_.check.accept, id, &Acceptance::finding) > 0;
  }

  RecordedWorld& recorded_;
  const Design& design_;
  std::span<const Property> properties_;
  const Flaw* wanted_;
};

}  // namespace

struct Lab::Parts {
  std::shared_ptr<const Design> design;
  std::vector<Property> properties;
  bool has_code = false;
  std::deque<RecordedWorld> worlds;  // One for each guarantee.

  [[nodiscard]] bool needs_rest(const RecordedWorld& recorded) const {
    return recorded.plan().needs_way_out() ||
           std::ranges::count(properties, Property::Kind::AtRest, &Property::kind) > 0;
  }

  Failure shrunk(RecordedWorld& recorded, const Flaw& wanted) const {
    std::optional<Flaw> seen;
    const Attempt attempt = [&](const Steps& steps) -> std::optional<Steps> {
      Walk walk(recorded, *design, properties, &wanted);
      walk.play(steps);
      if (wanted.at_rest) walk.follow({});
      seen = walk.flaw;
      return seen ? std::optional(recorded.steps()) : std::nullopt;
    };
    if (!attempt(shrink(recorded.steps(), attempt, kMostStepsToShrink))) {
      throw InputError({},
                       "a failing run went another way when it was played again: a handler or a "
                       "property keeps state from one run to the next");
    }
    return failure_of(recorded, *seen);
  }

  Failure failure_of(RecordedWorld& recorded, const Flaw& flaw) const {
    Failure failure = {.trace = {design},
                       .run = recorded.finish(flaw.breach.message),
                       .needs_code = has_code || !flaw.property.empty()};
    failure.run.property = flaw.property;
    if (flaw.property.empty())
      failure.trace.violation = {flaw.breach.cause, recorded.plan().places[flaw.breach.place]};
    for (const RunStep& step : failure.run.steps) failure.trace.steps.push_back(step.step);
    return failure;
  }
};

Lab::Lab(Experiment experiment) : parts_(std::make_unique<Parts>()) {
  validate(experiment.design);
  for (const Property& property : experiment.properties) {
    if (property.name.empty()) throw InputError({}, "a property needs a name");
  }
  parts_->design = std::make_shared<const Design>(std::move(experiment.design));
  parts_->properties = std::move(experiment.properties);
  parts_->has_code = !experiment.handlers.empty();
  for (const Guarantee guarantee : guarantees_of(*parts_->design).values()) {
    parts_->worlds.emplace_back(*parts_->design, experiment.handlers, guarantee);
  }
}

Lab::~Lab() = default;

const std::vector<std::string>& Lab::unknowns() const {
  return parts_->worlds.front().plan().unknowns;
}

LabRun Lab::run(const FaultSchedule& schedule) {
  LabRun run;
  // The schedule makes the same run in each world, so one of them is enough for the properties.
  std::span<const Property> properties = parts_->properties;
  for (RecordedWorld& recorded : parts_->worlds) {
    Walk walk(recorded, *parts_->design, std::exchange(properties, {}));
    walk.follow(schedule);
    if (&recorded == &parts_->worlds.front()) {
      run = {recorded.events(), std::move(walk.faults), std::move(walk.reached), walk.came_to_rest};
    }
    if (walk.flaw) {
      run.failure = parts_->shrunk(recorded, *walk.flaw);
    } else if (!walk.came_to_rest && parts_->needs_rest(recorded)) {
      const std::string limit = std::to_string(walk.step_limit());
      run.failure = parts_->failure_of(
          recorded, {.property = "the system comes to rest within " + limit + " steps"});
    }
    if (run.failure) break;
  }
  return run;
}

}  // namespace ackcheck
