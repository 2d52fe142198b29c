// The model in containers that grow, for runs of any length.
#pragma once

#include <ackcheck/model/world.hpp>

namespace ackcheck {

// A world whose containers grow as needed, and which can tell what happens in it.
class GrowableWorld : public World {
 public:
  [[nodiscard]] virtual std::unique_ptr<GrowableWorld> clone() const = 0;
  // The state as bytes, which are the same for equal states. It takes far less room than a clone.
  virtual void save(std::vector<std::byte>& bytes) = 0;
  virtual void restore(std::span<const std::byte> bytes) = 0;
  // Until the next reset, it bounds repeats and renumbers tags as a search does. Then a loop comes
  // back to the same state.
  virtual void bound_repeats() = 0;
  // Whether what the producer sends next is a message that has failed, and not a new one.
  [[nodiscard]] virtual bool would_resend(Index producer) const = 0;
  // Each later action adds its events to the list. Null stops that.
  virtual void observe(std::vector<RawEvent>* events) = 0;
  // Its messages bear their indexes in the plan, and its name is left empty.
  [[nodiscard]] virtual QueueContents contents(Index queue, std::size_t most_shown) const = 0;
};

std::unique_ptr<GrowableWorld> make_growable_world(const Plan& plan);

}  // namespace ackcheck
