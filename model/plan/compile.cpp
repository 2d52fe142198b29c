// Compiles the actors of a design.
#include "compile.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/route_graph.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

void add_exchanges(const Topology& topology, Plan& plan) {
  for (const Topology::ExchangeNode& node : topology.exchanges()) {
    const bool survives = exchange_survives_restart(node.declared.durable, plan.version);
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

void add_queue(const Queue& queue, const Design& design, const Topology& topology,
               const PlanOptions& options, Plan& plan) {
  QueuePlan& added =
      plan.queues.emplace_back(QueuePlan{settings_of(queue, design.broker), queue.may_drop});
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
  ConsumerPlan added = {
      {queue_index, auto_ack, effective_prefetch(consumer.prefetch, auto_ack, queue.type)}};
  added.concurrency = consumer.concurrency;
  added.max_attempts = consumer.max_attempts.value_or(kUnlimited);
  added.deduplicate = consumer.deduplicate;
  added.sends_stale_acks = consumer.stale_acks == StaleAcks::Send;
  added.requeue_counts =
      requeue_counts(consumer.requeue_method == RequeueMethod::Nack, plan.version);
  added.place = plan.places.size();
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
  plan.has_streams = plan.exchanges_may_vanish = false;
  plan.tracks_failed_deliveries = row_of(plan.version).flags_failed_dead_letters;

  add_exchanges(topology, plan);
  for (const Producer& producer : design.producers) add_producer(producer, plan);
  for (const Queue& queue : design.queues) add_queue(queue, design, topology, options, plan);
  std::vector<PublishSteps> publish_steps(design.queues.size());
  for (const Consumer& consumer : design.consumers) {
    const Index queue = topology.queue_index(consumer.queue).value();
    add_consumer(consumer, queue, publish_steps[queue], plan);
  }
  for (Index queue = 0; queue < plan.queues.size(); ++queue) {
    QueuePlan& each = plan.queues[queue];
    each.delays = !each.bystander && is_delay_queue(design.queues[queue], each.has_consumer);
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
