// Which changes bear on which cause, and who in a run they apply to.
#include <ackcheck/model/effective.hpp>
#include <ranges>
#include <set>

#include "moves.hpp"

namespace ackcheck {
namespace {

constexpr auto kProducers = &Suspects::producers;
constexpr auto kPublishes = &Suspects::publishes;
constexpr auto kQueues = &Suspects::queues;
constexpr auto kConsumers = &Suspects::consumers;

Move all_of(const std::vector<Move>& moves) {
  return [=](const Suspects& suspects, Changes& changes) {
    for (const Move& move : moves) move(suspects, changes);
  };
}

Move after(Fault fault, const Move& move) {
  return [=](const Suspects& suspects, Changes& changes) {
    if (suspects.clue.faults.contains(fault)) move(suspects, changes);
  };
}

// A dead letter is made safe by the queue that it leaves, not by the one that loses it.
void secure_dead_letter_source(const Suspects& suspects, Changes& changes) {
  if (!suspects.clue.has_dead_letter || suspects.queues.size() < 2) return;
  const Suspects source{suspects.design, suspects.clue, {}, {}, {}, {suspects.queues[1]}};
  hold_dead_letters(source, changes);
  use_quorum_queue(source, changes);
}

template <class Lacks>
Move set_on_publishers(const Setting& setting, Lacks lacks) {
  return all_of({set_on(kPublishes, setting, lacks), set_on(kProducers, setting, lacks)});
}

// clang-format off
struct Moves {
  Move confirm = all_of({
      set_on(kPublishes, {"confirm", "single", "wait for the confirm of {}"}, [](auto& it) { return it.confirm == Confirm::None; }),
      set_on(kProducers, {"confirm", "async", "use publisher confirms in {}"}, [](auto& it) { return it.confirm == Confirm::None; })});
  Move no_transactions = set_on(kProducers, {"confirm", "async", "use confirms in place of transactions in {}"}, [](auto& it) { return it.confirm == Confirm::Transaction; });
  Move one_by_one = set_on(kProducers, {"confirm", "single", "wait for each confirm in {}"}, [](auto& it) { return window_of(it) > 1; });
  Move mandatory = set_on_publishers({"mandatory", "true", "set mandatory in {}, and act on returns"}, [](auto& it) { return !it.mandatory; });
  Move persistent = set_on_publishers({"persistent", "true", "make the messages of {} persistent"}, [](auto& it) { return !it.persistent; });
  Move heed = set_on_publishers({"ignores", "null", "act on every failed send in {}"}, [](auto& it) { return !it.ignores.empty(); });
  Move resend = set_on(kProducers, {"retries", "forever", "let {} resend until the broker confirms"}, [](auto& it) { return it.retries != kUnlimited; });
  Move give_up = set_on(kProducers, {"retries", "3", "let {} report a message after three retries"}, [](auto& it) { return it.retries == kUnlimited; });
  Move never_resend = set_on(kProducers, {"retries", "0", "let {} report a failed send, not repeat it", kMigration}, [](auto& it) { return it.retries > 0; });
  Move outbox = set_on(kProducers, {"outbox", "true", "give {} an outbox", kNewPart}, [](auto& it) { return !it.outbox; });
  Move reconcile = set_on(kProducers, {"reconcile", "true", "reconcile the records of {} with the other end", kLastResort}, [](auto& it) { return !it.reconcile; });

  Move durable_exchange = set_on(&Suspects::exchanges, {"durable", "true", "make {} durable"}, [](auto& it) { return !it.durable; });
  Move durable = set_on(kQueues, {"durable", "true", "make {} durable"}, std::not_fn(is_durable));
  Move never_expire = set_on(kQueues, {"expires", "null", "keep {} however long it is unused"}, &Queue::expires);
  Move keep = all_of({
      set_on(kQueues, {"auto-delete", "false", "keep {} when its last consumer goes"}, &Queue::auto_delete),
      set_on(kQueues, {"exclusive", "false", "keep {} when its connection goes"}, &Queue::exclusive),
      never_expire});
  Move declare_early = set_on(kQueues, {"declared-by-consumer", "false", "declare {} before anything is published"}, &Queue::declared_by_consumer);
  Move refuse = set_on(kQueues, {"overflow", "reject-publish", "let {} refuse new messages when it is full"}, [](auto& it) { return (it.max_length || it.max_length_bytes) && overflow_of(it) == Overflow::DropHead; });
  Move when_synced = set_on(kQueues, {"ha-promote-on-failure", "when-synced", "promote only synchronised mirrors of {}"}, [](auto& it) { return it.ha_mode && it.ha_promote_on_failure == HaPromotion::Always; });
  Move single_active = set_on(kQueues, {"single-active-consumer", "true", "give {} a single active consumer"}, [](auto& it) { return !it.single_active_consumer; });

