// A producing application: it sends, waits for confirms, and resends or reports what fails.
#pragma once

#include "publishing.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline Publisher& channel_of(System& sys, const Producer& producer) {
  return sys.publishers[producer.index];
}

inline bool sends_in_batches(const Producer& producer) {
  return producer.plan->confirm == Confirm::Batch || producer.plan->confirm == Confirm::Transaction;
}

// A batch takes no more once its first answer has come.
inline bool may_send(const System& sys, const Producer& producer) {
  const ProducerState& state = *producer.state;
  return state.outstanding < producer.plan->window && state.answered == 0 && !state.committing &&
         sys.any_node_up();
}

inline bool has_new_message(const System& sys, const Producer& producer) {
  return producer.failed.empty() && producer.state->sent < sys.plan.messages;
}

inline const ExpectedDeliveries& owed_for(const System& sys, Index message) {
  return sys.route(sys.messages[message].route).expected;
}

// The producer has done with the message, but for the records that it reconciles.
inline void clear_record(System& sys, const Producer& producer, Index message) {
  Message& record = sys.messages[message];
  record.retries = 0;
  if (!producer.plan->reconcile) record.route = 0;
}

inline void count_as_sent(System& sys, const Producer& producer, Index message,
                          std::optional<Outcome> ignored = std::nullopt) {
  const Cause cause = ignored ? ignoring(*ignored) : Cause::None;
  ACKCHECK_TELL(sys, Forgotten, .actor = at(producer), .message = message, .cause = cause);
  if (ignored) {
    destroy(sys, message, owed_for(sys, message), cause, producer.index);
  } else {
    release(sys, message, owed_for(sys, message), Cause::Unroutable, producer.index);
  }
  clear_record(sys, producer, message);
}

inline void report(System& sys, const Producer& producer, Index message,
                   const ExpectedDeliveries& owed) {
  ACKCHECK_TELL(sys, Reported, .actor = at(producer), .message = message);
  note_ending(sys, Ending::Reported);
  close_expectations(sys, message, owed.all);
  Message& record = sys.messages[message];
  const auto is_due = [&](Index expectation) {
    return expectation_of(sys, message, expectation).due != 0;
  };
  record = {.poisoned = record.poisoned, .reported = any_below(sys.expectation_columns, is_due)};
}

inline void send_again(System& sys, Producer& producer, Index message) {
  ACKCHECK_TELL(sys, WillResend, .actor = at(producer), .message = message);
  Index position = producer.failed.size();
  while (position > 0 && producer.failed[position - 1] > message) --position;
  producer.failed.insert(position, small(message));
  blame(sys, message, owed_for(sys, message), Cause::None, 0);
}

// Counts one more try. Returns false if none is left.
inline bool use_retry(System& sys, const Producer& producer, Small& used) {
  if (producer.plan->retries == kUnlimited) return true;
  if (used == producer.plan->retries) {
    note_reached(sys, Threshold::Retries, producer.index);
    return false;
  }
  count_up(used, producer.index);
  return true;
}

inline void fail(System& sys, Producer& producer, Index message) {
  if (producer.plan->stands_in) {
    waive(sys, message, owed_for(sys, message));
  } else if (use_retry(sys, producer, sys.messages[message].retries)) {
    send_again(sys, producer, message);
  } else {
    report(sys, producer, message, owed_for(sys, message));
  }
}

inline Index begin_message(System& sys, Producer& producer, bool wrong_key) {
  const ProducerPlan& plan = *producer.plan;
  const Index message = producer.state->sent++ * sys.producer_count + producer.index;
  const std::size_t rows = std::size_t{producer.state->sent} * sys.producer_count;
  for_each_message_table(sys, [&](auto& table, Index columns) { table.extend_to(rows * columns); });
  const Index key =
      plan.keys.size() == 1 ? plan.keys[0] : sys.chooser->choose_from(Question::Key, 0, plan.keys);
  sys.messages[message].route = small((wrong_key ? plan.wrong_key_routes : plan.routes)[key]);
  open_expectations(sys, message, owed_for(sys, message));
  keep(sys, message, owed_for(sys, message));
  if (wrong_key) exempt(sys, message);
  return message;
}

inline void send(System& sys, Producer& producer, bool wrong_key) {
  const bool again = !producer.failed.empty();
  const Index message = again ? Index{producer.failed[0]} : begin_message(sys, producer, wrong_key);
  if (again) producer.failed.erase(0);
  publish(sys, channel_of(sys, producer), message, sys.messages[message].route, again);
  if (producer.plan->confirm == Confirm::None) return count_as_sent(sys, producer, message);
  ++producer.state->outstanding;
}

