#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

Index limit_from(std::optional<std::int64_t> limit) {
  return static_cast<Index>(std::clamp<std::int64_t>(limit.value_or(kUnlimited), 0, kUnlimited));
}

QueueArguments arguments_of(const Queue& queue) {
  QueueArguments heeded;
  for (const QueueArgumentRow& row : kQueueArguments) {
    if (row.types.contains(queue.type)) heeded.*row.field = queue.arguments.*row.field;
  }
  return heeded;
}

}  // namespace

bool is_durable(const Queue& queue) {
  // An exclusive queue is never durable (R3).
  return queue.type != QueueType::Classic || (queue.durable && !queue.exclusive);
}

Overflow overflow_of(const Queue& queue) {
  // A quorum queue takes reject-publish-dlx for drop-head (L5).
  const bool unsupported =
      queue.type == QueueType::Quorum && queue.overflow == Overflow::RejectPublishDlx;
  return unsupported || queue.type == QueueType::Stream ? Overflow::DropHead : queue.overflow;
}

std::optional<std::int64_t> delivery_limit_of(const Queue& queue, BrokerVersion version) {
  if (queue.type != QueueType::Quorum) return std::nullopt;
  if (!queue.delivery_limit) return row_of(version).default_delivery_limit;
  if (*queue.delivery_limit >= 0) return queue.delivery_limit;
  if (row_of(version).negative_delivery_limit_is_off) return std::nullopt;
  return 0;
}

bool holds_dead_letters(const Queue& queue) {
  // At-least-once does nothing without reject-publish (D5, D6).
  return queue.type == QueueType::Quorum && queue.dead_letter_exchange &&
         queue.dead_letter_strategy == DeadLetterStrategy::AtLeastOnce &&
         queue.overflow == Overflow::RejectPublish;
}

unsigned replicas_of(const Queue& queue, const Broker& broker) {
  if (queue.type != QueueType::Classic || !queue.ha_mode || queue.exclusive) return 1;
  if (*queue.ha_mode == HaMode::All) return broker.nodes;
  return std::clamp(queue.ha_params.value_or(1), 1U, broker.nodes);
}

QueueSettings settings_of(Queue queue, const Broker& broker) {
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
      .replicas = replicas_of(queue, broker),
      .mirrors_keep_their_nodes = queue.ha_mode == HaMode::Nodes,
      .syncs_automatically = queue.ha_sync_mode == HaSyncMode::Automatic,
      .promotes_unsynchronised = queue.ha_promote_on_failure == HaPromotion::Always,
      .has_consumer_timeout =
          queue.type == QueueType::Quorum || row_of(broker.version).classic_has_consumer_timeout,
      .arguments = arguments_of(queue),
  };
}

bool is_delay_queue(const Queue& queue, bool has_consumer) {
  return queue.message_ttl && queue.dead_letter_exchange && queue.type != QueueType::Stream &&
         !has_consumer;
}

GuaranteeSet guarantees_of(const Queue& queue, const Check& check) {
  return queue.guarantees.value_or(check.guarantees);
}

HandlerSteps handler_of(const Consumer& consumer) {
  if (consumer.handler) return *consumer.handler;
  if (consumer.ack == AckMode::Auto) return {{StepKind::Process}};
  return {{StepKind::Process}, {StepKind::Ack}};
}

HandlerSteps on_exhausted_of(const Consumer& consumer) {
  return consumer.on_exhausted.value_or(HandlerSteps{{StepKind::Reject}});
}

std::vector<HandlerSteps> step_lists_of(const Consumer& consumer) {
  std::vector<HandlerSteps> lists = {handler_of(consumer), consumer.on_failure};
  if (consumer.on_redelivered_failure) lists.push_back(*consumer.on_redelivered_failure);
  if (consumer.max_attempts) lists.push_back(on_exhausted_of(consumer));
  return lists;
}

bool has_step(const HandlerSteps& steps, StepKind kind) {
  return std::ranges::find(steps, kind, &HandlerStep::kind) != steps.end();
}

bool is_pure_relay(const Consumer& consumer) {
  const HandlerSteps handler = handler_of(consumer);
  return has_step(handler, StepKind::Publish) && !has_step(handler, StepKind::Process);
}

std::vector<HeaderTable> header_sets_of(const Producer& producer) {
  return producer.headers.empty() ? std::vector<HeaderTable>(1) : producer.headers;
}

unsigned window_of(const Producer& producer) {
  if (producer.confirm == Confirm::Single) return 1;
  if (producer.confirm == Confirm::None) return kUnlimited;
  return producer.window.value_or(kUnlimited);
}

bool gives_messages(const Check& check) {
  return check.messages != Check{}.messages || check.origins.contains("messages");
}

void give_messages(Check& check, unsigned messages) {
  check.messages = messages;
  check.origins.try_emplace("messages");
}

Faults faults_of(const Check& check) {
  if (check.max_faults == 0) return {};
  Faults faults = check.faults;
  for (const Acceptance& accepted : check.accept) {
    if (accepted.fault) faults.erase(*accepted.fault);
  }
  return faults;
}

GuaranteeSet guarantees_of(const Design& design) {
  GuaranteeSet asked = design.check.guarantees;
  for (const Queue& queue : design.queues) {
    for (const Guarantee own : guarantees_of(queue, design.check).values()) asked.insert(own);
  }
  return asked;
}

}  // namespace ackcheck
