// One run of an experiment: following a fault schedule, judging each step, shrinking a failure.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/properties/experiment.hpp>
#include <ackcheck/sim/random.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <algorithm>

#include "rig.hpp"

namespace ackcheck {
namespace {

constexpr std::uint64_t kMostStepsToShrink = 300'000;
constexpr Index kEagerWeight = 8;

// A breach of the guarantee, or else a broken property.
struct Flaw {
  Breach breach;
  std::string property;
  bool at_rest = false;
};

// Takes steps on a rig until it sees a flaw: any, or one like `wanted`.
class Walk {
 public:
  Walk(Rig& rig, const Design& design, std::span<const Property> properties,
       const Flaw* wanted = nullptr)
      : rig_(rig), design_(design), properties_(properties), wanted_(wanted) {
    rig.reset();
  }

  void follow(const FaultSchedule& schedule) {
    Random random(schedule.seed);
    const std::uint64_t eager_kinds = random.next();
    std::vector<Strike> pending = schedule.strikes;
    std::size_t last = 0;
    for (const Strike& strike : pending) last = std::max<std::size_t>(last, strike.step);
    const std::size_t limit = rig_.steps().size() + step_limit();
    while (!flaw && rig_.steps().size() < limit) {
      // A healed system may not count on a consumer timeout.
      list_actions(eager_kinds, rig_.steps().size() < last);
      if (strike(pending, random)) continue;
      if (actions_.empty()) return judge_rest();
      take(actions_[random.below(actions_.size())], random);
    }
  }

  void play(const Steps& steps) {
    for (const Step& step : steps) {
      if (flaw) return;
      ScriptedChooser script(step.answers);
      if (allows(rig_.world(), step.action)) take(step.action, script);
    }
  }

  [[nodiscard]] std::size_t step_limit() const {
    return 1000 + std::size_t{100} * rig_.plan().total_messages() * rig_.plan().places.size();
  }

  std::optional<Flaw> flaw;
  std::vector<Fault> faults;
  std::vector<std::string> reached;
  bool came_to_rest = false;

 private:
  // Some kinds of action are listed many times, so that in each run others lag far behind.
  void list_actions(std::uint64_t eager_kinds, bool with_timeouts) {
    actions_.clear();
    for (const Action action : rig_.world().ordinary_actions()) {
      if (action.is_timeout() && !with_timeouts) continue;
      const bool eager = (eager_kinds >> static_cast<unsigned>(action.kind) & 1U) != 0;
      actions_.insert(actions_.end(), eager ? kEagerWeight : 1, action);
    }
  }

  // At rest, no fault has anything to wait for.
  bool strike(std::vector<Strike>& pending, Random& random) {
    if (faults.size() == rig_.plan().max_faults) return false;
    for (auto next = pending.begin(); next != pending.end(); ++next) {
      if (next->step > rig_.steps().size() && !actions_.empty()) continue;
      std::vector<Action> ways;
      for (const Action action : rig_.world().fault_actions()) {
        if (row_of(action.kind).fault == next->fault) ways.push_back(action);
      }
      if (ways.empty()) continue;
      faults.push_back(next->fault);
      pending.erase(next);
      take(ways[random.below(ways.size())], random);
      return true;
    }
    return false;
  }

  void take(Action action, Chooser& chooser) {
    for (const Breach& breach : rig_.take(action, chooser)) note({breach});
    if (rig_.thrown()) note({.property = *rig_.thrown()});
    for (const Property& property : properties_) {
      if (property.kind == Property::Kind::Always && !property.test(rig_.events()))
        note({.property = property.name});
      if (property.kind == Property::Kind::Sometimes &&
          std::ranges::count(reached, property.name) == 0 && property.test(rig_.events())) {
        reached.push_back(property.name);
      }
    }
  }

  void judge_rest() {
    came_to_rest = true;
    if (rig_.plan().needs_way_out() && !rig_.world().at_goal()) {
      for (const Breach& breach : rig_.world().diagnose({}))
        note({.breach = breach, .at_rest = true});
    }
    for (const Property& property : properties_) {
      if (property.kind == Property::Kind::AtRest && !property.test(rig_.events())) {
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
    const std::string id = Violation{breach.cause, rig_.plan().places[breach.place]}.id();
    return std::ranges::count(design_.check.accept, id, &Acceptance::finding) > 0;
  }

  Rig& rig_;
  const Design& design_;
  std::span<const Property> properties_;
  const Flaw* wanted_;
  std::vector<Action> actions_;
};

}  // namespace

struct Lab::Parts {
  std::shared_ptr<const Design> design;
  std::vector<Property> properties;
  bool has_code = false;
  std::deque<Rig> rigs;  // One for each guarantee.

  [[nodiscard]] bool needs_rest(const Rig& rig) const {
    return rig.plan().needs_way_out() ||
           std::ranges::count(properties, Property::Kind::AtRest, &Property::kind) > 0;
  }

  Failure shrunk(Rig& rig, const Flaw& wanted) const {
    std::optional<Flaw> seen;
    const Attempt attempt = [&](const Steps& steps) -> std::optional<Steps> {
      Walk walk(rig, *design, properties, &wanted);
      walk.play(steps);
      if (wanted.at_rest) walk.follow({});
      seen = walk.flaw;
      return seen ? std::optional(rig.steps()) : std::nullopt;
    };
    if (!attempt(shrink(rig.steps(), attempt, kMostStepsToShrink))) {
      throw InputError({},
                       "a failing run went another way when it was played again: a handler or a "
                       "property keeps state from one run to the next");
    }
    return failure_of(rig, *seen);
  }

  Failure failure_of(Rig& rig, const Flaw& flaw) const {
    Failure failure = {.trace = {design},
                       .run = rig.finish(flaw.breach.message),
                       .needs_code = has_code || !flaw.property.empty()};
    failure.run.property = flaw.property;
    if (flaw.property.empty())
      failure.trace.violation = {flaw.breach.cause, rig.plan().places[flaw.breach.place]};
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
    parts_->rigs.emplace_back(*parts_->design, experiment.handlers, guarantee);
  }
}

Lab::~Lab() = default;

const std::vector<std::string>& Lab::unknowns() const {
  return parts_->rigs.front().plan().unknowns;
}

LabRun Lab::run(const FaultSchedule& schedule) {
  LabRun run;
  // The schedule makes the same run in each rig, so one of them is enough for the properties.
  std::span<const Property> properties = parts_->properties;
  for (Rig& rig : parts_->rigs) {
    Walk walk(rig, *parts_->design, std::exchange(properties, {}));
    walk.follow(schedule);
    if (&rig == &parts_->rigs.front()) {
      run = {rig.events(), std::move(walk.faults), std::move(walk.reached), walk.came_to_rest};
    }
    if (walk.flaw) {
      run.failure = parts_->shrunk(rig, *walk.flaw);
    } else if (!walk.came_to_rest && parts_->needs_rest(rig)) {
      const std::string limit = std::to_string(walk.step_limit());
      run.failure = parts_->failure_of(
          rig, {.property = "the system comes to rest within " + limit + " steps"});
    }
    if (run.failure) break;
  }
  return run;
}

}  // namespace ackcheck
