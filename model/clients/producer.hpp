// A producing application: it sends, waits for confirms, and resends or reports what fails.
#pragma once

#include "publisher.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Channel& channel_of(Clients& sys, const Producer& producer) {
  return sys.channels[producer.index];
}

inline const Route& route_of(const Clients& sys, Index message) {
  return sys.route(sys.messages[message].route);
}

inline bool sends_in_batches(const Producer& producer) {
  return producer.plan->confirm == Confirm::Batch || producer.plan->confirm == Confirm::Transaction;
}

// A batch takes no more once its first answer has come.
inline bool may_send(Clients& sys, const Producer& producer) {
  return producer.unsettled.size() < producer.plan->window && producer.state->answered == 0 &&
         !channel_of(sys, producer).state->committing && sys.any_node_up();
}

inline bool has_new_message(const Clients& sys, const Producer& producer) {
  return producer.failed.empty() && producer.state->sent < sys.plan.messages;
}

// The producer has done with the message, but for the records that it reconciles.
inline void clear_record(Clients& sys, const Producer& producer, Index message) {
  Message& record = sys.messages[message];
  record.retries = 0;
  if (!producer.plan->reconcile) record.route = 0;
}

inline void count_as_sent(Clients& sys, const Producer& producer, Index message,
                          std::optional<Outcome> ignored = std::nullopt) {
  notify(sys, event::CountedAsSent{message, route_of(sys, message), ignored});
  clear_record(sys, producer, message);
}

inline void report(Clients& sys, Index message, const Route& route) {
  notify(sys, event::Reported{message, route});
  sys.messages[message] = {.poisoned = sys.messages[message].poisoned};
}

inline void send_again(Clients& sys, Producer& producer, Index message) {
  notify(sys, event::WillResend{message, route_of(sys, message)});
  Index position = producer.failed.size();
  while (position > 0 && producer.failed[position - 1] > message) --position;
  producer.failed.insert(position, small(message));
}

// Counts one more try. Returns false if none is left.
inline bool use_retry(Clients& sys, const Producer& producer, Small& used) {
  if (producer.plan->retries == kUnlimited) return true;
  if (used == producer.plan->retries) {
    notify(sys, event::ThresholdReached{Threshold::Retries, producer.index});
    return false;
  }
  count_up(used, producer.index);
  return true;
}

inline void fail(Clients& sys, Producer& producer, Index message) {
  if (producer.plan->stands_in) {
    notify(sys, event::LeftToEarlierStage{message, route_of(sys, message)});
  } else if (use_retry(sys, producer, sys.messages[message].retries)) {
    send_again(sys, producer, message);
  } else {
    report(sys, message, route_of(sys, message));
  }
}

inline Index begin_message(Clients& sys, Producer& producer, bool wrong_key) {
  const ProducerPlan& plan = *producer.plan;
  const Index message = producer.state->sent++ * sys.producer_count + producer.index;
  make_room_for_messages(sys, std::size_t{producer.state->sent} * sys.producer_count);
  const Index key =
      plan.keys.size() == 1 ? plan.keys[0] : sys.chooser->choose_from(Question::Key, 0, plan.keys);
  sys.messages[message].route = small((wrong_key ? plan.wrong_key_routes : plan.routes)[key]);
  notify(sys, event::MessageBegun{message, route_of(sys, message), wrong_key});
  return message;
}

inline void send_message(Clients& sys, Producer& producer, bool wrong_key) {
  const bool again = !producer.failed.empty();
  const Index message = again ? Index{producer.failed[0]} : begin_message(sys, producer, wrong_key);
  if (again) producer.failed.erase(0);
  connect_and_publish(sys, channel_of(sys, producer), message, sys.messages[message].route, again);
  if (producer.plan->confirm == Confirm::None) return count_as_sent(sys, producer, message);
  producer.unsettled.push_back({small(message)});
}

// While no node is up, each try fails at once. One who tries for ever might as well wait.
inline bool can_fail_to_send(const Clients& sys, const Producer& producer) {
  return !sys.any_node_up() && !producer.failed.empty() && producer.plan->retries != kUnlimited &&
         !producer.plan->ignores.contains(Outcome::Disconnect);
}

inline void fail_to_send(Clients& sys, Producer& producer) {
  const Index message = producer.failed[0];
  producer.failed.erase(0);
  ACKCHECK_RECORD(sys, NotConnected, .actor = at(producer),
                  .other = at_exchange(route_of(sys, message).exchange), .message = message);
  fail(sys, producer, message);
}

inline Party at_exchange_of(const Clients& sys, const Producer& producer) {
  return at_exchange(sys.route(producer.plan->routes[0]).exchange);
}

inline void send_commit(Clients& sys, Producer& producer) {
  commit(channel_of(sys, producer));
  ACKCHECK_RECORD(sys, CommitSent, .actor = at(producer), .other = at_exchange_of(sys, producer));
}

inline bool has_had_nack(const Producer& producer) {
  return std::ranges::count(producer.unsettled, Unsettled::Answer::Nack, &Unsettled::answer) > 0;
}

void settle_all(Producer& producer, auto settle_one) {
  for (const Unsettled& each : producer.unsettled) settle_one(each.message);
  producer.unsettled.clear();
  producer.state->answered = 0;
}

// A batch succeeds or fails as a whole.
inline void finish_batch(Clients& sys, Producer& producer) {
  const bool failed = has_had_nack(producer);
  settle_all(producer, [&](Index message) {
    failed ? fail(sys, producer, message) : count_as_sent(sys, producer, message);
  });
}

