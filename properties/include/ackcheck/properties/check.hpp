// The three ways to put a design to the test. Each throws InputError for a design that is not
// valid.
#pragma once

#include <ackcheck/properties/report.hpp>
#include <ackcheck/sim/limits.hpp>

namespace ackcheck {

struct CheckOptions {
  bool reductions = true;
  Limits limits;
  // These two are for testing ackcheck itself.
  bool challenges_holds = true;                    // With a few random runs of the exact model.
  std::uint64_t states_of_small_search = 100'000;  // One with more is first tried in cheaper ways.
};

// Covers every behaviour within the bounds of design.check.
Report check(const Design& design, const CheckOptions& options = {});

struct SimulateOptions {
  std::uint64_t seed = 1;  // The runs use seed, seed + 1, ...
  std::uint64_t runs = 1000;
  unsigned shard = 0;  // Takes the seeds at offsets shard, shard + shards, ...
  unsigned shards = 1;
  Limits limits;
};

// Tries seeded random runs. Each finding comes from the first seed that shows it, and is shrunk.
Report simulate(const Design& design, const SimulateOptions& options = {});

struct Replay {
  enum class Result : std::uint8_t {
    Reproduced,     // The steps end in the trace's violation.
    NotReproduced,  // Every step was taken, and the violation is not there.
    Diverged,       // The design does not allow the step at index run.steps.size().
    Unfinished,     // A limit was reached first. `check` names it.
  };

  Result result = Result::Diverged;
  Run run;                         // As far as it got.
  std::optional<Finding> finding;  // If reproduced.
  // Otherwise a check of the trace's guarantee, since one run that goes well proves nothing.
  std::optional<Report> check;
};

// Plays the steps of a trace against trace.design, which the caller may have replaced.
Replay replay(const Trace& trace, const CheckOptions& options = {});

}  // namespace ackcheck
