#include "timetable.hpp"

#include <algorithm>
#include <cmath>

namespace ackcheck {
namespace {

using Kind = RawEvent::Party::Kind;

// A socket's buffers hold about this many small messages. Then a publish blocks.
constexpr std::size_t kMostInFlight = 1000;
constexpr double kConsumerTimeout = 30 * 60 * 1000;
constexpr double kSecond = 1000;

double first_of(const std::deque<double>& times) { return times.empty() ? 0 : times.front(); }

void drop_first(std::deque<double>& times) {
  if (!times.empty()) times.pop_front();
}

}  // namespace

Timetable::Timetable(const Design& design, const Plan& plan, bool is_flat_out, Random& random)
    : design_(design),
      timing_(design.timing),
      plan_(plan),
      is_flat_out_(is_flat_out),
      random_(random),
      publishers_(plan.publishers.size()),
      queues_(plan.queues.size()),
      instances_(plan.instances.size()) {}

Index Timetable::queue_at(RawEvent::Party party) const {
  return party.index - plan_.producers.size();
}

double Timetable::due(Action action) const {
  const Index who = action.subject;
  switch (action.kind) {
    case ActionKind::Send: {
      const PublisherTimes& times = publishers_[who];
      const bool is_transacted = plan_.producers[who].confirm == Confirm::Transaction;
      return times.arrivals.size() < kMostInFlight || is_transacted ? times.next_send : kNever;
    }
    case ActionKind::SendFails:
      return publishers_[who].next_send;
    case ActionKind::PublishFails:  // A handler has no back-off, so it waits for the broker.
      return kNever;
    case ActionKind::Route:
      return std::max(first_of(publishers_[who].arrivals), publishers_[who].broker_free);
    case ActionKind::Answer:
      return first_of(publishers_[who].answers);
    case ActionKind::Connect:
      return instances_[who].connect;
    case ActionKind::Deliver:
      return first_of(queues_[plan_.consumers[plan_.instances[who].consumer].queue].ready);
    case ActionKind::Handle:
    case ActionKind::HandleStale:
      return instances_[who].free;
    case ActionKind::Settle:
      return first_of(instances_[who].settlements);
    case ActionKind::ConsumerTimeout:
      return std::max(instances_[who].free, instances_[who].connect) + kConsumerTimeout;
    case ActionKind::DeliverToDead:
      return first_of(queues_[who].ready);
    case ActionKind::NoticeDead:
      return queues_[who].dead_noticed;
    case ActionKind::ExpireMessage:
      return first_of(queues_[who].ready) + static_cast<double>(*design_.queues[who].message_ttl);
    case ActionKind::ExpireQueue:
      return static_cast<double>(*design_.queues[who].expires);
    case ActionKind::Restart:
      return restart_;
    default:
      return 0;
  }
}

Index Timetable::unwritten(Index queue, double now) const {
  return std::ranges::count_if(queues_[queue].written, [now](double time) { return time > now; });
}

// Exponential, with jitter: between half and all of the doubled time.
double Timetable::backoff(unsigned failures) {
  constexpr unsigned kSteps = 1000;
  const double full = std::ldexp(timing_.retry_backoff, static_cast<int>(std::min(failures, 60U)));
  return std::min(full, timing_.retry_backoff_max) * (kSteps + random_.below(kSteps)) /
         (2 * kSteps);
}

// One write or sync covers all that has come in before it starts, which is why pipelining pays.
double Timetable::take_in(double now, Index queue, bool persistent) {
  const QueuePlan& plan = plan_.queues[queue];
  QueueTimes& times = queues_[queue];
  const bool is_classic = plan.type == QueueType::Classic;
  times.free =
      std::max(now, times.free) + (is_classic ? timing_.classic_message : timing_.quorum_message);
  double stored = times.free;
  if (persistent || !is_classic) {
    if (stored > times.flush_start) {
      times.flush_start = std::max(stored, times.flush_end);
      times.flush_end = times.flush_start +
                        (plan.type == QueueType::Quorum ? timing_.disk_sync : timing_.disk_write);
    }
    stored = times.flush_end;
  }
  if (plan.replicas > 1 || (!is_classic && plan_.nodes > 1)) stored += timing_.round_trip;
  while (!times.written.empty() && times.written.front() <= now) times.written.pop_front();
  times.written.push_back(stored);
  times.ready.push_back(is_classic ? times.free : stored);
  return stored;
}

void Timetable::note_close(double now, const RawEvent& event) {
  if (event.actor.kind == Kind::Publisher) {
    publishers_[event.actor.index].arrivals.clear();
    publishers_[event.actor.index].answers.clear();
  } else if (event.actor.kind == Kind::Instance) {
    const bool is_silent = event.detail == Detail::NetworkDrop;
    const double noticed = now + (is_silent ? timing_.dead_connection : 0);
    instances_[event.actor.index].settlements.clear();
    instances_[event.actor.index].connect = noticed + backoff(0);
    const Index queue = plan_.consumers[plan_.instances[event.actor.index].consumer].queue;
    if (is_silent) queues_[queue].dead_noticed = noticed;
  }
}

void Timetable::note_event(double now, const RawEvent& event) {
  const Index who = event.actor.index;
  switch (event.kind) {
    case EventKind::Published:
      return publishers_[who].arrivals.push_back(now + (timing_.round_trip / 2));
    case EventKind::CommitSent:
      publishers_[who].arrivals = {now + (timing_.round_trip / 2)};
      return;
    case EventKind::Confirmed:
    case EventKind::Committed:
      publishers_[event.other.index].failures = 0;
      return;
    case EventKind::Delivered:
      return drop_first(queues_[queue_at(event.actor)].ready);
    case EventKind::Requeued:
      return queues_[queue_at(event.actor)].ready.push_front(now);
    case EventKind::Removed:
    case EventKind::DeadLetterHeld:
      // After these three the message had been delivered.
      if (event.cause != Cause::None && event.cause != Cause::AutoAck &&
          event.cause != Cause::Rejected) {
        drop_first(queues_[queue_at(event.actor)].ready);
      }
      return;
    case EventKind::Processed:
    case EventKind::StepFailed:
      instances_[who].free =
          now + (timing_.processing / plan_.consumers[plan_.instances[who].consumer].concurrency);
      return;
    case EventKind::SettlementSent:
      // The model hands a delivery over at once, so its way is counted here too.
      return instances_[who].settlements.push_back(now + timing_.round_trip);
    case EventKind::ChannelClosed:
      return note_close(now, event);
    default:
      return;
  }
}

void Timetable::note_publishing(double now, Action action, double stored) {
  PublisherTimes& times = publishers_[action.subject];
  const bool is_producer = action.subject < plan_.producers.size();
  if (action.kind == ActionKind::Route) {
    drop_first(times.arrivals);
    // Only a producer with confirms is sure to get an answer for each frame.
    if (!is_producer || plan_.producers[action.subject].confirm == Confirm::None)
      times.answers.clear();
    times.answers.push_back(stored + (timing_.round_trip / 2));
  } else if (action.kind == ActionKind::Answer || action.kind == ActionKind::ConfirmTimeout) {
    drop_first(times.answers);
  } else if (!is_flat_out_ &&
             (action.kind == ActionKind::Send || action.kind == ActionKind::SendUnroutable)) {
    times.next_send = now + (kSecond / timing_.publish_rate);
  }
}

void Timetable::note(double now, Action action, std::span<const RawEvent> events) {
  double taken = now;
  double stored = now;
  for (const RawEvent& event : events) {
    if (event.kind != EventKind::Enqueued) continue;
    stored = std::max(stored, take_in(now, queue_at(event.other), event.persistent));
    taken = std::max(taken, queues_[queue_at(event.other)].free);
  }
  const Subject subject = row_of(action.kind).subject;
  if (subject == Subject::Producer || subject == Subject::Publisher)
    note_publishing(now, action, stored);
  if (action.kind == ActionKind::Route) publishers_[action.subject].broker_free = taken;
  if (action.kind == ActionKind::Settle) drop_first(instances_[action.subject].settlements);
  if (subject == Subject::Node && action.is_fault()) restart_ = now + timing_.restart;

  Index backed_off = kNone;  // What fails together backs off once.
  for (const RawEvent& event : events) {
    note_event(now, event);
    if (event.kind != EventKind::WillResend || event.actor.index == backed_off) continue;
    backed_off = event.actor.index;
    publishers_[backed_off].next_send = now + backoff(publishers_[backed_off].failures++);
  }
}

}  // namespace ackcheck
