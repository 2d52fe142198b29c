// The states of the unreduced model that fit all that has been done and heard so far.
#pragma once

#include <ackcheck/sim/play.hpp>
#include <set>

#include "stage.hpp"

namespace ackcheck::broker {

// The plan that tells all that a client can see, with every fault allowed.
Plan observed_plan(Design design);

// The timers that can run out while we watch, as an action and the name of its queue or consumer.
using Timers = std::set<std::pair<ActionKind, std::string>>;

// So many states fit that the run cannot be judged.
class TooManyStates : public StagingError {
 public:
  TooManyStates() : StagingError("too many states of the model fit") {}
};

struct Candidate {
  std::shared_ptr<RoomyWorld> world;
  std::vector<std::size_t> read;  // How much of each log its run explains.
  unsigned timers = 0;            // How many have run out in its run.
};
using Candidates = std::vector<Candidate>;

class Fit {
 public:
  Fit(Plan plan, Timers timers);

  [[nodiscard]] const Plan& plan() const { return *plan_; }
  [[nodiscard]] Candidate first() const;

  // Where the candidates can be after these moves and any steps of the broker's own, with all of
  // the logs explained.
  Candidates after(Candidates reached, std::span<const Move> moves, const std::vector<Log>& logs);

  // What the driver could do next.
  [[nodiscard]] std::vector<Action> actions_of(const Candidate& candidate) const;
  [[nodiscard]] std::vector<Move> moves_of(const Candidate& candidate, Action action) const;
  // What the broker could do next.
  [[nodiscard]] std::vector<Action> spontaneous_actions_of(const Candidate& candidate) const;
  [[nodiscard]] Actor actor_of(Action action) const;
  [[nodiscard]] QueueContents contents(const Candidate& candidate, Index queue) const;

 private:
  struct Transition {
    NamedStep step;
    std::vector<Event> events;
    std::shared_ptr<RoomyWorld> world;
    Narrator narrator;  // It knows the number of a message that this step sends first.
  };

  [[nodiscard]] std::vector<Transition> transitions(const Candidate& from, Action action) const;
  [[nodiscard]] Candidates with_spontaneous_steps(Candidates from,
                                                  const std::vector<Log>& logs) const;
  Candidates after_move(const Candidates& from, const Move& move, const std::vector<Log>& logs);
  void excuse_idle_publishers(Candidate& candidate, const std::vector<Log>& logs) const;

  std::unique_ptr<const Plan> plan_;  // The worlds point to it.
  Timers timers_;
  Narrator narrator_;
};

}  // namespace ackcheck::broker
