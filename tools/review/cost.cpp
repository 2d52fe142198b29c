// What each way of publishing costs, and what it buys.
#include <ackcheck/model/effective.hpp>

#include "matrix.hpp"

namespace ackcheck {
namespace {

// A timed run looks at every actor in every step.
constexpr std::size_t kMostActorsTimed = 60;

// One producer, one queue and one consumer, with the usual protections.
Design pipeline(const Design& design, const PublishMode& mode, QueueType type) {
  return {.broker = design.broker,
          .queues = {{.name = "q", .type = type, .durable = true}},
          .producers = {{.name = "p",
                         .keys = {"q"},
                         .persistent = true,
                         .mandatory = true,
                         .confirm = mode.confirm,
                         .window = mode.window}},
          .consumers = {{.name = "c", .queue = "q", .ack = AckMode::Manual, .prefetch = 100}},
          .timing = design.timing};
}

CostPoint point_of(Design design, std::string_view mode, SharedDeadline& deadline) {
  CostPoint point{std::string(mode), design.queues.front().type};
  for (const FaultRow& fault : kFaults) {
    design.check = {.faults = {fault.value}, .max_faults = 1, .messages = 1};
    if (deadline.check(design).verdict() != Verdict::Holds) point.unsafe.push_back(fault.value);
  }
  design.consumers.clear();
  point.throughput = throughput_of(design).published;
  return point;
}

}  // namespace

Cost cost_of(const Design& design, const CheckOptions& options) {
  Cost cost;
  // These checks are tiny, and a point is worth nothing without them.
  SharedDeadline unhurried({.limits = {.threads = 1}});
  for (const QueueType type : {QueueType::Classic, QueueType::Quorum}) {
    for (const PublishMode& mode : kPublishModes)
      cost.points.push_back(point_of(pipeline(design, mode, type), mode.name, unhurried));
  }
  std::size_t actors = design.producers.size() + design.queues.size();
  for (const Consumer& consumer : design.consumers) actors += consumer.instances;
  if (actors > kMostActorsTimed) return cost;
  Design exposed = design;
  exposed.check = {};
  cost.estimate = estimate(exposed, {.limits = options.limits});
  return cost;
}

}  // namespace ackcheck
