#pragma once

#include <ackcheck/sim/search.hpp>

namespace ackcheck {

// What a fixed set of random runs finds, shrunk, for a plan that is too large to search quickly.
// It covers nothing.
SearchResult scout(const Plan& plan, Budget& budget);

}  // namespace ackcheck
