// A consuming application: it subscribes, and each delivery runs through the steps of its handler.
#pragma once

#include "relay.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Queue& queue_of(Clients& sys, const Instance& instance) {
  return sys.queues[instance.plan->queue];
}

// It declares its queue if that is missing, with the exchanges that the queue is bound to.
inline void connect(Clients& sys, const Instance& instance) {
  Channel& channel = sys.channels[instance.channel];
  open_channel(sys, channel);
  if (Queue& queue = queue_of(sys, instance); !queue.exists()) {
    for (const Index exchange : plan_of(queue).exchanges) declare_exchange(sys, channel, exchange);
    declare_queue(sys, channel, queue);
  }
  consume(sys, sys.subscriptions[instance.index]);
}

inline void take_delivery(Instance& instance, const reply::Deliver& frame) {
  instance.deliveries.push_back({.copy = frame.copy,
                                 .tag = frame.tag,
                                 .redelivered = frame.redelivered,
                                 .repeated = frame.delivered_before});
}

inline bool is_dropped_as_repeat(Clients& sys, const Instance& instance, const Delivery& delivery) {
  return sys.chooser->decided(
      Question::RepeatDropped, instance.index,
      instance.hears_nothing || shortcut::has_too_many(sys, instance.stale, delivery));
}

// The client may still finish what it had received.
inline void lose_consuming_channel(Clients& sys, Instance& instance) {
  Index unstarted = 0;
  const Index count = instance.deliveries.size();
  while (!instance.hears_nothing && unstarted < count &&
         !instance.deliveries[count - 1 - unstarted].started()) {
    ++unstarted;
  }
  const Index received =
      count - sys.choose(Question::DeliveriesLost, instance.index, unstarted + 1);
  for (Index position = 0; position < count; ++position) {
    Delivery delivery = instance.deliveries[position];
    if (!instance.plan->sends_stale_acks) delivery.tag = 0;
    if (position < received &&
        (delivery.waiting != 0 || !is_dropped_as_repeat(sys, instance, delivery))) {
      instance.stale.push_back(delivery);
      continue;
    }
    if (!delivery.started()) {
      ACKCHECK_RECORD(sys, FrameLost, .actor = at(queue_of(sys, instance)), .other = at(instance),
                      .message = delivery.copy.message, .detail = Detail::DeliveryFrame);
    }
    notify(sys, event::DeliveryEnded{instance, delivery.copy});
  }
  instance.deliveries.clear();
  instance.hears_nothing = false;
}

inline bool can_step(const Clients& sys, const Handler& handler) {
  if (handler.delivery().waiting != 0) return false;
  const Instruction& instruction = handler.instruction();
  if (instruction.is(StepKind::Publish)) return sys.any_node_up();
  // A close is an orderly one: it follows the frames before it.
  return !instruction.is(StepKind::Close) || handler.stale ||
         sys.channels[handler.instance.channel].settlements.empty();
}

inline bool is_skipped(Clients& sys, const Handler& handler) {
  return handler.instance.plan->deduplicate == Deduplicate::Atomic && marks_of(sys, handler).marker;
}

// Whether its next step is one that would process the message, but for a fault.
inline bool is_about_to_process(Clients& sys, const Handler& handler) {
  return handler.position < handler.instance.plan->concurrency &&
         handler.instruction().is(StepKind::Process) && !sys.messages[handler.message()].poisoned &&
         !is_skipped(sys, handler);
}

inline void run_code(Clients& sys, const Handler& handler) {
  const Instance& instance = handler.instance;
  Delivery& delivery = handler.delivery();
  ACKCHECK_RECORD(sys, CodeRan, .actor = at(instance), .message = handler.message());
  if (delivery.next == 0) {
    delivery.next = small(instance.plan->code->start(instance.index, delivery.copy.message,
                                                     delivery.copy.kind, delivery.redelivered));
  }
  go_on(sys, handler);
}

inline void skip_processing(Clients& sys, const Handler& handler) {
  notify(sys, event::Skipped{handler});
  // It only tells who is to blame for a loss, and would otherwise add states for nothing.
  handler.delivery().skipped = sys.plan.guarantee == Guarantee::NoSilentLoss;
  go_to(sys, handler, handler.instruction().if_marked);
}

inline void process(Clients& sys, const Handler& handler) {
  if (is_skipped(sys, handler)) return skip_processing(sys, handler);
  if (sys.messages[handler.message()].poisoned) return fail_step(sys, handler);
  if (handler.instance.plan->deduplicate == Deduplicate::Atomic) marks_of(sys, handler).marker = 1;
  notify(sys, event::Processed{handler});
  go_on(sys, handler);
}

inline void use_marker(Clients& sys, const Handler& handler, Instruction::Kind kind) {
  Small& marker = marks_of(sys, handler).marker;
  if (marker && kind != Instruction::Kind::SetMarker) return skip_processing(sys, handler);
  if (kind == Instruction::Kind::TestMarker) {
    ACKCHECK_RECORD(sys, MarkerChecked, .actor = at(handler.instance),
                    .message = handler.message());
  } else {
    marker = 1;
    ACKCHECK_RECORD(sys, MarkerSet, .actor = at(handler.instance), .message = handler.message());
  }
  go_on(sys, handler);
}

