// Compiles the actors of a design.
#include "compile.hpp"

#include <ackcheck/model/effective.hpp>
#include <algorithm>

#include "flow.hpp"

namespace ackcheck {
namespace {

constexpr Index kQuorumPrefetchCap = 2000;  // K10

Index limit_from(std::optional<std::int64_t> limit) {
  return static_cast<Index>(std::clamp<std::int64_t>(limit.value_or(kUnlimited), 0, kUnlimited));
}

void add_exchanges(const Topology& topology, Plan& plan) {
  for (const Topology::ExchangeNode& node : topology.exchanges()) {
    const bool survives = node.declared.durable || row_of(plan.version).keeps_transient_exchanges;
    plan.exchanges.push_back({node.exists, survives, node.built_in});
    plan.exchange_names.push_back(node.declared.name);
    const bool lost_with_disk = plan.faults.contains(Fault::NodeLoss) && plan.nodes == 1;
    const bool lost_on_restart =
        !survives && (plan.faults.intersects(kRestarts) || plan.faults.contains(Fault::NodeLoss));
    if (node.exists && !node.built_in && (lost_with_disk || lost_on_restart)) {
      plan.exchanges_may_vanish = true;
    }
  }
}

QueuePlan settings_of(Queue queue, const Broker& broker) {
  if (queue.type == QueueType::Stream) {  // Only its size in bytes limits a stream.
    queue.message_ttl = queue.expires = queue.max_length = std::nullopt;
    queue.dead_letter_exchange.reset();
  }
  const bool no_room = queue.max_length_bytes == 0;
  return {
      .type = queue.type,
      .durable = is_durable(queue),
      .auto_delete = queue.auto_delete,
      .exclusive = queue.exclusive,
      .single_active_consumer = queue.single_active_consumer,
      .declared_by_consumer = queue.declared_by_consumer,
      .has_ttl = queue.message_ttl.has_value(),
      .zero_ttl = queue.message_ttl == 0,
      .expires = queue.expires.has_value(),
      .has_length_limit = queue.max_length || queue.max_length_bytes,
      .max_length = no_room ? 0 : limit_from(queue.max_length),
      .overflow = overflow_of(queue),
      .delivery_limit = limit_from(delivery_limit_of(queue, broker.version)),
      .has_dead_letter_exchange = queue.dead_letter_exchange.has_value(),
      .holds_dead_letters = holds_dead_letters(queue),
      .may_drop = queue.may_drop,
      .replicas = replicas_of(queue, broker),
      .mirrors_keep_their_nodes = queue.ha_mode == HaMode::Nodes,
      .syncs_automatically = queue.ha_sync_mode == HaSyncMode::Automatic,
      .promotes_unsynchronised = queue.ha_promote_on_failure == HaPromotion::Always,
      .has_consumer_timeout =
          queue.type == QueueType::Quorum || row_of(broker.version).classic_has_consumer_timeout,
  };
}

void add_queue(const Queue& queue, const Design& design, const Topology& topology,
               const PlanOptions& options, Plan& plan) {
  QueuePlan& added = plan.queues.emplace_back(settings_of(queue, design.broker));
  added.bystander = std::ranges::count(options.bystanders, queue.name) > 0;
  if (added.bystander) added.has_ttl = added.zero_ttl = false;
  added.watched = !added.bystander && guarantees_of(queue, design.check).contains(plan.guarantee);
  added.has_consumer = !queue.unknown.empty();  // A shovel or a federation link reads it.
  const bool recovers = plan.faults.intersects(kRestarts) ||
                        (plan.faults.contains(Fault::NodeLoss) && plan.nodes > 1);
  added.remembers_removed = recovers && (added.durable || added.replicas > 1);
  for (const Binding& binding : queue.bindings) {
    const Index exchange = topology.exchange_index(binding.exchange);
    if (std::ranges::count(added.exchanges, exchange) == 0) added.exchanges.push_back(exchange);
  }
  added.place = plan.places.size();
  plan.places.push_back({ActorKind::Queue, queue.name});
  plan.has_streams |= queue.type == QueueType::Stream;
}

void add_producer(const Producer& producer, Plan& plan) {
  plan.producers.push_back({.confirm = producer.confirm,
                            .window = window_of(producer),
                            .retries = producer.retries,
                            .ignores = producer.ignores,
                            .outbox = producer.outbox,
                            .reconcile = producer.reconcile});
  plan.publishers.emplace_back();
  plan.places.push_back({ActorKind::Producer, producer.name});
  plan.reconciles |= producer.reconcile;
}

void add_consumer(const Consumer& consumer, Index queue_index, PublishSteps& publish_steps,
                  Plan& plan) {
  QueuePlan& queue = plan.queues[queue_index];
  const bool auto_ack = consumer.ack == AckMode::Auto;
  const Index no_prefetch = queue.type == QueueType::Quorum ? kQuorumPrefetchCap : kUnlimited;
  const Index prefetch = consumer.prefetch == 0 ? no_prefetch : consumer.prefetch;
  ConsumerPlan added = {
      .queue = queue_index,
      .auto_ack = auto_ack,
      .prefetch = auto_ack ? kUnlimited : prefetch,  // K1
      .concurrency = consumer.concurrency,
      .max_attempts = consumer.max_attempts.value_or(kUnlimited),
      .deduplicate = consumer.deduplicate,
      .sends_stale_acks = consumer.stale_acks == StaleAcks::Send,
      .requeue_counts = consumer.requeue_method == RequeueMethod::Reject ||
                        row_of(plan.version).nack_counts_as_delivery,
      .place = static_cast<Index>(plan.places.size()),
  };
  plan.places.push_back({ActorKind::Consumer, consumer.name});
  queue.has_consumer = true;
  // Reading a stream removes nothing from it, and offsets are not modelled.
  const unsigned instances = queue.type == QueueType::Stream ? 0 : consumer.instances;
  if (instances > 0) compile_program(consumer, added, publish_steps);
  if (consumer.max_attempts || consumer.deduplicate != Deduplicate::None) {
    added.marks = plan.mark_columns++;
  }
  for (Index number = 1; number <= instances; ++number) {
    const Index instance = plan.instances.size();
    queue.instances.push_back(instance);
    plan.instances.push_back({static_cast<Index>(plan.consumers.size()), number});
    if (!added.publishes) continue;
    plan.instances.back().publisher = plan.publishers.size();
    plan.publishers.push_back({instance});
  }
  plan.consumers.push_back(std::move(added));
}

// What a message displaces may arrive after its other copies or, this way, before them (D22).
void route_to_displacing_queues_first(Plan& plan) {
  const auto displaces = [&](const Route::Target& target) {
    const QueuePlan& queue = plan.queues[target.queue];
    return queue.has_dead_letter_exchange && (queue.zero_ttl || queue.has_length_limit);
  };
  for (Route& route : plan.routes) std::ranges::stable_partition(route.targets, displaces);
}

}  // namespace

Plan compile(const Design& design, const PlanOptions& options) {
  const Topology topology(design);
  Plan plan;
  plan.guarantee = options.guarantee;
  plan.version = design.broker.version;
  plan.nodes = design.broker.nodes;
  plan.messages = design.check.messages;
  plan.faults = faults_of(design.check);
  plan.max_faults = plan.faults.empty() ? 0 : design.check.max_faults;
  plan.watches_producers = design.check.guarantees.contains(options.guarantee);
  plan.flags_failed_dead_letters = row_of(plan.version).flags_failed_dead_letters;

  add_exchanges(topology, plan);
  for (const Producer& producer : design.producers) add_producer(producer, plan);
  for (const Queue& queue : design.queues) add_queue(queue, design, topology, options, plan);
  std::vector<PublishSteps> publish_steps(design.queues.size());
  for (const Consumer& consumer : design.consumers) {
    const Index queue = topology.queue_index(consumer.queue).value();
    add_consumer(consumer, queue, publish_steps[queue], plan);
  }
  compile_routes(design, topology, publish_steps, plan);
  route_to_displacing_queues_first(plan);
  mark_fillable_queues(plan);
  return plan;
}

Actor Plan::actor(Subject subject, Index index) const {
  switch (subject) {
    case Subject::Nobody:
      break;
    case Subject::Producer:
      return places[index];
    case Subject::Instance: {
      const InstancePlan& instance = instances[index];
      return {ActorKind::Consumer, places[consumers[instance.consumer].place].name,
              instance.number};
    }
    case Subject::Publisher:
      return index < producers.size() ? places[index]
                                      : actor(Subject::Instance, publishers[index].instance);
    case Subject::Queue:
      return places[queues[index].place];
    case Subject::Node:
      return {ActorKind::Node, "", index + 1};
  }
  return {};
}

std::optional<Index> Plan::find(Subject subject, const Actor& wanted) const {
  const std::array<std::size_t, 6> counts = {
      1, producers.size(), instances.size(), publishers.size(), queues.size(), nodes};
  for (Index index = 0; index < counts.at(static_cast<std::size_t>(subject)); ++index) {
    if (actor(subject, index) == wanted) return index;
  }
  return std::nullopt;
}

}  // namespace ackcheck
