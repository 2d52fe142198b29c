// A large design as many small ones, which can be fixed one after another.
#pragma once

#include "properties/remedies/moves.hpp"

namespace ackcheck {

// One design for each way in which a producer's message reaches a queue: the producer with that one
// key, the queue, and all that lies downstream of it. The smallest come first. They only suggest
// changes, and prove nothing about the whole.
std::vector<Design> paths_of(const Design& design);

// The path with those of the changes that bear on it.
Design with_changes(const Design& path, const Changes& changes);

// Whether a change that was made for a path adds nothing under a name that the whole has already.
bool fits(const Change& change, const Design& whole);

}  // namespace ackcheck
