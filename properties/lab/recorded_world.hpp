// A world that writes down its run, with the user's handler code plugged in.
#pragma once

#include "code_runner.hpp"

namespace ackcheck {

class RecordedWorld {
 public:
  // The design must be valid, and outlive the world.
  RecordedWorld(const Design& design, const Handlers& handlers, Guarantee guarantee);
  RecordedWorld(const RecordedWorld&) = delete;

  void reset();
  std::span<const Breach> take(Action action, Chooser& chooser);
  // The run so far, for a story or a chart. The world must be reset before it takes another step.
  Run finish(Index culprit = kNone);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] GrowableWorld& world() { return *world_; }
  [[nodiscard]] EventNamer& namer() { return namer_; }
  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] const std::vector<Event>& events() const { return events_; }
  // The promise that a handler has broken by throwing, if one has.
  [[nodiscard]] const std::optional<std::string>& thrown() const { return log_.thrown; }

 private:
  Plan plan_;
  EventNamer namer_{plan_};
  CodeLog log_;
  std::deque<CodeRunner> runners_;
  std::unique_ptr<GrowableWorld> world_;
  std::vector<RawEvent> raw_events_;
  Steps steps_;
  std::vector<Event> events_;
};

}  // namespace ackcheck
