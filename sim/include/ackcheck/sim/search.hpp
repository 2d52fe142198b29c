// The exhaustive search: by faults spent, then by steps.
#pragma once

#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/packed_world.hpp>
#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

struct SearchFinding {
  Breach breach;
  Steps steps;  // The last is the breach, or they lead to a state with no way out.
};

struct SearchOptions {
  std::uint64_t most_states = kNone / 2;
  std::optional<std::size_t> enough_findings;  // With so many, the search counts as complete.
  // The search needs nothing but a world, and its plan's bounds.
  std::function<std::unique_ptr<PackedWorld>(const Plan&, const Capacities&)> make_world =
      make_packed_world;
};

struct SearchResult {
  std::vector<SearchFinding> found;  // The first of each kind, with the fewest faults.
  std::vector<std::string> gaps;     // Why it is not complete.
  std::optional<unsigned> faults_covered;
  Coverage coverage;
  std::uint64_t states = 0;
  std::uint64_t transitions = 0;
};

// The result does not depend on the number of threads, unless the budget runs out.
SearchResult search(const Plan& plan, const SearchOptions& options, Budget& budget);

}  // namespace ackcheck
