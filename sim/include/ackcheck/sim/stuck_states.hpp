// Where one state can end up once faults stop.
#pragma once

#include <ackcheck/sim/parts.hpp>
#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

// A dead end, or a set of states that a run goes round for ever.
struct StuckStates {
  struct Harm {
    Breach breach;
    Steps loop;  // From the end of the path and back to it. Empty in a dead end.
  };

  Steps path;               // The shortest way in.
  std::vector<Harm> harms;  // None if the guarantee does not mind.
};

struct StuckSearch {
  std::size_t most_states = 0;
  bool sends_new_messages = true;
  std::uint64_t* states_passed = nullptr;  // Counted up, if given.
};

// Takes only the actions in focus. A loop in which a step breaks the guarantee is no stuck state.
// Fails if too many states can be reached.
std::optional<std::vector<StuckStates>> find_stuck_states(const Plan& plan,
                                                          const GrowableWorld& from,
                                                          const Focus& focus,
                                                          const StuckSearch& search);

// Takes the world on, within the same rules, until it stops or comes back to a state. That is far
// cheaper than finding all stuck states, and mostly ends in one.
Steps walk_until_repeat(const Plan& plan, GrowableWorld& world, const Focus& focus,
                        const StuckSearch& search);

// How many states find_stuck_states() may hold of a world with so many messages.
std::size_t most_states_held(const Plan& plan);

}  // namespace ackcheck
