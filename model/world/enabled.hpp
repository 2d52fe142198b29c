// Which actions a state allows.
#pragma once

#include "../broker/backlog.hpp"
#include "../broker/cluster.hpp"
#include "../guarantees/goals.hpp"
#include "host.hpp"

namespace ackcheck::ACKCHECK_HOST {

namespace shortcut {
// Whether a fault at an earlier node stands for one at this.
inline bool is_like_an_earlier_node(const System& sys, Index node);
}  // namespace shortcut

class ActionList {
 public:
  // No actor allows more actions at once than there are kinds.
  explicit ActionList(const Plan& plan)
      : room_(kActions.size() * (plan.places.size() + plan.instances.size() + plan.nodes)) {}
  // A list is scratch space, and most copies of a world never use theirs.
  ActionList(const ActionList& other) : room_(other.room_) {}
  ActionList& operator=(const ActionList&) = delete;

  // Writes in any case, since a branch here would be hard to predict.
  void add_if(bool allowed, ActionKind kind, Index subject) {
    actions_[size_] = {kind, subject};
    size_ += allowed ? 1 : 0;
  }
  void clear() {
    if (actions_.empty()) [[unlikely]]
      actions_.resize(room_);
    size_ = 0;
  }
  [[nodiscard]] std::span<const Action> view() const { return {actions_.data(), size_}; }

