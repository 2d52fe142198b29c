// Following a list of steps.
#pragma once

#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

struct Played {
  Steps steps;                   // Those taken, with the answers that were really given.
  std::optional<Breach> breach;  // The last step caused the one that was looked for.
};

enum class IfNotAllowed : std::uint8_t { Stop, Skip };

// Plays from the first state until the steps run out or cause a breach like `wanted`.
Played play(const Plan& plan, World& world, const Steps& steps, const Breach& wanted,
            IfNotAllowed policy);

// Plays steps that are known to be allowed, and writes down what happens.
Run record(const Plan& plan, const Steps& steps, Index culprit = kNone);

// Turns a world's events into those that people read.
class EventNamer {
 public:
  explicit EventNamer(const Plan& plan) : plan_(&plan) {}

  Event name(const RawEvent& event);
  // Messages get their numbers as they first come up.
  MessageNumber number_of(Index message);

 private:
  [[nodiscard]] Actor name(RawEvent::Party party) const;

  const Plan* plan_;
  std::map<Index, MessageNumber> numbers_;
};

}  // namespace ackcheck
