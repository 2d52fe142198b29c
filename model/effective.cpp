#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck {

bool is_durable(const Queue& queue) {
  return queue.type != QueueType::Classic || (queue.durable && !queue.exclusive);  // R3
}

Overflow overflow_of(const Queue& queue) {
  const bool unsupported =
      queue.type == QueueType::Quorum && queue.overflow == Overflow::RejectPublishDlx;  // L5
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
  return queue.type == QueueType::Quorum && queue.dead_letter_exchange &&
         queue.dead_letter_strategy == DeadLetterStrategy::AtLeastOnce &&
         queue.overflow == Overflow::RejectPublish;  // D5, D6
}

unsigned replicas_of(const Queue& queue, const Broker& broker) {
  if (queue.type != QueueType::Classic || !queue.ha_mode || queue.exclusive) return 1;
  if (*queue.ha_mode == HaMode::All) return broker.nodes;
  return std::clamp(queue.ha_params.value_or(1), 1U, broker.nodes);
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
