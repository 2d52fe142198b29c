// The stages of compile().
#pragma once

#include <ackcheck/model/plan.hpp>
#include <ackcheck/model/topology.hpp>

namespace ackcheck {

// The faults after which a node comes back with its disk.
inline constexpr Faults kRestarts = {Fault::BrokerCrash, Fault::PowerLoss};

// A publish step of one of a queue's consumers. Form::published has a route for each.
struct PublishStep {
  Publish publish;
  Index place = 0;
  bool handles_failure = false;
  bool follows_processing = false;  // Its handler has a process step.
};
using PublishSteps = std::vector<PublishStep>;

// Fills in the program of `plan`, and adds its publish steps to those of its queue.
void compile_program(const Consumer& consumer, ConsumerPlan& plan, PublishSteps& of_queue);

// Fills in the expectations, copy kinds and routes of a plan whose actors are compiled.
void compile_routes(const Design& design, const Topology& topology,
                    const std::vector<PublishSteps>& publish_steps, Plan& plan);

}  // namespace ackcheck
