// Turns a consumer's lists of steps into one program.
#include <ackcheck/model/effective.hpp>

#include "compile.hpp"

namespace ackcheck {
namespace {

using Kind = Instruction::Kind;

void add_process(ConsumerPlan& plan, bool handles_failure) {
  std::vector<Kind> kinds = {Kind::Step};
  if (plan.deduplicate == Deduplicate::MarkFirst) kinds = {Kind::TestAndSetMarker, Kind::Step};
  if (plan.deduplicate == Deduplicate::MarkLast) {
    kinds = {Kind::TestMarker, Kind::Step, Kind::SetMarker};
  }
  const Index after = plan.program.size() + kinds.size();
  for (const Kind kind : kinds) {
    plan.program.push_back({.kind = kind, .handles_failure = handles_failure, .if_marked = after});
  }
}

// Returns where the list starts.
Index add_list(const HandlerSteps& steps, ConsumerPlan& plan, PublishSteps& of_queue) {
  const Index start = plan.program.size();
  const bool handles_failure = start > 0;  // The handler itself comes first.
  for (const HandlerStep& step : steps) {
    if (step.kind == StepKind::Process) {
      add_process(plan, handles_failure);
      continue;
    }
    plan.program.push_back(
        {.kind = Kind::Step, .step = step.kind, .handles_failure = handles_failure});
    if (step.kind != StepKind::Publish) continue;
    plan.publishes = true;
    plan.program.back().publish = of_queue.size();
    of_queue.push_back(
        {step.publish, plan.place, handles_failure, has_step(steps, StepKind::Process)});
  }
  plan.program.push_back({.kind = Kind::End, .handles_failure = handles_failure});
  return start;
}

}  // namespace

void compile_program(const Consumer& consumer, ConsumerPlan& plan, PublishSteps& of_queue) {
  add_list(handler_of(consumer), plan, of_queue);
  plan.on_failure = plan.on_redelivered_failure = plan.on_exhausted =
      add_list(consumer.on_failure, plan, of_queue);
  if (consumer.on_redelivered_failure) {
    plan.on_redelivered_failure = add_list(*consumer.on_redelivered_failure, plan, of_queue);
  }
  if (consumer.max_attempts) {
    plan.on_exhausted = add_list(on_exhausted_of(consumer), plan, of_queue);
  }
  plan.on_second_failure = add_list({{StepKind::Requeue}}, plan, of_queue);
}

}  // namespace ackcheck
