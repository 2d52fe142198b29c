// The states of the unreduced model that fit all that has been done and heard so far.
#pragma once

#include <ackcheck/sim/play.hpp>
#include <set>

#include "real_clients.hpp"

namespace ackcheck::conformance {

// The plan that tells all that a client can see, with every fault allowed.
Plan observed_plan(Design design);

// The timers that can run out while we watch, as an action and the name of its queue or consumer.
using Timers = std::set<std::pair<ActionKind, std::string>>;

// What the driver acts out. A schedule brings no other traffic and counts no faults, so a backlog
// that lasts explains nothing there that a new one does not.
enum class Scope : std::uint8_t { Trace, Schedule };

// The run cannot be judged any further.
class CutShort : public StagingError {
 public:
  using StagingError::StagingError;
};

class TooManyStates : public CutShort {
 public:
  TooManyStates() : CutShort("too many states of the model fit") {}
};

struct Candidate {
  std::shared_ptr<GrowableWorld> world;
  std::vector<std::size_t> read;  // How much of each log its run explains.
  unsigned timers = 0;            // How many have run out in its run.
  bool copies_for_ever = false;   // A full queue dead-letters each try of a held dead letter (D26).
};
using Candidates = std::vector<Candidate>;

class PossibleStates {
 public:
  PossibleStates(Plan plan, Timers timers, Scope scope);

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
    std::shared_ptr<GrowableWorld> world;
    EventNamer namer;  // It knows the number of a message that this step sends first.

    [[nodiscard]] Candidate after(const Candidate& from) const;
  };

  // With a move, only those that agree with what the driver knows of it.
  [[nodiscard]] std::vector<Transition> transitions(const Candidate& from, Action action,
                                                    const Move* move = nullptr) const;
  [[nodiscard]] Candidates with_spontaneous_steps(Candidates from,
                                                  const std::vector<Log>& logs) const;
  Candidates after_move(const Candidates& from, const Move& move, const std::vector<Log>& logs);
  void excuse_idle_publishers(Candidate& candidate, const std::vector<Log>& logs) const;

  std::unique_ptr<const Plan> plan_;  // The worlds point to it.
  Timers timers_;
  Scope scope_;
  EventNamer namer_;
};

}  // namespace ackcheck::conformance
