#pragma once

#include <ackcheck/sim/search.hpp>

namespace ackcheck {

struct SampleEffort {
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;  // No further run starts after so many.
  Index drain_rounds = 2;
};

// What a fixed set of random runs finds, shrunk. It covers nothing.
SearchResult sample_runs(const Plan& plan, Budget& budget, const SampleEffort& effort);

}  // namespace ackcheck
