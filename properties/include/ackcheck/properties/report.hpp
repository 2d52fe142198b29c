// What a check or a simulation found.
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/world.hpp>

namespace ackcheck {

// A simulation proves nothing, so where it finds no violation its verdict is NotFound.
enum class Verdict : std::uint8_t { Holds, Violated, Inconclusive, NotFound };
ACKCHECK_NAMES(Verdict, "holds", "violated", "inconclusive", "not-found")

struct Finding {
  Trace trace;                          // trace.violation names the cause and the place.
  Run run;                              // The trace, played.
  Location at;                          // Where the design declares the place.
  std::vector<Fault> faults;            // In the order in which they strike.
  std::optional<std::string> accepted;  // The reason, if check.accept lists it.
};

struct Stats {
  std::uint64_t states = 0;  // Of a check.
  std::uint64_t transitions = 0;
  std::uint64_t runs = 0;  // Of a simulation.
  std::uint64_t steps = 0;
  double seconds = 0;
};

struct GuaranteeReport {
  Guarantee guarantee = Guarantee::NoSilentLoss;
  Verdict verdict = Verdict::Inconclusive;  // Accepted findings do not make it Violated.
  std::vector<Finding> findings;            // Fewest faults first, then fewest steps.
  // Why the answer is not complete, each a phrase such as "the time limit of 120 s was reached".
  std::vector<std::string> gaps;
  // Every run with up to this many faults was covered. kUnlimited: any number. Unset: not even
  // none.
  std::optional<unsigned> faults_covered;
  EnumSet<Ending> endings;              // Those that some run reached.
  std::vector<std::string> unreached;   // Configured numbers that the bounds never reached.
  std::vector<std::string> reductions;  // Those that shortened the search.
  Stats stats;
  bool reaches_no_consumer = false;  // No message can, whatever happens.
  bool processes_nothing = false;    // That is then its one gap.
  bool has_cut_repeats = false;      // See kMostAlike.
};

struct Report {
  std::vector<GuaranteeReport> guarantees;
  std::vector<Warning> warnings;
  std::vector<std::string> assumptions;  // Hazards that the design does not mention.
  Stats stats;

  // Violated if any guarantee is; otherwise Inconclusive if any is.
  [[nodiscard]] Verdict verdict() const;
};

}  // namespace ackcheck
