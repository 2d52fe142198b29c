// A design under simulation with your own properties and your own handler code.
#pragma once

#include <ackcheck/properties/check.hpp>
#include <ackcheck/properties/handler.hpp>
#include <span>

namespace ackcheck {

// All that has happened in a run so far, oldest first.
using Events = std::span<const Event>;

struct Property {
  enum class Kind : std::uint8_t { Always, AtRest, Sometimes };
  using Test = std::function<bool(Events)>;

  Kind kind = Kind::Always;
  std::string name;
  Test test;
};

// True after every step of every run.
Property always(std::string name, Property::Test test);
// True in every run once faults have stopped and nothing more can happen.
Property at_rest(std::string name, Property::Test test);
// True after some step of some run: the proof that a situation was reached.
Property sometimes(std::string name, Property::Test test);

// The guarantees of the design are checked as well.
struct Experiment {
  Design design;
  std::vector<Property> properties;
  Handlers handlers;
};

// A fault strikes at the first moment from this step on at which it can.
struct Strike {
  unsigned step = 0;
  Fault fault = Fault::BrokerCrash;
};

struct FaultSchedule {
  std::vector<Strike> strikes;
  std::uint64_t seed = 0;  // Decides whom they hit, and the order of all other steps.
};

// Within the design's faults and max-faults.
FaultSchedule random_schedule(const Design& design, std::uint64_t seed);

// A shrunk run that breaks a guarantee (trace.violation) or a property (run.property).
struct Failure {
  Trace trace;
  Run run;
  bool needs_code = false;  // Only the experiment can play it again, and replay() cannot.
};

// One run.
struct LabRun {
  std::vector<Event> events;
  std::vector<Fault> faults;         // Those that really struck, in order.
  std::vector<std::string> reached;  // The "sometimes" properties that came true.
  bool came_to_rest = false;
  std::optional<Failure> failure;
};

// What many runs have met.
struct LabTally {
  std::uint64_t runs = 0;
  std::uint64_t restless_runs = 0;               // They reached the step limit.
  std::map<Fault, std::uint64_t> faults;         // In how many runs each struck.
  std::map<std::string, std::uint64_t> reached;  // Likewise.

  void add(const LabRun& run);
};

// An experiment, compiled once for any number of runs. Each thread needs its own.
class Lab {
 public:
  // Throws InputError for a design that is not valid, or a handler that fits no consumer.
  explicit Lab(Experiment experiment);
  ~Lab();

  LabRun run(const FaultSchedule& schedule);
  // What the model does not know about the design. No run proves anything about it.
  [[nodiscard]] const std::vector<std::string>& unknowns() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

struct ExperimentReport {
  Verdict verdict = Verdict::Inconclusive;  // Never Holds.
  std::optional<Failure> failure;           // Of the first seed that fails.
  // Why a pass would mean little, such as a "sometimes" that never came true.
  std::vector<std::string> gaps;
  LabTally tally;
};

// Runs the random schedule of each seed, on the calling thread, until one fails.
ExperimentReport simulate(const Experiment& experiment, const SimulateOptions& options = {});

// Throws InputError if there are handlers or properties, which no exhaustive search can cover.
Report check(const Experiment& experiment, const CheckOptions& options = {});

// The trace's finding without any step that it does not need. Unset if the trace does not show it.
std::optional<Finding> shrink(const Trace& trace);

}  // namespace ackcheck
