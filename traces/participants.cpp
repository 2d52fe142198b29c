#include "participants.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

std::string settings_words(const Producer& producer) {
  constexpr auto kModes = std::to_array(
      {"no confirms", "single confirms", "batch confirms", "async confirms", "transactions"});
  std::vector<std::string> words = {kModes.at(static_cast<std::size_t>(producer.confirm))};
  if (producer.mandatory) words.emplace_back("mandatory");
  words.emplace_back(producer.persistent ? "persistent" : "not persistent");
  if (producer.retries > 0) words.emplace_back("retries");
  if (producer.outbox) words.emplace_back("outbox");
  if (producer.reconcile) words.emplace_back("reconciles");
  if (!producer.ignores.empty()) {
    words.push_back("ignores " + listed(names_of(producer.ignores.values())));
  }
  return joined(words);
}

std::string settings_words(const Queue& queue, const Broker& broker) {
  std::vector<std::string> words = {std::string(name_of(queue.type))};
  if (queue.type == QueueType::Classic) {
    words.emplace_back(queue.durable ? "durable" : "not durable");
    if (replicas_of(queue, broker) > 1) words.emplace_back("mirrored");
  }
  if (queue.auto_delete) words.emplace_back("auto-delete");
  if (queue.exclusive) words.emplace_back("exclusive");
  if (queue.message_ttl) words.push_back(fmt::format("TTL {} ms", *queue.message_ttl));
  if (queue.expires) words.push_back(fmt::format("expires {} ms", *queue.expires));
  if (queue.max_length) words.push_back(fmt::format("max length {}", *queue.max_length));
  if (queue.max_length_bytes) words.push_back(fmt::format("max {} bytes", *queue.max_length_bytes));
  if (const auto limit = delivery_limit_of(queue, broker.version)) {
    words.push_back(fmt::format("delivery limit {}", *limit));
  }
  return joined(words);
}

std::string settings_words(const Consumer& consumer) {
  std::vector<std::string> words = {consumer.ack == AckMode::Auto ? "auto-ack" : "manual ack"};
  if (consumer.ack == AckMode::Manual && consumer.prefetch > 0) {
    words.push_back(fmt::format("prefetch {}", consumer.prefetch));
  }
  if (consumer.concurrency > 1) words.push_back(counted(consumer.concurrency, "handler"));
  if (consumer.deduplicate != Deduplicate::None) {
    words.push_back(fmt::format("deduplicates {}", name_of(consumer.deduplicate)));
  }
  return joined(words);
}

}  // namespace

Participants::Participants(const Design& design) : design_(&design) {
  for (const Producer& producer : design.producers) by_name_[producer.name].producer = &producer;
  for (const Exchange& exchange : design.exchanges) by_name_[exchange.name].exchange = &exchange;
  for (const Queue& queue : design.queues) by_name_[queue.name].queue = &queue;
  for (const Consumer& consumer : design.consumers) by_name_[consumer.name].consumer = &consumer;
}

Participants::Namesakes Participants::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? Namesakes{} : found->second;
}

std::string Participants::name(const Actor& actor) const {
  const Namesakes all = named(actor.name);
  const auto present =
      std::to_array<const void*>({all.producer, all.exchange, all.queue, all.consumer});
  std::string full = title(actor);
  if (actor.name.empty() || std::ranges::count(present, nullptr) < 3) return full;
  return full.substr(name_of(actor.kind).size() + 1);
}

std::string Participants::title(const Actor& actor) const {
  if (actor.kind == ActorKind::Node && design_->broker.nodes > 1) {
    return fmt::format("node {}", actor.number);
  }
  if (actor.kind == ActorKind::Node || actor.kind == ActorKind::Nobody) return "the broker";
  if (actor.kind == ActorKind::Exchange && actor.name.empty()) return "the default exchange";
  const Consumer* consumer = named(actor.name).consumer;
  const bool is_one_of_many = actor.number > 0 && consumer != nullptr && consumer->instances > 1;
  return place_words(actor) + (is_one_of_many ? fmt::format(" #{}", actor.number) : "");
}

std::string Participants::settings(const Actor& actor) const {
  const Namesakes all = named(actor.name);
  if (actor.kind == ActorKind::Producer && all.producer != nullptr) {
    return settings_words(*all.producer);
  }
  if (actor.kind == ActorKind::Queue && all.queue != nullptr) {
    return settings_words(*all.queue, design_->broker);
  }
  if (actor.kind == ActorKind::Consumer && all.consumer != nullptr) {
    return settings_words(*all.consumer);
  }
  if (actor.kind != ActorKind::Exchange) return "";
  if (all.exchange != nullptr) {
    return fmt::format("{}, {}", name_of(all.exchange->type),
                       all.exchange->durable ? "durable" : "not durable");
  }
  return actor.name.empty() || actor.name.starts_with("amq.") ? "built in" : "not declared";
}

}  // namespace ackcheck
