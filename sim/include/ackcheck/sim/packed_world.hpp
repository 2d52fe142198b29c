// The same model with its state in one flat block of bytes, for the exhaustive search.
#pragma once

#include <ackcheck/model/container.hpp>
#include <ackcheck/model/world.hpp>

namespace ackcheck {

// How much room each container has.
class Capacities {
 public:
  // Starts from what most runs of the plan need.
  explicit Capacities(const NamelessPlan& plan);

  [[nodiscard]] Index of(Container container, Index place) const {
    return room_[place][static_cast<std::size_t>(container)];
  }
  // Whether numbers need two bytes.
  [[nodiscard]] bool wide() const { return wide_; }
  // Whether even two bytes are too few, so that the plan cannot be packed.
  [[nodiscard]] bool too_large() const { return too_large_; }
  // Makes more room. Returns false if there is no more to be had.
  bool grow(const ContainerFull& full);

 private:
  void set(Container container, Index place, std::uint64_t room);
  void fit(std::uint64_t number);

  std::vector<std::array<Index, kContainerNames.size()>> room_;
  std::uint64_t most_;
  bool wide_ = false;
  bool too_large_ = false;
};

class PackedWorld : public World {
 public:
  // Equal states have equal bytes. Writing them sets the state.
  virtual std::span<std::byte> state() = 0;

  // The rest serves the reductions that the plan uses; reductions/states.hpp says why each is
  // sound.

  // An action that may be taken at once, in place of all others. It asks no question.
  virtual std::optional<Action> eager_action(bool faults_remain) = 0;
  // Drops from the state whatever can no longer matter.
  virtual void forget(bool faults_remain) = 0;
  // Whether nothing can go wrong from here on, or nothing that another state does not show.
  virtual bool can_be_skipped() = 0;
  // The same for states that differ only in which instance of a consumer is which.
  virtual std::uint64_t symmetric_fingerprint() = 0;
};

std::unique_ptr<PackedWorld> make_packed_world(const Plan& plan, const Capacities& capacities);

}  // namespace ackcheck
