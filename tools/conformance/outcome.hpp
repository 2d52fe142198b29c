// What became of the messages of a run, in words that are equal when the outcomes are.
#pragma once

#include "move.hpp"

namespace ackcheck::conformance {

// The ready and unacked messages of each queue.
using Contents = std::map<std::string, std::vector<MessageNumber>>;

Contents contents_after(const Run& run);

// About the culprit, or about every message if that is 0.
std::string outcome_of(const std::vector<Move>& moves, const Contents& contents,
                       MessageNumber culprit, Guarantee guarantee);

}  // namespace ackcheck::conformance
