// Takes each move on the real broker and in the model, and insists that the model can explain what
// the broker does.
#pragma once

#include "outcome.hpp"
#include "possible_states.hpp"

namespace ackcheck::conformance {

// The broker did what no run of the model does. what() says what.
class Difference : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class Lockstep {
 public:
  struct Pace {
    Timers timers;
    Scope scope = Scope::Trace;  // A trace awaits only the timers that await_timers() asks for.
    Duration patience = std::chrono::seconds(30);
  };

  Lockstep(Cluster& cluster, Setup setup, Plan plan, Pace pace);

  // Each returns once the broker has come to rest in a state that the model explains, or throws
  // Difference. Several moves are a burst, as for Stage::perform.
  void take(const std::vector<Move>& moves);
  // Until this many timers have run out in all. `timer` is the last of them.
  void await_timers(unsigned count, const NamedStep& timer);

  // Does not wait for the broker, so the next move may overtake this one.
  void begin(const Move& move);

  // The moves that this action stands for, less answers that have not come.
  [[nodiscard]] std::vector<Move> moves_of(const Candidate& candidate, Action action) const;
  // A move of this kind that the real run allows now, with its delivery tag.
  [[nodiscard]] std::optional<Move> find(ActionKind kind, const Actor& actor,
                                         const std::function<bool(const Move&)>& suits = {}) const;

  // Reads the queues, and returns the ready and unacked messages of each. It comes last.
  Contents final_contents();

  RealClients& clients() { return clients_; }
  [[nodiscard]] const PossibleStates& states() const { return states_; }
  // A state of the model that is at rest and looks like the broker.
  [[nodiscard]] const Candidate& likeness() const { return likeness_; }
  [[nodiscard]] const std::vector<Move>& moves() const { return moves_; }
  // What has been done and heard, a line each.
  [[nodiscard]] const Strings& record() const { return record_; }

 private:
  using Depths = std::map<Index, Depth>;  // Of the queues that can be asked.

  // The states that fitted when the broker was at rest after so many moves.
  struct Rest {
    Candidates candidates;
    std::size_t moves = 0;
  };

  void note(Move move);
  void await_quorum_log();
  void settle();
  Candidates after(const Rest& rest);
  Candidates after_all_doubts();
  [[nodiscard]] bool all_are_up() const;
  std::optional<Depths> look(const Candidates& candidates);
  [[nodiscard]] bool has_depths(const Candidate& candidate, const Depths& depths) const;
  [[nodiscard]] std::string what_is_due(const Candidate& candidate) const;
  [[nodiscard]] std::string describe(const Candidates& fitting, const Depths& depths) const;
  [[nodiscard]] std::vector<Reply> ready_in(const Candidate& candidate, Index queue) const;
  bool record_news();

  RealClients clients_;
  PossibleStates states_;
  Pace pace_;
  Candidate likeness_;
  std::vector<Move> moves_;
  std::deque<Rest> rests_;        // The last few.
  std::optional<Rest> unpruned_;  // The last from before a depth ruled any state out.
  unsigned timers_due_ = 0;
  std::optional<std::string> expiring_;  // A queue that we must not keep in use.
  Strings record_;
  std::vector<std::size_t> recorded_;  // Of each log.
};

}  // namespace ackcheck::conformance
