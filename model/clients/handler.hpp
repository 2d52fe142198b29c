// How a handler moves through its program: on to the next step, or to its failure steps.
#pragma once

#include "events.hpp"

namespace ackcheck::ACKCHECK_HOST {

// Numbers the handlers of an instance across both its lists, the stale ones first.
inline Handler handler_at(Instance& instance, Index number) {
  const Index stale = instance.stale.size();
  return number < stale ? Handler{instance, true, number}
                        : Handler{instance, false, number - stale};
}

inline Marks& marks_of(Clients& sys, const Handler& handler) {
  return sys.marks[handler.message() * sys.plan.mark_columns + handler.instance.plan->marks];
}

// How many of a list's deliveries have a handler running.
inline Index running(const Instance& instance, const List<Delivery>& deliveries) {
  return std::min(deliveries.size(), instance.plan->concurrency);
}

// Handlers up to this number, as handler_at() counts them, may be running.
inline Index count_running(const Instance& instance) {
  return instance.stale.size() + running(instance, instance.deliveries);
}

inline void destroy_frame(const Instance& instance, Index next) {
  if (!kPacked && next >= HandlerCode::kFirstFrame) instance.plan->code->destroy(next);
}

inline void finish(Clients& sys, const Handler& handler) {
  Instance& instance = handler.instance;
  const Delivery delivery = handler.delivery();
  destroy_frame(instance, delivery.next);
  handler.list().erase(handler.position);
  if (!delivery.settled && !handler.stale && !instance.plan->auto_ack &&
      leave_unacked(sys, sys.subscriptions[instance.index], delivery.tag)) {
    ACKCHECK_RECORD(sys, Abandoned, .actor = at(instance), .message = delivery.copy.message);
  }
  notify(sys, event::DeliveryEnded{instance, delivery.copy});
}

inline void go_to(Clients& sys, const Handler& handler, Index instruction) {
  handler.delivery().next = small(instruction);
  if (handler.instruction().kind == Instruction::Kind::End) finish(sys, handler);
}

inline void go_to_failure_steps(Clients& sys, const Handler& handler) {
  const ConsumerPlan& plan = *handler.instance.plan;
  const Delivery& delivery = handler.delivery();
  if (handler.instruction().handles_failure) {
    const Index requeue = plan.on_second_failure;
    const Index end = requeue + 1;
    return go_to(sys, handler, delivery.settled || plan.auto_ack ? end : requeue);
  }
  if (plan.max_attempts != kUnlimited) {
    Small& failures = marks_of(sys, handler).failures;
    if (failures < plan.max_attempts) count_up(failures, plan.place);
    if (failures == plan.max_attempts) {
      notify(sys, event::ThresholdReached{Threshold::MaxAttempts, plan.place});
      return go_to(sys, handler, plan.on_exhausted);
    }
  }
  go_to(sys, handler, delivery.redelivered ? plan.on_redelivered_failure : plan.on_failure);
}

inline void resume_code(Clients& sys, const Handler& handler, bool step_failed) {
  const Index frame = handler.delivery().next;
  if (handler.instance.plan->code->resume(frame, step_failed)) return go_to(sys, handler, frame);
  go_to_failure_steps(sys, handler);
  destroy_frame(handler.instance, frame);
}

inline void go_on(Clients& sys, const Handler& handler) {
  if (handler.in_code()) return resume_code(sys, handler, false);
  go_to(sys, handler, handler.delivery().next + 1);
}

inline void fail_step(Clients& sys, const Handler& handler) {
  ACKCHECK_RECORD(sys, StepFailed, .actor = at(handler.instance), .message = handler.message(),
                  .step = handler.instruction().step);
  if (handler.in_code()) return resume_code(sys, handler, true);
  go_to_failure_steps(sys, handler);
}

}  // namespace ackcheck::ACKCHECK_HOST
