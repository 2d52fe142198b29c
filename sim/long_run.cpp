#include <ackcheck/sim/long_run.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>

namespace ackcheck {

LongRun::LongRun(const Plan& plan, const Breach& wanted, const Budget& budget,
                 std::int64_t& events_left)
    : plan_(plan),
      wanted_(wanted),
      budget_(budget),
      events_left_(events_left),
      patience_(10 * (plan.places.size() + plan.instances.size())),
      world_(make_growable_world(plan)) {
  world_->observe(&events_);
}

void LongRun::follow(std::span<const Step> steps) {
  for (const Step& step : steps) {
    if (!is_over() && allows(*world_, step.action)) take(step);
  }
}

void LongRun::send(const Step& sending, std::uint64_t count, Index poison_queue) {
  const auto come_to_rest = [&] {
    for (std::uint64_t steps = 0; steps < patience_; ++steps) {
      if (!poison(poison_queue) && !work(std::nullopt)) return;
    }
  };
  for (come_to_rest(); count > 0 && !is_over() && allows(*world_, sending.action); --count) {
    take(sending);
    come_to_rest();
  }
}

bool LongRun::flood(Index queue, std::uint64_t copies, std::optional<Index> client_place) {
  const auto is_arrival = [&](const RawEvent& event) {
    return (event.kind == EventKind::Enqueued || event.kind == EventKind::Refused) &&
           event.other.index == plan_.queues[queue].place;
  };
  for (std::uint64_t in_vain = 0; copies > 0;) {
    if (in_vain++ == patience_ || !work(client_place)) return false;
    const std::uint64_t arrivals = std::ranges::count_if(events_, is_arrival);
    copies -= std::min(copies, arrivals);
    if (arrivals > 0) in_vain = 0;
  }
  return true;
}

bool LongRun::is_over() const {
  return has_breach_ || events_left_ <= 0 || budget_.reason_to_stop().has_value();
}

bool LongRun::work(std::optional<Index> client_place) {
  if (is_over()) return false;
  std::vector<Action> actions;
  for (const Action action : world_->ordinary_actions()) {
    const Index place = place_of(plan_, action);
    const bool is_client = place != kNone && plan_.places[place].kind != ActorKind::Queue;
    const bool is_new = action.kind == ActionKind::Send && !world_->would_resend(action.subject);
    if (action.is_timeout() || is_new || (is_client && place != client_place.value_or(place)))
      continue;
    // The last instance goes first, which leaves the first one's window open for longest.
    if (action.kind == ActionKind::Deliver && !actions.empty() &&
        actions.back().kind == ActionKind::Deliver && place_of(plan_, actions.back()) == place) {
      actions.pop_back();
    }
    actions.push_back(action);
  }
  if (actions.empty()) return false;
  // Taking turns keeps one loop from holding up the rest.
  take({actions[steps_.size() % actions.size()]});
  return true;
}

bool LongRun::poison(Index queue) {
  if (queue == kNone || is_over()) return false;
  const Indexes& instances = plan_.queues[queue].instances;
  const auto can_strike = [&](Index instance) {
    return allows(*world_, {ActionKind::Poison, instance});
  };
  const auto victim = std::ranges::find_if(instances, can_strike);
  if (victim != instances.end()) take({{ActionKind::Poison, *victim}});
  return victim != instances.end();
}

void LongRun::take(const Step& step) {
  events_.clear();
  ScriptedChooser script(step.answers);
  NotingChooser chooser(script, steps_.emplace_back(Step{step.action}).answers);
  has_breach_ = wanted_.is_among(world_->apply(step.action, chooser));
  events_left_ -= std::ssize(events_);
}

}  // namespace ackcheck
