// One random design, driven by random moves.
#pragma once

#include <ackcheck/conformance/conformance.hpp>
#include <ackcheck/sim/scheduler.hpp>

#include "lockstep.hpp"

namespace ackcheck::conformance {

// The node that schedules crash. With more nodes than one, clients use the others.
inline constexpr unsigned kVictim = 1;

class Schedule {
 public:
  Schedule(Cluster& cluster, std::uint64_t seed, const CampaignOptions& options);

  // Takes between `least` and `most` moves, or fewer if none is left.
  void advance(unsigned least, unsigned most);
  void take_answers();
  void crash(bool graceful);
  void restart();
  // Reads the answers that are left, and then the queues.
  void finish();

  void add_counts_to(Campaign& campaign);
  [[nodiscard]] Mismatch mismatch(std::string what);
  void clear() { lockstep_.clients().clear(); }

 private:
  [[nodiscard]] std::vector<Action> possible(EnumSet<ActionKind> kinds);
  std::optional<Action> next_action();
  void take(Action action);
  void take_node_move(ActionKind kind, bool graceful);
  std::size_t burst_for(const Move& move);

  std::uint64_t seed_;
  Scheduler scheduler_;
  Faults faults_;
  Index moves_per_fault_;
  Index steps_per_error_;  // Of handlers. A requeue or a reject tests more than an ack does.
  Lockstep lockstep_;
  std::size_t left_in_queues_ = 0;
};

}  // namespace ackcheck::conformance
