// What each action does, by the kind of actor that it is about.
#pragma once

#include "enabled.hpp"
#include "settlement.hpp"
#include "tags.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline void route(System& sys, Publisher& publisher) {
  const bool open = publisher.instance == kNone ? take_frames(sys, sys.producers[publisher.index])
                                                : take_frame(sys, publisher, false);
  if (!open) disconnect(sys, publisher, Detail::NoSuchExchange);
}

// P17, P18: answers come in any order.
inline void answer(System& sys, const Publisher& publisher) {
  if (is_transacted(sys, publisher)) return take_commit_answer(sys, sys.producers[publisher.index]);
  const Index position =
      sys.choose_where(Question::WhichPublish, 0, publisher.first_in_flight(),
                       [&](Index at) { return can_answer(sys, publisher.publications[at]); });
  if (publisher.instance != kNone) {
    return take_answer(sys, sys.instances[publisher.instance], position);
  }
  Producer& producer = sys.producers[publisher.index];
  take_answer(sys, producer, position);
  if (sends_in_batches(producer)) finish_batch(sys, producer);
}

inline void handle(System& sys, Instance& instance, bool stale) {
  const Index count = running(instance, stale ? instance.stale : instance.jobs);
  const auto can = [&](Index at) { return can_step(sys, {instance, stale, at}); };
  take_step(sys, {instance, stale,
                  count == 1 ? 0 : sys.choose_where(Question::WhichHandler, 0, count, can)});
}

inline void take_settlement(System& sys, Instance& instance) {
  settle(sys, sys.queue_of(instance), instance);
  if (sys.bounds_repeats) renumber_tags(sys, instance);
}

inline void deliver_to_some_dead(System& sys, Queue& queue) {
  const auto takes_more = [&](Index at) { return has_room(sys, queue, queue.dead[at]); };
  const Index which = sys.choose_where(Question::WhichDead, 0, queue.dead.size(), takes_more);
  deliver_to_dead(sys, queue, single_out(sys, queue, which));
}

inline void notice_some_dead(System& sys, Queue& queue) {
  const Index which = sys.choose(Question::WhichDead, 0, queue.dead.size());
  notice_dead_connection(sys, queue, single_out(sys, queue, which));
}

inline Party whom(const System& sys, Action action) {
  switch (row_of(action.kind).subject) {
    case Subject::Instance:
      return at(sys.instances[action.subject]);
    case Subject::Queue:
      return at(sys.queues[action.subject]);
    default:
      return at(sys.publishers[action.subject]);
  }
}

// These faults tell of themselves, since they have more to say.
inline bool tells_own_fault(ActionKind kind) {
  return row_of(kind).subject == Subject::Node || kind == ActionKind::HandlerError ||
         kind == ActionKind::Poison || kind == ActionKind::ConfirmTimeout;
}

inline void apply(System& sys, Action action) {
  const Index subject = action.subject;
  const auto producer = [&]() -> Producer& { return sys.producers[subject]; };
  const auto instance = [&]() -> Instance& { return sys.instances[subject]; };
  const auto queue = [&]() -> Queue& { return sys.queues[subject]; };
  if (is_observed(sys) && action.is_fault() && !tells_own_fault(action.kind)) {
    ACKCHECK_TELL(sys, FaultStruck, .actor = whom(sys, action));
  }
  // clang-format off
  switch (action.kind) {
    using enum ActionKind;
    case Send:                 return send(sys, producer(), false);
    case SendUnroutable:       return send(sys, producer(), true);
    case SendFails:            return fail_to_send(sys, producer());
    case Commit:               return commit(sys, producer());
    case Reconcile:            return reconcile(sys, producer());
    case ConfirmTimeout:       return time_out(sys, producer());
    case ProducerCrash:        return crash(sys, producer());
    case Route:                return route(sys, sys.publishers[subject]);
    case Answer:               return answer(sys, sys.publishers[subject]);
    case DropPublisher:        return disconnect(sys, sys.publishers[subject], Detail::NetworkDrop);
    case Connect:              return subscribe(sys, sys.queue_of(instance()), instance());
    case Deliver:              return deliver(sys, sys.queue_of(instance()), instance());
    case Handle:               return handle(sys, instance(), false);
    case HandleStale:          return handle(sys, instance(), true);
    case PublishFails:         return fail_to_publish(sys, instance());
    case Settle:               return take_settlement(sys, instance());
    case ConsumerTimeout:      return close_channel(sys, instance(), Detail::ConsumerTimeout);
    case DropConsumer:         return close_channel(sys, instance(), Detail::NetworkDrop);
    case ConsumerCrash:        return crash(sys, instance());
    case HandlerError:         return fail_processing(sys, instance(), false);
    case Poison:               return fail_processing(sys, instance(), true);
    case DeliverToDead:        return deliver_to_some_dead(sys, queue());
    case NoticeDead:           return notice_some_dead(sys, queue());
    case ExpireMessage:
    case BacklogExpireMessage: return expire_head(sys, queue());
    case ExpireQueue:
    case BacklogExpireQueue:   return delete_queue(sys, queue(), Cause::QueueExpired);
    case ForwardDeadLetter:    return forward_dead_letter(sys, queue());
    case SyncMirrors:          return sync_mirrors(sys, queue());
    case BacklogFill:          return fill(sys, queue());
    case DropHead:             return drop_head(sys, queue());
    case BrokerNack:           queue().state->will_nack = 1; return;
    case Restart:              return restart(sys, subject);
    case BrokerCrash:          return go_down(sys, subject, Fault::BrokerCrash);
    case PowerLoss:            return go_down(sys, subject, Fault::PowerLoss);
    case NodeLoss:             return go_down(sys, subject, Fault::NodeLoss);
  }
  // clang-format on
}

}  // namespace ackcheck::ACKCHECK_RULES
