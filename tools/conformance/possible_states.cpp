#include "possible_states.hpp"

#include <algorithm>

namespace ackcheck::conformance {
namespace {

constexpr std::size_t kMostCandidates = 50'000;
constexpr std::size_t kMostBytes = 64 << 20;  // Of their states, which grow where copies multiply.

// Ends a schedule whose states would not fit in memory.
class Room {
 public:
  void take(GrowableWorld& world) {
    world.save(scratch_);
    bytes_ += scratch_.size();
    if (++count_ > kMostCandidates || bytes_ > kMostBytes) throw TooManyStates();
  }

 private:
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::vector<std::byte> scratch_;
};

bool is_on(const Log& log, const Event& event) {
  if (event.kind == EventKind::ChannelClosed) {
    return log.client == event.actor &&
           log.line == (event.publishing ? Log::Line::Publishing : Log::Line::Consuming);
  }
  if (event.detail == Detail::DeadConnection) {
    return log.line == Log::Line::Dead && log.client.name == event.other.name;
  }
  return log.line == Log::Line::Consuming && log.client == event.other;
}

bool matches(const Reply& real, const Reply& expected) {
  // The model does not ask where a consumer was if its queue went down.
  return real == expected || (real.why == Detail::NodeDown && expected.why == Detail::Cancelled);
}

// Only a node that is stopping sends what never arrives. Its consumer cannot go on to handle that.
bool is_lost_on_the_way(const std::vector<Event>& events, const Event& delivery) {
  if (delivery.kind != EventKind::Delivered || !events.front().graceful) return false;
  if (delivery.detail == Detail::DeadConnection) return true;
  return std::any_of(&delivery, std::to_address(events.end()), [&](const Event& later) {
    return later.detail == Detail::DeliveryFrame && later.other == delivery.other &&
           later.message == delivery.message;
  });
}

// Moves on in the logs past what the events say. False if something else stands there.
bool read_on(std::vector<std::size_t>& read, const std::vector<Event>& events,
             const std::vector<Log>& logs) {
  for (const Event& event : events) {
    if (event.kind != EventKind::Delivered && event.kind != EventKind::ChannelClosed) continue;
    const Reply expected = heard_in(event).value_or(Reply{});
    std::size_t at = 0;
    while (at < logs.size() && !(is_on(logs[at], event) && read[at] < logs[at].heard.size() &&
                                 matches(logs[at].heard[read[at]], expected))) {
      ++at;
    }
    if (at < logs.size()) {
      ++read[at];
    } else if (!is_lost_on_the_way(events, event)) {
      return false;
    }
  }
  return true;
}

std::vector<Action> all_actions(GrowableWorld& world) {
  const auto ordinary = world.ordinary_actions();
  std::vector<Action> actions(ordinary.begin(), ordinary.end());
  std::ranges::copy(world.fault_actions(), std::back_inserter(actions));
  return actions;
}

// Tries every answer, but for those that the driver knows.
class InformedChooser final : public Chooser {
 public:
  InformedChooser(const Plan& plan, Scope scope, const Move* move)
      : plan_(&plan), scope_(scope), move_(move) {}

  Index choose(Question question, Index about, Index options) override {
    if (question == Question::BacklogLasts && scope_ == Scope::Schedule) return 0;
    if (move_ != nullptr && question == Question::Graceful) {
      return std::ranges::any_of(move_->client_events, &Event::graceful) ? 1 : 0;
    }
    if (move_ != nullptr && question == Question::QueueWasHere) {
      const auto known = move_->hosted.find(plan_->actor(Subject::Queue, about).name);
      if (known != move_->hosted.end()) return known->second ? 1 : 0;
    }
    return choices_.choose(question, about, options);
  }
  bool next() { return choices_.next(); }

