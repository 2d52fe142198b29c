// Where one state can end up once faults stop.
#pragma once

#include <ackcheck/model/parts.hpp>
#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

// A dead end, or a set of states that a run goes round for ever.
struct Trap {
  struct Harm {
    Breach breach;
    Steps loop;  // From the end of the path and back to it. Empty in a dead end.
  };

  Steps path;               // The shortest way in.
  std::vector<Harm> harms;  // None if the guarantee does not mind.
};

struct TrapSearch {
  std::size_t most_states = 0;
  bool sends_new_messages = true;
  std::uint64_t* states_passed = nullptr;  // Counted up, if given.
};

// Takes only the actions in focus. A loop in which a step breaks the guarantee is no trap. Fails if
// too many states can be reached.
std::optional<std::vector<Trap>> find_traps(const Plan& plan, const RoomyWorld& from,
                                            const Focus& focus, const TrapSearch& search);

// Takes the world on, within the same rules, until it stops or comes back to a state. That is far
// cheaper than finding all traps, and mostly ends in one.
Steps wander(const Plan& plan, RoomyWorld& world, const Focus& focus, const TrapSearch& search);

// How many states find_traps() may hold of a world with so many messages.
std::size_t most_trap_states(const Plan& plan);

}  // namespace ackcheck
