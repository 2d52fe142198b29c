// Many seeded runs, on all threads.
#pragma once

#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

// first, first + stride, ...
struct Seeds {
  std::uint64_t first = 1;
  std::uint64_t count = 0;
  std::uint64_t stride = 1;
};

struct CampaignResult {
  struct Failure {
    Breach breach;
    std::uint64_t run = 0;  // The first that shows it, counting from 0.
  };

  std::vector<Failure> failures;
  std::uint64_t runs = 0;
  std::uint64_t steps = 0;
  std::uint64_t endless_runs = 0;     // They ended in a loop that was explored in full.
  std::uint64_t unfinished_runs = 0;  // They reached the step limit.
  std::optional<std::string> stopped;
  Coverage coverage;
};

// The result does not depend on the number of threads, unless the budget runs out.
CampaignResult run_campaign(const Plan& plan, const Seeds& seeds, Budget& budget);

}  // namespace ackcheck
