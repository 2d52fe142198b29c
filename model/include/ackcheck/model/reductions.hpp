// The shortcuts that a check may take. compile() gives the exact model, with none of them.
#pragma once

#include <ackcheck/model/design.hpp>

namespace ackcheck {

// Each has its list in reductions/admission.cpp, and its argument beside its code.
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
  NothingExpected,
  OneCopy,
  // These add runs that the model lacks, so a trace may turn out not to be real.
  SurplusCopies,
  MergedDeadConnections,
};
ACKCHECK_NAMES(Reduction, "branches", "independent-messages", "stages", "nothing-left-to-find",
               "instance-symmetry", "node-symmetry", "idle-consumers", "unread-flags",
               "eager-steps", "short-outages", "quiet-stops", "forgetting", "nothing-expected",
               "one-copy", "surplus-copies", "merged-dead-connections")

using Reductions = EnumSet<Reduction>;

inline constexpr Reductions kAbstractions = {Reduction::Stages, Reduction::SurplusCopies,
                                             Reduction::MergedDeadConnections};

}  // namespace ackcheck