inline Settlement settlement_for(const Handler& handler, StepKind step) {
  Settlement frame = {.tag = handler.delivery().tag,
                      .multiple = step == StepKind::AckMultiple,
                      .stale = handler.stale};
  if (step == StepKind::Reject) frame.disposition = Disposition::Reject;
  if (step == StepKind::Requeue) {
    frame.disposition = Disposition::Requeue;
    // Where the broker treats the two methods alike, basic.reject stands for both.
    frame.by_nack = !handler.instance.plan->requeue_counts;
  }
  return frame;
}

inline void send_settlement(Clients& sys, const Handler& handler, StepKind step) {
  const Instance& instance = handler.instance;
  handler.delivery().settled = 1;
  if (handler.stale && !(instance.plan->sends_stale_acks && sys.is_subscribed(instance))) {
    ACKCHECK_RECORD(sys, SettlementDropped, .actor = at(instance), .message = handler.message(),
                    .step = step);
  } else {
    const Settlement frame = settlement_for(handler, step);
    settle(sys.channels[instance.channel], frame);
    if (frame.disposition == Disposition::Ack) notify(sys, event::AckSent{handler});
    ACKCHECK_RECORD(sys, SettlementSent, .actor = at(instance),
                    .other = at(queue_of(sys, instance)), .message = handler.message(),
                    .step = step, .count = frame.tag, .again = handler.stale);
  }
  go_on(sys, handler);
}

inline bool has_anything_to_lose(const Clients& sys, const Instance& instance) {
  return sys.is_subscribed(instance) || !instance.stale.empty() ||
         (instance.publisher != kNone && sys.channels[instance.publisher].state->open);
}

inline void crash(Clients& sys, Instance& instance) {
  if (!sys.is_subscribed(instance)) {
    ACKCHECK_RECORD(sys, ChannelClosed, .actor = at(instance), .detail = Detail::ClientCrash);
  }
  if (instance.publisher != kNone)
    close_channel(sys, sys.channels[instance.publisher], CloseReason::ClientCrash);
  for (List<Delivery>* deliveries : {&instance.stale, &instance.deliveries}) {
    for (const Delivery& delivery : *deliveries) {
      destroy_frame(instance, delivery.next);
      notify(sys, event::DeliveryEnded{instance, delivery.copy});
    }
    deliveries->clear();
  }
  if (!sys.is_subscribed(instance)) return close_bare_connection(sys, queue_of(sys, instance));
  close_channel(sys, sys.channels[instance.channel], CloseReason::ClientCrash);
}

inline void close_own_channel(Clients& sys, const Handler& handler) {
  const Instance& instance = handler.instance;
  const bool on_channel = !handler.stale;
  if (!on_channel) {
    ACKCHECK_RECORD(sys, SettlementDropped, .actor = at(instance), .message = handler.message(),
                    .step = StepKind::Close);
  }
  handler.delivery().settled = 1;  // The close gives it back.
  go_on(sys, handler);
  if (on_channel) close_channel(sys, sys.channels[instance.channel], CloseReason::ClosedByClient);
}

inline void take_step(Clients& sys, const Handler& handler) {
  const Instruction& instruction = handler.instruction();
  if (instruction.kind == Instruction::Kind::End) {
    if (handler.stale || handler.instance.plan->auto_ack) {
      ACKCHECK_RECORD(sys, Abandoned, .actor = at(handler.instance), .message = handler.message());
    }
    return finish(sys, handler);
  }
  if (!kPacked && instruction.kind == Instruction::Kind::Code) return run_code(sys, handler);
  if (instruction.kind != Instruction::Kind::Step)
    return use_marker(sys, handler, instruction.kind);
  switch (instruction.step) {
    case StepKind::Process:
      return process(sys, handler);
    case StepKind::Ack:
    case StepKind::AckMultiple:
    case StepKind::Requeue:
    case StepKind::Reject:
      return send_settlement(sys, handler, instruction.step);
    case StepKind::Retry:
      ACKCHECK_RECORD(sys, Retried, .actor = at(handler.instance), .message = handler.message());
      handler.delivery().retried = 1;
      return go_to(sys, handler, 0);
    case StepKind::Close:
      return close_own_channel(sys, handler);
    case StepKind::Crash:
      return crash(sys, handler.instance);
    case StepKind::Publish:
      return publish_onward(sys, handler);
  }
}

// A process step fails: once, or from now on wherever this message is processed.
inline void fail_processing(Clients& sys, Instance& instance, bool for_good) {
  const auto qualifies = [&](Index at) {
    return is_about_to_process(sys, handler_at(instance, at));
  };
  const Handler handler = handler_at(
      instance, sys.choose_where(Question::WhichHandler, 0, count_running(instance), qualifies));
  ACKCHECK_RECORD(sys, FaultStruck, .actor = at(instance), .message = handler.message());
  if (for_good) {
    sys.messages[handler.message()].poisoned = 1;
    notify(sys, event::Poisoned{handler.message()});
  }
  fail_step(sys, handler);
}

}  // namespace ackcheck::ACKCHECK_HOST