// While no node is up, each try fails at once. One who tries for ever might as well wait.
inline bool can_fail_to_send(const System& sys, const Producer& producer) {
  return !sys.any_node_up() && !producer.failed.empty() && producer.plan->retries != kUnlimited &&
         !producer.plan->ignores.contains(Outcome::Disconnect);
}

inline void fail_to_send(System& sys, Producer& producer) {
  const Index message = producer.failed[0];
  producer.failed.erase(0);
  ACKCHECK_TELL(sys, NotConnected, .actor = at(producer),
                .other = at_exchange(sys.route(sys.messages[message].route).exchange),
                .message = message);
  fail(sys, producer, message);
}

inline void commit(System& sys, Producer& producer) {
  producer.state->committing = 1;
  ACKCHECK_TELL(sys, CommitSent, .actor = at(producer),
                .other = at_exchange(sys.route(producer.plan->routes[0]).exchange));
}

inline bool has_publication(const Publisher& channel, PublishStatus status) {
  return std::ranges::any_of(channel.publications,
                             [status](const Publication& sent) { return sent.status == status; });
}

inline void end_batch(Producer& producer) { *producer.state = {.sent = producer.state->sent}; }

inline void disconnect(System& sys, Producer& producer, Detail why) {
  Publisher& channel = channel_of(sys, producer);
  // A batch that has had a nack is known to have failed.
  const bool ignored = producer.plan->ignores.contains(Outcome::Disconnect) &&
                       !has_publication(channel, PublishStatus::Failed);
  close_publisher(sys, channel, why, [&](const Publication& publication) {
    if (!ignored) return fail(sys, producer, publication.message);
    count_as_sent(sys, producer, publication.message, Outcome::Disconnect);
  });
  end_batch(producer);
}

// A transaction reaches the queues all at once, when the broker takes its commit (T1).
inline bool take_frames(System& sys, Producer& producer) {
  Publisher& channel = channel_of(sys, producer);
  if (producer.plan->confirm != Confirm::Transaction) return take_frame(sys, channel, false);
  while (channel.state->in_flight > 0) {
    if (!take_frame(sys, channel, true)) return false;  // T5
    if (channel.state->in_flight > 0) let_dead_letters_arrive(sys);
  }
  return true;
}

// A return is reported at once, and fails only its own message.
inline void take_return(System& sys, Producer& producer, const Publication& publication) {
  const ExpectedDeliveries& owed = sys.route(publication.route).expected;
  if (!producer.plan->ignores.contains(Outcome::Return)) {
    return report(sys, producer, publication.message, owed);
  }
  destroy(sys, publication.message, owed, Cause::ReturnIgnored, producer.index);
  if (publication.awaited) count_as_sent(sys, producer, publication.message, Outcome::Return);
}

// Once every message of a batch is answered, it has succeeded or failed as a whole.
inline void finish_batch(System& sys, Producer& producer) {
  if (producer.state->answered < producer.state->outstanding) return;
  Publisher& channel = channel_of(sys, producer);
  const bool failed = has_publication(channel, PublishStatus::Failed);
  while (channel.first_in_flight() > 0) {
    const Publication publication = channel.publications[0];
    erase_publication(channel, 0);
    if (failed) {
      fail(sys, producer, publication.message);
    } else {
      count_as_sent(sys, producer, publication.message);
    }
  }
  end_batch(producer);
}

inline void take_answer(System& sys, Producer& producer, Index position) {
  Publisher& channel = channel_of(sys, producer);
  const Publication publication = channel.publications[position];
  const bool in_commit = producer.plan->confirm == Confirm::Transaction;
  const std::optional<Outcome> outcome = send_answer(sys, channel, publication, in_commit);
  const bool ignored = outcome && producer.plan->ignores.contains(*outcome);
  if (sends_in_batches(producer) && outcome != Outcome::Return && !ignored) {
    channel.publications[position].status =
        outcome ? PublishStatus::Failed : PublishStatus::Confirmed;
    ++producer.state->answered;
    return;
  }
  erase_publication(channel, position);
  producer.state->outstanding -= publication.awaited;
  if (outcome == Outcome::Return) return take_return(sys, producer, publication);
  if (outcome && !ignored) return fail(sys, producer, publication.message);
  count_as_sent(sys, producer, publication.message, outcome);
}

