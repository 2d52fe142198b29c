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

// Takes only the actions in focus. A loop in which a step breaks the guarantee is no
// trap. Fails if more than `most_states` can be reached.
std::optional<std::vector<Trap>> find_traps(const Plan& plan, const RoomyWorld& from,
                                            const Focus& focus, std::size_t most_states);

}  // namespace ackcheck