  Move deduplicate = set_on(kConsumers, {"deduplicate", "atomic", "let {} record each message in the same transaction as its effect", kNewPart}, [](auto& it) { return it.deduplicate != Deduplicate::Atomic && !is_pure_relay(it); });
  Move drop_stale_acks = set_on(kConsumers, {"stale-acks", "drop", "drop acks from an earlier channel in {}"}, [](auto& it) { return it.stale_acks == StaleAcks::Send; });
  Move one_handler = set_on(kConsumers, {"concurrency", "1", "run one handler at a time in {}", kNewPart}, [](auto& it) { return it.concurrency > 1; });
  Move prefetch_one = set_on(kConsumers, {"prefetch", "1", "give {} a prefetch of 1"}, [](auto& it) { return it.prefetch != 1; });
  Move limit_attempts = set_on(kConsumers, {"max-attempts", "3", "let {} reject a message after three attempts"}, [](auto& it) { return !it.max_attempts; });
  Move unlimit_attempts = set_on(kConsumers, {"max-attempts", "null", "never let {} give a message up", kNewPart}, &Consumer::max_attempts);

  Move find_a_queue = all_of({bind_expected_queues, declare_early, keep, durable, durable_exchange});
  Move outlast_the_outage = all_of({after(Fault::NodeLoss, all_of({use_quorum_queue, add_nodes})), after(Fault::PowerLoss, use_quorum_queue)});
  Move keep_the_copy = all_of({add_parking_queue, lift_limits});
  Move save_dead_letters = all_of({correct_exchange_name, redirect_dead_letters, hold_dead_letters, find_a_queue, outlast_the_outage, keep_the_copy, use_quorum_queue});
  Move end_the_loop = all_of({add_missing_ack, limit_attempts, reject_failures});
};

const Moves& all_moves() {
  static const Moves moves;
  return moves;
}

Move moves_for(Cause cause) {
  const Moves& m = all_moves();
  using enum Cause;
  switch (cause) {
    case Unroutable: return all_of({bind_expected_queues, m.declare_early, m.mandatory, m.confirm, m.find_a_queue, add_alternate_exchange, correct_keys, bind_unrouted_keys});
    case PartialRoute: return m.find_a_queue;
    case MissingExchange: return all_of({correct_exchange_name, m.durable_exchange, m.confirm});
    case LostInFlight: return m.confirm;
    case RefusedUnnoticed: return all_of({m.confirm, lift_limits});
    case CommitDropped: return all_of({m.no_transactions, lift_limits});
    case ReturnIgnored: return all_of({m.heed, m.confirm, m.find_a_queue, add_alternate_exchange});
    case NackIgnored: case DisconnectIgnored: return m.heed;
    case ProducerCrashed: return all_of({m.outbox, m.confirm, m.heed});
    case NeverReconciled: return all_of({m.confirm, m.end_the_loop, m.give_up});
    case TransientMessage: return all_of({m.persistent, use_quorum_queue});
    case TransientQueue: return all_of({m.durable, m.keep, use_quorum_queue});
    case NotWritten: return all_of({after(Fault::ProducerCrash, m.outbox), secure_dead_letter_source, m.confirm, m.heed, hold_dead_letters, use_quorum_queue});
    case NotSynced: case DiskLost: return all_of({use_quorum_queue, add_nodes});
    case UnsynchronisedMirror: return all_of({m.when_synced, use_quorum_queue});
    case AutoDeleted: case ExclusiveDeleted: return m.keep;
    case QueueExpired: return all_of({m.never_expire, m.keep});
    case DroppedHead: return all_of({m.refuse, m.keep_the_copy});
    case MessageExpired: case DeliveryLimit: return m.keep_the_copy;
    case Rejected: return all_of({add_parking_queue, requeue_failures});
    case DeadLetterUnroutable: case DeadLetterRefused: case DeadLetterCycle: return all_of({m.save_dead_letters, m.refuse, requeue_failures});
    case AutoAck: return ack_manually;
    case AckedUnprocessed: return all_of({ack_last, m.confirm, m.heed, requeue_failures, m.outlast_the_outage});
    case MultipleAck: return all_of({ack_singly, m.one_handler, m.prefetch_one, requeue_failures});
    case StaleAck: return m.drop_stale_acks;
    case MarkedUnprocessed: return m.deduplicate;
    case OnlyReported: return all_of({correct_exchange_name, bind_expected_queues, m.resend, m.find_a_queue, correct_keys, bind_unrouted_keys});
    case NoQueue: case NeverSent: return all_of({correct_exchange_name, m.find_a_queue, correct_keys, bind_unrouted_keys, redirect_dead_letters, m.end_the_loop, lift_limits});
    case Parked: return all_of({m.refuse, m.unlimit_attempts, lift_limits, requeue_failures, m.prefetch_one, redirect_dead_letters, m.find_a_queue});
    case Gone: return all_of({after(Fault::ProducerCrash, m.outbox), m.confirm, m.heed, m.persistent, ack_manually, ack_last, ack_singly, m.drop_stale_acks, m.find_a_queue, m.refuse, m.when_synced, m.outbox, requeue_failures, m.unlimit_attempts, redirect_dead_letters, lift_limits, use_quorum_queue, add_nodes, m.deduplicate});
    case Starved: case LeftWaiting: case LeftUnacked: return all_of({add_missing_ack, requeue_failures, m.end_the_loop, redirect_dead_letters});
    case Redelivered: return m.deduplicate;
    case SecondCopy: return all_of({m.deduplicate, m.never_resend});
    case Overtaken: return all_of({m.one_handler, m.prefetch_one, m.one_by_one, m.single_active, retry_in_place, m.never_resend});
    case EndlessRedelivery: return m.end_the_loop;
    case EndlessResend: return all_of({m.give_up, correct_exchange_name});
    case None: break;
  }
  return all_of({});
}
// clang-format on

Suspects suspects_of(const Design& design, const Clue& clue) {
  Suspects suspects{design, clue};
  for (const Actor& actor : clue.actors) {
    const auto add = [&](ActorKind kind, const auto& all, auto& chosen) {
      const auto* found = actor.kind == kind ? find_named(all, actor.name) : nullptr;
      if (found != nullptr) chosen.push_back(*found);
      return found;
    };
    add(ActorKind::Producer, design.producers, suspects.producers);
    add(ActorKind::Exchange, design.exchanges, suspects.exchanges);
    add(ActorKind::Queue, design.queues, suspects.queues);
    const Consumer* consumer = add(ActorKind::Consumer, design.consumers, suspects.consumers);
    if (consumer != nullptr && clue.has_onward_publish) {
      std::ranges::move(publish_steps(*consumer), std::back_inserter(suspects.publishes));
    }
  }
  return suspects;
}

}  // namespace

Clue clue_of(const Finding& finding) {
  Clue clue{finding.trace.violation.cause};
  const auto add = [&](Actor actor) {
    actor.number = 0;
    if (std::ranges::count(clue.actors, actor) == 0) clue.actors.push_back(std::move(actor));
  };
  add(finding.trace.violation.place);
  for (const Fault fault : finding.faults) clue.faults.insert(fault);
  for (const RunStep& step : finding.run.steps | std::views::reverse) {
    add(step.step.actor);
    for (const Event& event : step.events) {
      clue.has_dead_letter |= event.kind == EventKind::DeadLettered;
      clue.has_onward_publish |=
          event.kind == EventKind::Published && event.actor.kind == ActorKind::Consumer;
      // A queue that merely gets a copy of its own has no part in what happens at another.
      const bool stands_by =
          event.kind == EventKind::Enqueued || event.actor.kind == ActorKind::Queue;
      if (!stands_by || event.kind == EventKind::DeadLettered ||
          event.kind == EventKind::Delivered) {
        add(event.actor);
        add(event.other);
      }
    }
  }
  return clue;
}

Changes remedies_for(const Design& design, const Finding& finding) {
  Changes changes = remedies_for(design, clue_of(finding));
  // Against a lost disk a quorum queue is no use without the nodes, so the two are shown as one.
  const auto nodes = std::ranges::find_if(
      changes, [](const Change& change) { return change.edits.front().path.front() == "broker"; });
  if (finding.trace.violation.cause == Cause::DiskLost && nodes != changes.end() &&
      nodes != changes.begin()) {
    Change& first = changes.front();
    first = {first.what + ", and " + nodes->what, edits_of({first, *nodes}),
             first.effort + nodes->effort};
  }
  return changes;
}

Changes remedies_for(const Design& design, const Clue& clue) {
  const Suspects suspects = suspects_of(design, clue);
  const CauseRow& cause = row_of(clue.cause);
  Changes changes;
  moves_for(cause.value)(suspects, changes);
  if (cause.guarantee == Guarantee::NoSilentLoss || cause.guarantee == Guarantee::AtLeastOnce) {
    all_moves().reconcile(suspects, changes);
  }
  std::set<std::string> seen;
  std::erase_if(changes, [&](const Change& change) { return !seen.insert(change.what).second; });
  return changes;
}

}  // namespace ackcheck