 private:
  std::size_t room_;
  std::vector<Action> actions_;
  std::size_t size_ = 0;
};

inline void list_publishing(System& sys, ActionList& list) {
  for (const Producer& producer : sys.producers) {
    const bool has_message = !producer.failed.empty() || producer.state->sent < sys.plan.messages;
    list.add_if(has_message && may_send(sys, producer), ActionKind::Send, producer.index);
  }
  for (const Channel& publisher : sys.publishers()) {
    if (publisher.publishes.empty()) continue;
    const Index taken = publisher.first_in_flight();
    const auto is_due = [&](Index at) { return can_answer(sys, publisher.publishes[at]); };
    if (!publisher.transacted) {
      list.add_if(publisher.state->in_flight > 0, ActionKind::Route, publisher.index);
      list.add_if(any_below(taken, is_due), ActionKind::Answer, publisher.index);
    } else if (taken == 0) {
      const bool committing = publisher.state->committing;
      list.add_if(true, committing ? ActionKind::Route : ActionKind::Commit, publisher.index);
    } else {
      list.add_if(can_answer_commit(sys, publisher), ActionKind::Answer, publisher.index);
    }
  }
}

inline bool any_can_step(const System& sys, Instance& instance, bool stale) {
  return any_below(running(instance, stale ? instance.stale : instance.deliveries),
                   [&](Index at) { return can_step(sys, {instance, stale, at}); });
}

// A handler that republishes and acks in a loop can get ever further ahead of its acks.
inline bool has_acks_to_catch_up_on(System& sys, Index lagging) {
  return lagging > sys.message_count && shortcut::is_too_many(sys, lagging + 1 - sys.message_count);
}

inline void list_consuming(System& sys, ActionList& list) {
  for (Instance& instance : sys.instances) {
    const Queue& queue = queue_of(sys, instance);
    const Index index = instance.index;
    const Subscription& subscription = sys.subscriptions[index];
    if (!instance.stale.empty())
      list.add_if(any_can_step(sys, instance, true), ActionKind::HandleStale, index);
    if (!subscription.state->subscribed) {
      list.add_if(can_consume(sys, queue), ActionKind::Connect, index);
      continue;
    }
    list.add_if(any_can_step(sys, instance, false), ActionKind::Handle, index);
    if (!is_available(sys, queue)) continue;
    const Index settlements = sys.channels[instance.channel].settlements.size();
    list.add_if(queue.state->ready > 0 && has_room(queue, subscription) &&
                    !has_acks_to_catch_up_on(sys, settlements),
                ActionKind::Deliver, index);
    list.add_if(settlements > 0, ActionKind::Settle, index);
    // From 4.3 on, only quorum queues have the consumer timeout (K13, K14).
    list.add_if(subscription.state->overdue > 0 && queue.settings->has_consumer_timeout,
                ActionKind::ConsumerTimeout, index);
  }
}

// Without a consumer, messages expire with no backlog at all.
inline bool is_expiring(const Queue& queue) {
  return queue.settings->has_ttl && (!plan_of(queue).has_consumer || queue.state->lagging);
}

inline void list_broker(System& sys, ActionList& list) {
  for (const Queue& queue : sys.queues) {
    if (!is_available(sys, queue)) continue;
    const QueuePlan& plan = plan_of(queue);
    const bool has_ready = queue.state->ready > 0;
    if (!queue.dead.empty()) {
      const auto takes_more = [&](Index at) { return has_room(sys, queue, queue.dead[at]); };
      list.add_if(has_ready && any_below(queue.dead.size(), takes_more), ActionKind::DeliverToDead,
                  queue.index);
      list.add_if(true, ActionKind::NoticeDead, queue.index);
    }
    if (is_expiring(queue)) list.add_if(has_ready, ActionKind::ExpireMessage, queue.index);
    if (!plan.has_consumer)
      list.add_if(plan.reached && can_expire(sys, queue), ActionKind::ExpireQueue, queue.index);
    if (queue.state->full && plan.overflow == Overflow::DropHead) {
      list.add_if(has_ready, ActionKind::DropHead, queue.index);
    }
    if (can_forward(sys, queue)) list.add_if(true, ActionKind::ForwardDeadLetter, queue.index);
    if (can_sync(queue)) list.add_if(true, ActionKind::SyncMirrors, queue.index);
  }
  for (Index down = sys.cluster->down; down != 0; down &= down - 1) {
    list.add_if(true, ActionKind::Restart, std::countr_zero(down));
  }
}

inline void list_failing_in_outage(System& sys, ActionList& list) {
  for (const Producer& producer : sys.producers) {
    list.add_if(can_fail_to_send(sys, producer), ActionKind::SendFails, producer.index);
  }
  for (Instance& instance : sys.instances) {
    const auto can_fail = [&](Index at) { return can_fail_to_publish(sys, {instance, true, at}); };
    list.add_if(any_below(running(instance, instance.stale), can_fail), ActionKind::PublishFails,
                instance.index);
  }
}

inline void list_work(System& sys, ActionList& list) {
  list.clear();
  list_publishing(sys, list);
  list_consuming(sys, list);
  list_broker(sys, list);
  if (!sys.any_node_up()) list_failing_in_outage(sys, list);
}

// Nothing more happens, nothing is unacked, and nothing waits in a queue that has a consumer.
inline bool is_at_rest(const System& sys, const ActionList& work) {
  return work.view().empty() && std::ranges::none_of(sys.queues, has_backlog);
}

inline void list_ordinary(System& sys, ActionList& list) {
  list_work(sys, list);
  if (!sys.plan.reconciles || !is_at_rest(sys, list)) return;
  for (const Producer& producer : sys.producers) {
    list.add_if(has_missing(sys, producer), ActionKind::Reconcile, producer.index);
  }
}

inline bool is_offered_a_publish(const System& sys, const Queue& queue) {
  return std::ranges::any_of(sys.publishers(), [&](const Channel& publisher) {
    if (publisher.state->in_flight == 0) return false;
    const Index first = publisher.first_in_flight();
    const Index count = publisher.transacted ? publisher.state->in_flight : 1;
    return any_below(count, [&](Index at) {
      const Route& route = sys.route(publisher.publishes[first + at].route);
      return std::ranges::count(route.targets, queue.index, &Route::Target::queue) > 0;
    });
  });
}

// A fault that could have no effect is left out.
inline void list_faults(System& sys, ActionList& list) {
  list.clear();
  const auto add_if = [&](ActionKind kind, Index subject, auto can_strike) {
    if (sys.plan.faults.contains(*row_of(kind).fault)) list.add_if(can_strike(), kind, subject);
  };
  for (Index node = 0; node < sys.plan.nodes; ++node) {
    if ((sys.cluster->down & node_bit(node)) != 0 || shortcut::is_like_an_earlier_node(sys, node))
      continue;
    add_if(ActionKind::BrokerCrash, node, [] { return true; });
    add_if(ActionKind::PowerLoss, node, [] { return true; });
    add_if(ActionKind::NodeLoss, node, [&] { return !sys.history->node_lost; });
  }
  for (const Channel& publisher : sys.publishers()) {
    add_if(ActionKind::DropPublisher, publisher.index,
           [&] { return !publisher.publishes.empty(); });
  }
  for (const Producer& producer : sys.producers) {
    add_if(ActionKind::SendUnroutable, producer.index,
           [&] { return has_new_message(sys, producer) && may_send(sys, producer); });
    add_if(ActionKind::ConfirmTimeout, producer.index, [&] { return can_time_out(sys, producer); });
    add_if(ActionKind::ProducerCrash, producer.index, [&] {
      return !producer.failed.empty() || !channel_of(sys, producer).publishes.empty();
    });
  }
  for (Instance& instance : sys.instances) {
    const auto is_processing = [&] {
      return any_below(count_running(instance), [&](Index at) {
        return is_about_to_process(sys, handler_at(instance, at));
      });
    };
    add_if(ActionKind::DropConsumer, instance.index, [&] { return sys.is_subscribed(instance); });
    add_if(ActionKind::ConsumerCrash, instance.index,
           [&] { return has_anything_to_lose(sys, instance); });
    add_if(ActionKind::HandlerError, instance.index, is_processing);
    add_if(ActionKind::Poison, instance.index, is_processing);
  }
  for (const Queue& queue : sys.queues) {
    add_if(ActionKind::BrokerNack, queue.index, [&] {
      return !queue.state->will_nack && queue.exists() && is_offered_a_publish(sys, queue);
    });
    if (!is_available(sys, queue) || !plan_of(queue).reached) continue;
    add_if(ActionKind::BacklogFill, queue.index, [&] { return can_fill(queue); });
    if (!plan_of(queue).has_consumer) continue;
    add_if(ActionKind::BacklogExpireMessage, queue.index,
           [&] { return plan_of(queue).has_ttl && !is_expiring(queue) && queue.state->ready > 0; });
    add_if(ActionKind::BacklogExpireQueue, queue.index, [&] { return can_expire(sys, queue); });
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
