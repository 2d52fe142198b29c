#include <ackcheck/fix/fix.hpp>
#include <ackcheck/model/effective.hpp>

#include "properties/remedies/moves.hpp"

namespace ackcheck {
namespace {

// clang-format off
template <class Owner>
std::vector<Move> publisher_protections(std::vector<Owner> Suspects::* owners) {
  return {
      set_on(owners, {"confirm", "none", "confirms for {}"}, [](auto& it) { return it.confirm != Confirm::None; }),
      set_on(owners, {"mandatory", "false", "mandatory in {}"}, &Owner::mandatory),
      set_on(owners, {"persistent", "false", "persistent messages from {}"}, &Owner::persistent),
  };
}

std::vector<Move> other_protections(const Design& design) {
  const auto producers = &Suspects::producers;
  const auto queues = &Suspects::queues;
  const auto consumers = &Suspects::consumers;
  const bool may_be_transient = row_of(design.broker.version).allows_transient_queues;
  return {
      set_on(producers, {"retries", "0", "retries in {}"}, &Producer::retries),
      set_on(producers, {"outbox", "false", "the outbox of {}"}, &Producer::outbox),
      set_on(producers, {"reconcile", "false", "reconciliation by {}"}, &Producer::reconcile),
      set_on(&Suspects::exchanges, {"durable", "false", "durability of {}"}, &Exchange::durable),
      set_on(&Suspects::exchanges, {"alternate-exchange", "null", "the alternate exchange of {}"}, &Exchange::alternate_exchange),
      set_on(queues, {"durable", "false", "durability of {}"}, [=](auto& it) { return may_be_transient && it.durable && it.type == QueueType::Classic; }),
      set_on(queues, {"ha-mode", "null", "the mirrors of {}"}, &Queue::ha_mode),
      set_on(queues, {"overflow", "drop-head", "reject-publish on {}"}, [](auto& it) { return it.overflow != Overflow::DropHead; }),
      set_on(queues, {"dead-letter-exchange", "null", "the dead-letter exchange of {}"}, &Queue::dead_letter_exchange),
      set_on(queues, {"dead-letter-strategy", "at-most-once", "at-least-once dead-lettering on {}"}, [](auto& it) { return it.dead_letter_strategy == DeadLetterStrategy::AtLeastOnce; }),
      set_on(queues, {"single-active-consumer", "false", "the single active consumer of {}"}, &Queue::single_active_consumer),
      set_on(consumers, {"deduplicate", "none", "deduplication in {}"}, [](auto& it) { return it.deduplicate != Deduplicate::None; }),
      set_on(consumers, {"max-attempts", "null", "the attempt limit of {}"}, &Consumer::max_attempts),
  };
}
// clang-format on

Change with_auto_ack(const Consumer& consumer) {
  Change change{"manual acks in " + words_for(consumer), {edit(consumer, "ack", "auto")}};
  for (auto [key, steps] : step_lists(consumer)) {
    const auto settlements = std::erase_if(steps, settles);
    const bool is_default = key == "handler" && !consumer.handler;
    if (settlements > 0 && !is_default) change.edits.push_back(edit(consumer, key, yaml_of(steps)));
  }
  return change;
}

}  // namespace

std::vector<Change> protections_of(const Design& design) {
  const Clue none;
  Suspects all{design,           none,          design.producers, {},
               design.exchanges, design.queues, design.consumers};
  for (const Consumer& consumer : design.consumers) {
    std::ranges::move(publish_steps(consumer), std::back_inserter(all.publishes));
  }
  Changes changes;
  for (const auto& moves :
       {publisher_protections(&Suspects::producers), publisher_protections(&Suspects::publishes),
        other_protections(design)}) {
    for (const Move& move : moves) move(all, changes);
  }
  for (const Queue& queue : design.queues) {
    if (queue.type != QueueType::Quorum) continue;
    changes.push_back({"the quorum type of " + words_for(queue),
                       {edit(queue, "type", "classic"), edit(queue, "durable", "true")}});
  }
  for (const Consumer& consumer : design.consumers) {
    if (consumer.ack == AckMode::Manual) changes.push_back(with_auto_ack(consumer));
  }
  if (design.broker.nodes > 1) {
    changes.push_back({"more than one node", {edit(design.broker, "nodes", "1")}});
  }
  return changes;
}

}  // namespace ackcheck
