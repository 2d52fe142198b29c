// What the clients' events mean for the ledger.
#pragma once

#include "processing.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Cause cause_of_ignoring(Outcome outcome) {
  if (outcome == Outcome::Return) return Cause::ReturnIgnored;
  return outcome == Outcome::Nack ? Cause::NackIgnored : Cause::DisconnectIgnored;
}

inline void observe(Observed& sys, const event::Published& it) {
  hold(sys, it.message, it.route.expected, true);
}

inline void observe(Observed& sys, const event::ThresholdReached& it) {
  sys.coverage.reached[it.place].insert(it.threshold);
}

// Producers

inline void observe(Observed& sys, const event::MessageBegun& it) {
  expect(sys, it.message, it.route.expected);
  hold(sys, it.message, it.route.expected);
  if (it.has_wrong_key) exempt(sys, it.message);
}

inline void observe(Observed& sys, const event::CountedAsSent& it) {
  if (!it.ignored) return release(sys, it.message, it.route);
  destroy(sys, it.message, it.route.expected, cause_of_ignoring(*it.ignored), it.route.place);
}

inline void observe(Observed& sys, const event::ReturnIgnored& it) {
  destroy(sys, it.message, it.route.expected, Cause::ReturnIgnored, it.route.place);
}

inline void observe(Observed& sys, const event::Reported& it) {
  sys.coverage.endings.insert(Ending::Reported);
  close(sys, it.message, it.route.expected.all);
  if (sys.reported_columns == 0) return;
  sys.reported[it.message] = any_below(sys.expectation_columns, [&](Index index) {
    return expectation_of(sys, it.message, index).due != 0;
  });
}

inline void observe(Observed& sys, const event::WillResend& it) {
  blame(sys, it.message, it.route.expected, Cause::None, 0);
}

inline void observe(Observed& sys, const event::TakenFromRecords& it) {
  hold(sys, it.message, it.route.expected);
}

inline void observe(Observed& sys, const event::DiedWithProducer& it) {
  destroy(sys, it.message, it.route.expected, Cause::ProducerCrashed, it.route.place);
}

inline void observe(Observed& sys, const event::LeftToEarlierStage& it) {
  waive(sys, it.message, it.route.expected);
}

// Handlers

inline void observe(Observed& sys, const event::Processed& it) {
  const Delivery& delivery = it.handler.delivery();
  const CopyKind& kind = sys.kind_of(delivery.copy);
  sys.coverage.endings.insert(Ending::Processed);
  close(sys, delivery.copy.message, kind.meets);
  if (const Index own = sys.plan.queues[kind.queue].expectation;
      sys.expectation_columns > 0 && own != kNone) {
    ExpectedDelivery& expectation = expectation_of(sys, delivery.copy.message, own);
    sys.coverage.has_processed |= expectation.due != 0;
    expectation.due = 0;
  }
  judge_processing(sys, delivery.copy, delivery.repeated || delivery.retried || it.handler.stale);
}

inline void observe(Observed& sys, const event::Skipped& it) {
  if (sys.plan.guarantee != Guarantee::NoSilentLoss) return;
  for (const Index index : sys.kind_of(it.handler.delivery().copy).meets) {
    ExpectedDelivery& expectation = expectation_of(sys, it.handler.message(), index);
    if (expectation.holders > 0)
      set_blame(expectation, Cause::MarkedUnprocessed, it.handler.instance.plan->place);
  }
}

inline void observe(Observed& sys, const event::Poisoned& it) { exempt(sys, it.message); }

// Whether a step before this one, in the same list, has published a copy that stands for it.
inline bool has_passed_on(const Observed& sys, const Handler& handler, Index expectation) {
  const Delivery& delivery = handler.delivery();
  if (handler.in_code()) return delivery.published;
  const std::vector<Instruction>& program = handler.instance.plan->program;
  for (Index at = delivery.next; at-- > 0;) {
    if (program[at].kind == Instruction::Kind::End) break;
    if (!program[at].is(StepKind::Publish)) continue;
    const Route& route = sys.route(sys.kind_of(delivery.copy).published[program[at].publish]);
    if (std::ranges::binary_search(route.expected.tracked, expectation)) return true;
  }
  return false;
}

// Whether an ack would now come too soon for it. The handler may yet make up for that.
inline bool is_left_undone(Observed& sys, const Handler& handler, Index expectation) {
  const Delivery& delivery = handler.delivery();
  return expectation_of(sys, handler.message(), expectation).open &&
         !has_passed_on(sys, handler, expectation) &&
         !(delivery.skipped &&
           std::ranges::binary_search(sys.kind_of(delivery.copy).meets, expectation));
}

inline void observe(Observed& sys, const event::AckSent& it) {
  const Handler& handler = it.handler;
  for (const Index index : sys.kind_of(handler.delivery().copy).expected.tracked) {
    if (handler.stale || !is_left_undone(sys, handler, index)) continue;
    set_blame(expectation_of(sys, handler.message(), index), Cause::AckedUnprocessed,
              handler.instance.plan->place);
  }
}

inline void observe(Observed& sys, const event::ReturnTaken& it) {
  release(sys, it.message, it.route);
}

inline void observe(Observed& sys, const event::FailureIgnored& it) {
  blame_publish(sys, it.message, it.route.expected, cause_of_ignoring(it.outcome), it.route.place);
}

// The cause of a loss when this instance has the last copy, and neither processes nor passes it on.
inline Cause cause_of_letting_go(const Instance& instance) {
  return instance.plan->auto_ack ? Cause::AutoAck : Cause::AckedUnprocessed;
}

// Whether the queue has been told to forget the message, so that the handler answers for it alone.
inline bool has_only_copy(const Handler& handler) {
  return handler.instance.plan->auto_ack || (handler.delivery().settled && !handler.stale);
}

inline void observe(Observed& sys, const event::OnwardPublishFailed& it) {
  if (!has_only_copy(it.handler)) return;
  blame_publish(sys, it.handler.message(), it.route.expected,
                cause_of_letting_go(it.handler.instance), it.route.place);
}

inline void observe(Observed& sys, const event::OnwardPublishLostInCrash& it) {
  if (!has_only_copy(it.handler)) return;
  blame_publish(sys, it.handler.message(), it.route.expected, Cause::LostInFlight, it.route.place);
}

inline void observe(Observed& sys, const event::DeliveryEnded& it) {
  release(sys, it.copy, cause_of_letting_go(it.instance), it.instance.plan->place);
}

}  // namespace ackcheck::ACKCHECK_HOST
