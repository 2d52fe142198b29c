// What a chart holds, before anything has a position.
#pragma once

#include "phrases.hpp"

namespace ackcheck {

struct ChartLane {
  std::string title;
  std::string settings;
};

struct ChartRow {
  Mark mark = Mark::Box;
  std::size_t from = 0;  // Lanes. An arrow goes from one to the other, and a box spans them.
  std::size_t to = 0;
  std::string label;
};

struct ChartStep {
  std::size_t index = 0;  // In run.steps.
  std::string gap;        // As in Scene.
  std::vector<ChartRow> rows;
  std::vector<std::string> queues;  // What the step left in the queues that it changed.
};

struct ChartPlan {
  // Producers, then the broker's exchanges and queues, then consumers.
  std::vector<ChartLane> lanes;
  std::vector<ChartStep> steps;
};

ChartPlan plan_chart(const Violation& violation, const Run& run, const Participants& participants);

}  // namespace ackcheck