 private:
  const Plan* plan_;
  Scope scope_;
  const Move* move_;
  EveryChoice choices_;
};

}  // namespace

Plan observed_plan(Design design) {
  design.check.faults = Faults::all();
  design.check.accept.clear();
  return compile(design);
}

PossibleStates::PossibleStates(Plan plan, Timers timers, Scope scope)
    : plan_(std::make_unique<const Plan>(std::move(plan))),
      timers_(std::move(timers)),
      scope_(scope),
      namer_(*plan_) {}

Candidate PossibleStates::first() const { return {make_growable_world(*plan_)}; }

Candidates PossibleStates::after(Candidates reached, std::span<const Move> moves,
                                 const std::vector<Log>& logs) {
  for (Candidate& candidate : reached) candidate.read.resize(logs.size());
  reached = with_spontaneous_steps(std::move(reached), logs);
  for (const Move& move : moves) {
    reached = with_spontaneous_steps(after_move(reached, move, logs), logs);
  }
  const auto length = [](const Log& log) { return log.heard.size(); };
  std::erase_if(reached, [&](const Candidate& candidate) {
    return !std::ranges::equal(candidate.read, logs, {}, {}, length);
  });
  return reached;
}

Candidates PossibleStates::after_move(const Candidates& from, const Move& move,
                                      const std::vector<Log>& logs) {
  Candidates reached;
  Room room;
  for (const Candidate& candidate : from) {
    for (const Action action : all_actions(*candidate.world)) {
      if (action.kind != move.action || actor_of(action) != move.actor) continue;
      for (Transition& next : transitions(candidate, action, &move)) {
        Candidate successor = next.after(candidate);
        if (Move(next.step, next.events) != move) continue;
        namer_ = next.namer;
        if (!read_on(successor.read, next.events, logs)) continue;
        if (downs_a_node(move.action)) excuse_idle_publishers(successor, logs);
        room.take(*successor.world);
        reached.push_back(std::move(successor));
      }
    }
  }
  return reached;
}

Candidates PossibleStates::with_spontaneous_steps(Candidates from,
                                                  const std::vector<Log>& logs) const {
  std::set<std::tuple<std::uint64_t, std::vector<std::size_t>, unsigned>> seen;
  Candidates reached;
  Room room;
  const auto add = [&](Candidate candidate) {
    if (seen.emplace(candidate.world->fingerprint(), candidate.read, candidate.timers).second) {
      room.take(*candidate.world);
      reached.push_back(std::move(candidate));
    }
  };
  for (Candidate& candidate : from) add(std::move(candidate));
  for (std::size_t at = 0; at < reached.size(); ++at) {  // NOLINT(*-loop-convert): it grows.
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): add() moves the elements.
    const Candidate candidate = reached[at];
    for (const Action action : spontaneous_actions_of(candidate)) {
      for (Transition& next : transitions(candidate, action)) {
        Candidate successor = next.after(candidate);
        if (read_on(successor.read, next.events, logs)) add(std::move(successor));
      }
    }
  }
  return reached;
}

// In the model, a publisher with nothing under way has no connection to lose.
void PossibleStates::excuse_idle_publishers(Candidate& candidate,
                                            const std::vector<Log>& logs) const {
  const auto is_busy = [&](const Actor& publisher) {
    return std::ranges::any_of(candidate.world->fault_actions(), [&](Action action) {
      return action.kind == ActionKind::DropPublisher && actor_of(action) == publisher;
    });
  };
  for (std::size_t at = 0; at < logs.size(); ++at) {
    const Log& log = logs[at];
    std::size_t& read = candidate.read[at];
    if (log.line == Log::Line::Publishing && read < log.heard.size() &&
        log.heard[read].why == Detail::NodeDown && !is_busy(log.client)) {
      ++read;
    }
  }
}

std::vector<Action> PossibleStates::actions_of(const Candidate& candidate) const {
  std::vector<Action> actions = all_actions(*candidate.world);
  std::erase_if(actions, [](Action action) { return is_spontaneous(action.kind); });
  return actions;
}

std::vector<Action> PossibleStates::spontaneous_actions_of(const Candidate& candidate) const {
  std::vector<Action> actions = all_actions(*candidate.world);
  std::erase_if(actions, [&](Action action) {
    return is_timer(action.kind) ? !timers_.contains({action.kind, actor_of(action).name})
                                 : !is_spontaneous(action.kind);
  });
  return actions;
}

std::vector<Move> PossibleStates::moves_of(const Candidate& candidate, Action action) const {
  std::vector<Move> moves;
  for (const Transition& next : transitions(candidate, action)) {
    Move move(next.step, next.events);
    if (std::ranges::find(moves, move) == moves.end()) moves.push_back(std::move(move));
  }
  return moves;
}

Actor PossibleStates::actor_of(Action action) const {
  return plan_->actor(row_of(action.kind).subject, action.subject);
}

QueueContents PossibleStates::contents(const Candidate& candidate, Index queue) const {
  QueueContents contents = candidate.world->contents(queue, kUnlimited);
  EventNamer namer = namer_;
  for (QueuedMessage& queued : contents.head) queued.message = namer.number_of(queued.message);
  return contents;
}

Candidate PossibleStates::Transition::after(const Candidate& from) const {
  const bool refuses =
      std::ranges::count(step.answers, Question::RefusedTries, &NamedAnswer::question) > 0;
  return {world, from.read, from.timers + (is_timer(step.action) ? 1 : 0),
          from.copies_for_ever || refuses};
}

std::vector<PossibleStates::Transition> PossibleStates::transitions(const Candidate& from,
                                                                    Action action,
                                                                    const Move* move) const {
  std::vector<Transition> found;
  Room room;
  InformedChooser choices(*plan_, scope_, move);
  do {
    Step step{action};
    NotingChooser chooser(choices, step.answers);
    std::vector<RawEvent> events;
    Transition next{.world = from.world->clone(), .namer = namer_};
    next.world->observe(&events);
    next.world->apply(action, chooser);
    next.world->observe(nullptr);
    next.step = name_step(*plan_, step);
    for (const RawEvent& event : events) next.events.push_back(next.namer.name(event));
    room.take(*next.world);
    found.push_back(std::move(next));
  } while (choices.next());
  return found;
}

}  // namespace ackcheck::conformance