// A return is reported at once, and fails only its own message.
inline void take_return(Clients& sys, const Producer& producer, const PendingPublish& publish) {
  const Route& route = sys.route(publish.route);
  if (!producer.plan->ignores.contains(Outcome::Return)) return report(sys, publish.message, route);
  notify(sys, event::ReturnIgnored{publish.message, route});
  if (publish.awaited) count_as_sent(sys, producer, publish.message, Outcome::Return);
}

inline void take_reply(Clients& sys, Producer& producer, const reply::Answer& answer) {
  const Small message = answer.publish.message;
  const std::optional<Outcome> outcome = outcome_of(answer);
  const bool ignored = outcome && producer.plan->ignores.contains(*outcome);
  Unsettled* own = std::ranges::find(producer.unsettled, message, &Unsettled::message);
  if (sends_in_batches(producer) && outcome != Outcome::Return && !ignored) {
    own->answer = outcome ? Unsettled::Answer::Nack : Unsettled::Answer::Confirm;
    ++producer.state->answered;
  } else {
    if (answer.publish.awaited) producer.unsettled.erase(own - producer.unsettled.begin());
    if (outcome == Outcome::Return) {
      take_return(sys, producer, answer.publish);
    } else if (outcome && !ignored) {
      fail(sys, producer, message);
    } else {
      count_as_sent(sys, producer, message, outcome);
    }
  }
  if (producer.plan->confirm == Confirm::Batch &&
      producer.state->answered == producer.unsettled.size()) {
    finish_batch(sys, producer);
  }
}

inline void take_reply(Clients& sys, Producer& producer, const reply::CommitOk& /*ok*/) {
  ACKCHECK_RECORD(sys, Committed, .actor = at_exchange_of(sys, producer), .other = at(producer));
  finish_batch(sys, producer);
}

inline void die_with(Clients& sys, const Producer& producer, Index message) {
  notify(sys, event::DiedWithProducer{message, route_of(sys, message)});
  clear_record(sys, producer, message);
}

inline void take_reply(Clients& sys, Producer& producer, const reply::Close& close) {
  // A batch that has had a nack is known to have failed.
  const bool ignored =
      producer.plan->ignores.contains(Outcome::Disconnect) && !has_had_nack(producer);
  settle_all(producer, [&](Index message) {
    if (close.why != CloseReason::ClientCrash) {
      ignored ? count_as_sent(sys, producer, message, Outcome::Disconnect)
              : fail(sys, producer, message);
    } else {
      producer.plan->outbox ? send_again(sys, producer, message) : die_with(sys, producer, message);
    }
  });
}

inline void crash(Clients& sys, Producer& producer) {
  close_channel(sys, channel_of(sys, producer), CloseReason::ClientCrash);
  if (producer.plan->outbox) return;
  for (const Small message : producer.failed) die_with(sys, producer, message);
  producer.failed.clear();
}

// A listener that keeps no record of what is outstanding has no timeout either.
inline bool can_time_out(Clients& sys, const Producer& producer) {
  return !producer.unsettled.empty() && !producer.plan->ignores.contains(Outcome::Disconnect) &&
         (producer.plan->confirm != Confirm::Transaction ||
          channel_of(sys, producer).state->committing);
}

inline void give_up_waiting(Clients& sys, Producer& producer, Index position) {
  const Small message = producer.unsettled[position].message;
  producer.unsettled.erase(position);
  Channel& channel = channel_of(sys, producer);
  const auto* publish = std::ranges::find_if(channel.publishes, [&](const PendingPublish& each) {
    return each.message == message && each.awaited;
  });
  if (publish != channel.publishes.end())
    stop_waiting(sys, channel, publish - channel.publishes.begin());
  fail(sys, producer, message);
}

inline void time_out(Clients& sys, Producer& producer) {
  const bool whole_batch = sends_in_batches(producer);
  const Index chosen =
      whole_batch ? 0 : sys.choose(Question::WhichPublish, 0, producer.unsettled.size());
  ACKCHECK_RECORD(sys, FaultStruck, .actor = at(producer),
                  .message = whole_batch ? kNone : Index{producer.unsettled[chosen].message});
  if (!whole_batch) return give_up_waiting(sys, producer, chosen);
  // After a commit that does not return, the state of the channel is anyone's guess.
  Channel& channel = channel_of(sys, producer);
  if (channel.state->committing) return close_channel(sys, channel, CloseReason::ClosedByClient);
  while (!producer.unsettled.empty()) give_up_waiting(sys, producer, producer.unsettled.size() - 1);
  producer.state->answered = 0;
}

// Calls visit(message) for each message that the producer has begun to send, until it returns true.
bool any_sent(const Clients& sys, const Producer& producer, auto visit) {
  return any_below(producer.state->sent, [&](Index number) {
    return visit(number * sys.producer_count + producer.index);
  });
}

inline bool has_missing(Clients& sys, const Producer& producer) {
  return producer.plan->reconcile &&
         any_sent(sys, producer, [&](Index message) { return is_missing(sys, message); });
}

inline void reconcile(Clients& sys, Producer& producer) {
  any_sent(sys, producer, [&](Index message) {
    if (!is_missing(sys, message)) return false;
    ACKCHECK_RECORD(sys, FoundMissing, .actor = at(producer), .message = message);
    if (use_retry(sys, producer, sys.messages[message].reconciled)) {
      notify(sys, event::TakenFromRecords{message, route_of(sys, message)});
      send_again(sys, producer, message);
    } else {
      report(sys, message, route_of(sys, message));
    }
    return false;
  });
}

}  // namespace ackcheck::ACKCHECK_HOST
