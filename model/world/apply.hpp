// What each action does, by the kind of actor that it is about.
#pragma once

#include "../broker/settlement.hpp"
#include "enabled.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline void take_frames(System& sys, Channel& channel) {
  channel.transacted ? take_commit(sys, channel) : take_publish(sys, channel);
  close_if_idle(channel);
}

inline void send_an_answer(System& sys, Channel& channel) {
  const auto is_due = [&](Index at) { return can_answer(sys, channel.publishes[at]); };
  if (channel.transacted) {
    answer_commit(sys, channel);
  } else {
    answer(sys, channel,
           sys.choose_where(Question::WhichPublish, 0, channel.first_in_flight(), is_due));
  }
  close_if_idle(channel);
}

inline void strike_timeout(System& sys, Producer& producer) {
  time_out(sys, producer);
  close_if_idle(channel_of(sys, producer));
}

inline void handle(System& sys, Instance& instance, bool stale) {
  const Index count = running(instance, stale ? instance.stale : instance.deliveries);
  const auto can = [&](Index at) { return can_step(sys, {instance, stale, at}); };
  take_step(sys, {instance, stale,
                  count == 1 ? 0 : sys.choose_where(Question::WhichHandler, 0, count, can)});
}

inline void deliver_to_some_dead(System& sys, Queue& queue) {
  const auto takes_more = [&](Index at) { return has_room(sys, queue, queue.dead[at]); };
  deliver_to_dead(sys, queue,
                  sys.choose_where(Question::WhichDead, 0, queue.dead.size(), takes_more));
}

inline void notice_some_dead(System& sys, Queue& queue) {
  const Index which = sys.choose(Question::WhichDead, 0, queue.dead.size());
  notice_dead_connection(sys, queue, shortcut::single_out(sys, queue, which));
}

inline void expire_head(System& sys, Queue& queue) {
  queue.state->lagging =
      plan_of(queue).has_consumer && sys.either(Question::BacklogLasts, queue.index);
  give_up_head(sys, queue, Removal::Expired);
}

inline void strike_node(System& sys, Index node, Outage outage) {
  if (outage == Outage::Kill && sys.either(Question::Graceful, 0)) outage = Outage::Stop;
  ACKCHECK_RECORD(sys, FaultStruck, .actor = at_node(node), .graceful = outage == Outage::Stop);
  if (outage == Outage::DiskLoss) sys.history->node_lost = 1;
  go_down(sys, node, outage);
}

inline Party whom(const System& sys, Action action) {
  switch (row_of(action.kind).subject) {
    case Subject::Instance:
      return at(sys.instances[action.subject]);
    case Subject::Queue:
      return at(sys.queues[action.subject]);
    default:
      return at(sys.channels[action.subject]);
  }
}

// These faults are recorded where they strike, since there is more to say of them.
inline bool records_own_fault(ActionKind kind) {
  return row_of(kind).subject == Subject::Node || kind == ActionKind::HandlerError ||
         kind == ActionKind::Poison || kind == ActionKind::ConfirmTimeout;
}

inline void apply(System& sys, Action action) {
  const Index subject = action.subject;
  const auto producer = [&]() -> Producer& { return sys.producers[subject]; };
  const auto instance = [&]() -> Instance& { return sys.instances[subject]; };
  const auto consuming = [&]() -> Channel& { return sys.channels[instance().channel]; };
  const auto queue = [&]() -> Queue& { return sys.queues[subject]; };
  if (is_recorded(sys) && action.is_fault() && !records_own_fault(action.kind)) {
    ACKCHECK_RECORD(sys, FaultStruck, .actor = whom(sys, action));
  }
  // clang-format off
  switch (action.kind) {
    using enum ActionKind;
    // Clients
    case Send:                 return send_message(sys, producer(), false);
    case SendUnroutable:       return send_message(sys, producer(), true);
    case SendFails:            return fail_to_send(sys, producer());
    case Commit:               return send_commit(sys, producer());
    case Reconcile:            return reconcile(sys, producer());
    case ConfirmTimeout:       return strike_timeout(sys, producer());
    case ProducerCrash:        return crash(sys, producer());
    case Connect:              return connect(sys, instance());
    case Handle:               return handle(sys, instance(), false);
    case HandleStale:          return handle(sys, instance(), true);
    case PublishFails:         return fail_to_publish(sys, instance());
    case ConsumerCrash:        return crash(sys, instance());
    case HandlerError:         return fail_processing(sys, instance(), false);
    case Poison:               return fail_processing(sys, instance(), true);
    // Channels
    case Route:                return take_frames(sys, sys.channels[subject]);
    case Answer:               return send_an_answer(sys, sys.channels[subject]);
    case DropPublisher:        return close_channel(sys, sys.channels[subject], CloseReason::NetworkDrop);
    case Deliver:              return deliver(sys, queue_of(sys, instance()), sys.subscriptions[subject]);
    case Settle:               return take_settlement(sys, consuming());
    case ConsumerTimeout:      return close_channel(sys, consuming(), CloseReason::ConsumerTimeout);
    case DropConsumer:         return close_channel(sys, consuming(), CloseReason::NetworkDrop);
    // Queues
    case DeliverToDead:        return deliver_to_some_dead(sys, queue());
    case NoticeDead:           return notice_some_dead(sys, queue());
    case ExpireMessage:
    case BacklogExpireMessage: return expire_head(sys, queue());
    case ExpireQueue:
    case BacklogExpireQueue:   return delete_queue(sys, queue(), Removal::QueueExpired);
    case ForwardDeadLetter:    return forward_dead_letter(sys, queue());
    case SyncMirrors:          return sync_mirrors(sys, queue());
    case BacklogFill:          return fill(sys, queue());
    case DropHead:             return drop_head(sys, queue());
    case BrokerNack:           queue().state->will_nack = 1; return;
    // Nodes
    case Restart:              return restart(sys, subject);
    case BrokerCrash:          return strike_node(sys, subject, Outage::Kill);
    case PowerLoss:            return strike_node(sys, subject, Outage::PowerLoss);
    case NodeLoss:             return strike_node(sys, subject, Outage::DiskLoss);
  }
  // clang-format on
}

}  // namespace ackcheck::ACKCHECK_HOST
