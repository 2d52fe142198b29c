// What makes a design bad input. The ids are rows of docs/broker-behaviour.md.
#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/model/topology.hpp>
#include <algorithm>
#include <unordered_set>

#include "../design/remarks.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kLongestName = 255;  // An AMQP short string, in bytes.

template <class Owner>
void check_length(const Owner& owner, std::string_view key, std::string_view text) {
  if (text.size() <= kLongestName) return;
  refuse(owner, key,
         fmt::format("a name or key has {} bytes, and AMQP allows {}", text.size(), kLongestName));
}

template <class Owner>
void check_names(const std::vector<Owner>& owners) {
  std::unordered_set<std::string_view> seen;
  for (const Owner& owner : owners) {
    if (owner.name.empty()) refuse(owner, "", "it needs a name");
    if (!seen.insert(owner.name).second) refuse(owner, "", "it is declared twice");
    check_length(owner, "", owner.name);
  }
}

class Validator {
 public:
  explicit Validator(const Design& design)
      : design_(&design), topology_(design), readers_(design.queues.size()) {
    for (const Exchange& exchange : design.exchanges) {
      if (exchange.internal) internal_.insert(exchange.name);
    }
  }

  void check(const Exchange& exchange) const {
    const Topology::ExchangeNode& node = node_of(exchange.name);
    if (node.built_in && exchange.type != node.declared.type && exchange.type != Exchange{}.type) {
      refuse(exchange, "type",
             fmt::format("it is built in, as a {} exchange", name_of(node.declared.type)));
    }
    if (!node.built_in) check_prefix(exchange, "amq.rabbitmq.");
    check_length(exchange, "alternate-exchange", exchange.alternate_exchange.value_or(""));
    check_bindings(exchange);
  }

  void check(const Queue& queue) const {
    check_prefix(queue, "amq.gen-");
    check_length(queue, "dead-letter-exchange", queue.dead_letter_exchange.value_or(""));
    check_length(queue, "dead-letter-routing-key", queue.dead_letter_routing_key.value_or(""));
    check_bindings(queue);
    const VersionRow& version = row_of(design_->broker.version);
    if (queue.type != QueueType::Classic && (queue.exclusive || queue.auto_delete)) {
      // Only classic queues can be short-lived (L12).
      const std::string_view key = queue.exclusive ? "exclusive" : "auto-delete";
      refuse(queue, key,
             fmt::format("the broker refuses a quorum queue or stream that is {}", key));
    }
    if (!version.allows_transient_queues && !is_durable(queue) && !queue.exclusive) {
      // 4.3 allows a transient queue only if it is exclusive (L7).
      refuse(queue, "durable",
             fmt::format("RabbitMQ {} refuses a queue that is neither durable nor exclusive",
                         version.name));
    }
    if (queue.ha_mode && !version.has_mirrors) {
      // Mirrors ended with 3.13 (C10).
      refuse(queue, "ha-mode",
             fmt::format("RabbitMQ {} has no mirrored queues and refuses ha-mode; use type: "
                         "quorum, or set broker.version to 3.13",
                         version.name));
    }
    if (queue.ha_mode && queue.ha_mode != HaMode::All && !queue.ha_params) {
      refuse(queue, "ha-mode", fmt::format("ha-mode: {} needs ha-params", name_of(*queue.ha_mode)));
    }
  }

  void check(const Producer& producer) const {
    check_target(producer, "exchange", producer.exchange);
    if (producer.keys.empty()) refuse(producer, "keys", R"(it needs a key; the empty one is "")");
    if (producer.keys.size() * std::max<std::size_t>(producer.headers.size(), 1) >
        formats::kMaxAddresses) {
      refuse(producer, "keys",
             fmt::format("its keys times its maps of headers are past the limit of {}",
                         formats::kMaxAddresses));
    }
    for (const std::string& key : producer.keys) check_length(producer, "keys", key);
    for (const HeaderTable& headers : producer.headers) {
      for (const auto& [name, value] : headers) {
        check_length(producer, "headers", name);
        if (name == "CC" || name == "BCC") {
          // These headers are further routing keys (P16).
          refuse(producer, "headers", "the model does not route by CC and BCC headers");
        }
      }
    }
    for (std::size_t index = 0; index < producer.expects.size(); ++index) {
      queue_named(producer, item_key("expects", index), producer.expects[index]);
    }
  }