inline void take_commit_answer(System& sys, Producer& producer) {
  Publisher& channel = channel_of(sys, producer);
  const auto answer_all = [&](PublishStatus status) {
    // An answer either removes its publication or moves it to a later stage.
    for (Index at = 0; at < channel.publications.size();) {
      if (channel.publications[at].status == status) {
        take_answer(sys, producer, at);
      } else {
        ++at;
      }
    }
  };
  answer_all(PublishStatus::Returned);  // T2
  if (has_publication(channel, PublishStatus::Refused)) {
    return disconnect(sys, producer, Detail::CommitFailed);  // T7
  }
  answer_all(PublishStatus::Accepted);
  ACKCHECK_TELL(sys, Committed, .actor = at_exchange(sys.route(producer.plan->routes[0]).exchange),
                .other = at(producer));
  finish_batch(sys, producer);
}

// A listener that keeps no record of what is outstanding has no timeout either.
inline bool can_time_out(const Producer& producer) {
  return producer.state->outstanding > 0 && !producer.plan->ignores.contains(Outcome::Disconnect) &&
         (producer.plan->confirm != Confirm::Transaction || producer.state->committing);
}

// A frame that is still in flight goes on its way, but any answer comes too late to matter.
inline void stop_waiting(System& sys, Producer& producer, Index position) {
  Publisher& channel = channel_of(sys, producer);
  const Publication publication = channel.publications[position];
  --producer.state->outstanding;
  channel.publications[position].awaited = 0;
  if (publication.status != PublishStatus::InFlight) erase_publication(channel, position);
  if (publication.status == PublishStatus::Returned) {
    release(sys, publication.message, owed_for(sys, publication.message), Cause::Unroutable,
            producer.index);
  }
  fail(sys, producer, publication.message);
}

inline void time_out(System& sys, Producer& producer) {
  const List<Publication>& sent = channel_of(sys, producer).publications;
  const auto is_awaited = [&](Index at) { return sent[at].awaited != 0; };
  const bool whole_batch = sends_in_batches(producer);
  const Index chosen =
      whole_batch ? 0 : sys.choose_where(Question::WhichPublish, 0, sent.size(), is_awaited);
  ACKCHECK_TELL(sys, FaultStruck, .actor = at(producer),
                .message = whole_batch ? kNone : Index{sent[chosen].message});
  if (!whole_batch) return stop_waiting(sys, producer, chosen);
  // After a commit that does not return, the state of the channel is anyone's guess.
  if (producer.state->committing) return disconnect(sys, producer, Detail::ClosedByClient);
  for (Index at = sent.size(); at-- > 0;) {
    if (is_awaited(at)) stop_waiting(sys, producer, at);
  }
  end_batch(producer);
}

inline void crash(System& sys, Producer& producer) {
  const auto die_with = [&](Index message) {
    destroy(sys, message, owed_for(sys, message), Cause::ProducerCrashed, producer.index);
    clear_record(sys, producer, message);
  };
  close_publisher(sys, channel_of(sys, producer), Detail::ClientCrash, [&](const auto& sent) {
    if (producer.plan->outbox) return send_again(sys, producer, sent.message);
    die_with(sent.message);
  });
  if (!producer.plan->outbox) {
    for (const Small message : producer.failed) die_with(message);
    producer.failed.clear();
  }
  end_batch(producer);
}

// Calls visit(message) for each message that the producer has begun to send, until it returns true.
bool any_sent(const System& sys, const Producer& producer, auto visit) {
  return any_below(producer.state->sent, [&](Index number) {
    return visit(number * sys.producer_count + producer.index);
  });
}

inline bool has_missing(System& sys, const Producer& producer) {
  return producer.plan->reconcile &&
         any_sent(sys, producer, [&](Index message) { return is_missing(sys, message); });
}

inline void reconcile(System& sys, Producer& producer) {
  any_sent(sys, producer, [&](Index message) {
    if (!is_missing(sys, message)) return false;
    ACKCHECK_TELL(sys, FoundMissing, .actor = at(producer), .message = message);
    if (use_retry(sys, producer, sys.messages[message].reconciled)) {
      keep(sys, message, owed_for(sys, message));
      send_again(sys, producer, message);
    } else {
      report(sys, producer, message, owed_for(sys, message));
    }
    return false;
  });
}

}  // namespace ackcheck::ACKCHECK_RULES
