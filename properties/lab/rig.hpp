// A world that writes down its run, with the user's handler code plugged in.
#pragma once

#include "code_runner.hpp"

namespace ackcheck {

class Rig {
 public:
  // The design must be valid, and outlive the rig.
  Rig(const Design& design, const Handlers& handlers, Guarantee guarantee);
  Rig(const Rig&) = delete;

  void reset();
  std::span<const Breach> take(Action action, Chooser& chooser);
  // The run so far, for a story or a chart. The rig must be reset before it takes another step.
  Run finish(Index culprit = kNone);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] RoomyWorld& world() { return *world_; }
  [[nodiscard]] Narrator& narrator() { return narrator_; }
  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  // The promise that a handler has broken by throwing, if one has.
  [[nodiscard]] const std::optional<std::string>& thrown() const { return log_.thrown; }

 private:
  Plan plan_;
  Narrator narrator_{plan_};
  CodeLog log_;
  std::deque<CodeRunner> runners_;
  std::unique_ptr<RoomyWorld> world_;
  std::vector<RawEvent> raw_events_;
  Steps steps_;
  std::vector<Event> events_;
};

}  // namespace ackcheck
