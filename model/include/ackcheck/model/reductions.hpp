// The shortcuts that a check may take. compile() gives the exact model, with none of them.
#pragma once

#include <ackcheck/model/design.hpp>

namespace ackcheck {

// Each has its list in parts/admission.cpp, and its argument beside its code.
enum class Reduction : std::uint8_t {
  // These divide the work.
  Branches,
  IndependentMessages,
  Stages,
  NothingLeftToFind,
  // These work on the states of one search.
  InstanceSymmetry,
  NodeSymmetry,
  IdleConsumers,
  UnreadFlags,
  EagerSteps,
  ShortOutages,
  QuietStops,
  Forgetting,
  ClosedDebts,
  OneCopy,
  // These add runs that the model lacks, so a trace may turn out not to be real.
  SurplusCopies,
  MergedDeadConnections,
};
ACKCHECK_NAMES(Reduction, "branches", "independent-messages", "stages", "nothing-left-to-find",
               "instance-symmetry", "node-symmetry", "idle-consumers", "unread-flags",
               "eager-steps", "short-outages", "quiet-stops", "forgetting", "closed-debts",
               "one-copy", "surplus-copies", "merged-dead-connections")

using Reductions = EnumSet<Reduction>;

inline constexpr Reductions kAbstractions = {Reduction::Stages, Reduction::SurplusCopies,
                                             Reduction::MergedDeadConnections};

// What a design makes use of: each setting that is not at its default, such as "queues.max-length"
// or "queues.type=quorum", each "step.ack" and each "fault.backlog".
std::vector<std::string> features_of(const Design& design);

// The reductions that list the guarantee and every one of the features.
Reductions admitted_for(const std::vector<std::string>& features, Guarantee guarantee);

}  // namespace ackcheck