  void check(const Consumer& consumer) {
    const unsigned queue = queue_named(consumer, "queue", consumer.queue);
    readers_[queue] += consumer.instances;
    if (design_->queues[queue].exclusive && readers_[queue] > 1) {
      // An exclusive queue takes one connection (L9).
      refuse(consumer, consumer.instances > 1 ? "instances" : "queue",
             "the broker refuses a second connection to the exclusive " +
                 title_of(design_->queues[queue]));
    }
    for_each_step_list(consumer, [&](std::string_view key, const HandlerSteps& steps) {
      if (steps.size() > formats::kMaxSteps) {
        refuse(consumer, key,
               fmt::format("{} has {} steps, past the limit of {}", key, steps.size(),
                           formats::kMaxSteps));
      }
      for (std::size_t index = 0; index < steps.size(); ++index) {
        if (steps[index].kind != StepKind::Publish) continue;
        check_publish(consumer, item_key(key, index), steps[index].publish);
      }
    });
  }

 private:
  [[nodiscard]] const Topology::ExchangeNode& node_of(const std::string& name) const {
    return topology_.exchanges()[topology_.exchange_index(name)];
  }

  // Only the broker makes such names, and they start with `own_prefix`.
  template <class Owner>
  static void check_prefix(const Owner& owner, std::string_view own_prefix) {
    if (owner.name.starts_with("amq.") && !owner.name.starts_with(own_prefix)) {
      refuse(owner, "", R"(the broker refuses names that start with "amq.")");
    }
  }

  template <class Owner>
  void check_bindings(const Owner& owner) const {
    for (std::size_t index = 0; index < owner.bindings.size(); ++index) {
      const Binding& binding = owner.bindings[index];
      const std::string key = item_key("bindings", index);
      if (binding.exchange.empty()) {
        // The default exchange takes no bindings (P8).
        refuse(owner, key,
               "the broker refuses a binding to the default exchange, which already reaches every "
               "queue by its name");
      }
      if (!node_of(binding.exchange).exists) {
        refuse(owner, key,
               "it is bound to the unknown exchange " + in_quotes(binding.exchange) +
                   did_you_mean(binding.exchange, names_in(design_->exchanges)));
      }
      check_length(owner, key, binding.key);
      for (const auto& [name, value] : binding.headers) check_length(owner, key, name);
    }
  }

  template <class Owner>
  unsigned queue_named(const Owner& owner, std::string_view key, const std::string& name) const {
    const auto index = topology_.queue_index(name);
    if (!index) {
      refuse(owner, key,
             "unknown queue " + in_quotes(name) + did_you_mean(name, names_in(design_->queues)));
    }
    return *index;
  }

  template <class Owner>
  void check_target(const Owner& owner, std::string_view key, const std::string& exchange) const {
    check_length(owner, key, exchange);
    if (internal_.contains(exchange)) {
      // An internal exchange takes no publish (P19).
      refuse(owner, key,
             "the broker refuses a publish to the internal exchange " + in_quotes(exchange));
    }
  }

  void check_publish(const Consumer& consumer, std::string_view key, const Publish& publish) const {
    check_target(consumer, key, publish.exchange);
    check_length(consumer, key, publish.key.value_or(""));
    if (publish.confirm != Confirm::None && publish.confirm != Confirm::Single) {
      refuse(consumer, key,
             fmt::format("confirm in a publish step is none or single, not {}",
                         name_of(publish.confirm)));
    }
  }

  const Design* design_;
  Topology topology_;
  std::unordered_set<std::string_view> internal_;
  std::vector<std::size_t> readers_;  // Connections to each queue.
};

}  // namespace

void validate(const Design& design) {
  formats::check_ranges(design);
  for (const Exchange& exchange : design.exchanges) {
    if (exchange.name.empty()) refuse(exchange, "", "the default exchange cannot be declared");
  }
  check_names(design.exchanges);
  check_names(design.queues);
  check_names(design.producers);
  check_names(design.consumers);

  Validator validator(design);
  for (const Exchange& exchange : design.exchanges) validator.check(exchange);
  for (const Queue& queue : design.queues) validator.check(queue);
  for (const Producer& producer : design.producers) validator.check(producer);
  for (const Consumer& consumer : design.consumers) validator.check(consumer);

  if (guarantees_of(design).empty())
    refuse(design.check, "guarantees", "no guarantee is asked for");
  for (const Acceptance& accepted : design.check.accept) {
    if (accepted.fault.has_value() == !accepted.finding.empty()) {
      throw InputError(accepted.at, "an entry of accept names either a fault or a finding");
    }
    if (accepted.reason.empty()) throw InputError(accepted.at, "an entry of accept needs a reason");
  }
}

}  // namespace ackcheck
