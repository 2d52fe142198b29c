#include "declare.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck::conformance {
namespace {

const Exchange* find_exchange(const Design& design, const std::string& name) {
  const auto found = std::ranges::find(design.exchanges, name, &Exchange::name);
  return found == design.exchanges.end() ? nullptr : &*found;
}

bool is_built_in(const std::string& exchange) {
  return exchange.empty() || exchange.starts_with("amq.");
}

HeaderTable arguments_of(const Design& design, const Binding& binding) {
  const Exchange* source = find_exchange(design, binding.exchange);
  const bool by_headers =
      source != nullptr && !is_built_in(source->name)
          ? source->type == ExchangeType::Headers
          : binding.exchange == "amq.headers" || binding.exchange == "amq.match";
  if (!by_headers) return {};
  HeaderTable arguments = binding.headers;
  arguments["x-match"] = std::string(name_of(binding.match));
  return arguments;
}

// As the design has them, not as effective.hpp reads them: that reading is under test.
HeaderTable arguments_of(const Queue& queue) {
  HeaderTable arguments = {{"x-queue-type", std::string(name_of(queue.type))}};
  if (queue.type == QueueType::Stream) return arguments;
  const auto add = [&](const std::string& name, const auto& value) {
    if (value) arguments[name] = *value;
  };
  add("x-message-ttl", queue.message_ttl);
  add("x-expires", queue.expires);
  add("x-max-length", queue.max_length);
  add("x-max-length-bytes", queue.max_length_bytes);
  add("x-dead-letter-exchange", queue.dead_letter_exchange);
  if (queue.dead_letter_exchange) add("x-dead-letter-routing-key", queue.dead_letter_routing_key);
  arguments["x-overflow"] = std::string(name_of(queue.overflow));
  if (queue.single_active_consumer) arguments["x-single-active-consumer"] = true;
  for (const QueueArgumentRow& row : kQueueArguments) {
    if (row.types.contains(queue.type))
      add("x-" + std::string(row.name), queue.arguments.*row.field);
  }
  if (queue.type == QueueType::Quorum) {
    add("x-delivery-limit", queue.delivery_limit);
    arguments["x-dead-letter-strategy"] = std::string(name_of(queue.dead_letter_strategy));
    arguments["x-quorum-initial-group-size"] = std::int64_t{7};  // A member on every node.
  }
  return arguments;
}

// A pattern for the broker that matches this name alone.
std::string pattern_for(const std::string& name) {
  std::string pattern = "^";
  for (const char byte : name) {
    pattern += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
  }
  return pattern + "$";
}

}  // namespace

void declare_exchange(Connection& connection, const Design& design, const std::string& name) {
  const Exchange* exchange = find_exchange(design, name);
  if (exchange == nullptr || is_built_in(name)) return;
  HeaderTable arguments;
  if (exchange->alternate_exchange) arguments["alternate-exchange"] = *exchange->alternate_exchange;
  connection.call(AMQP_EXCHANGE_DECLARE_METHOD,
                  amqp_exchange_declare_t{.exchange = bytes_of(name),
                                          .type = bytes_of(name_of(exchange->type)),
                                          .durable = exchange->durable ? 1 : 0,
                                          .arguments = FieldTable(arguments).get()});
}

void bind_exchange(Connection& connection, const Design& design, const Exchange& exchange) {
  for (const Binding& binding : exchange.bindings) {
    connection.call(
        AMQP_EXCHANGE_BIND_METHOD,
        amqp_exchange_bind_t{.destination = bytes_of(exchange.name),
                             .source = bytes_of(binding.exchange),
                             .routing_key = bytes_of(binding.key),
                             .arguments = FieldTable(arguments_of(design, binding)).get()});
  }
}

void declare_queue(Connection& connection, const Design& design, const Queue& queue,
                   HeaderTable arguments) {
  arguments.merge(arguments_of(queue));
  connection.call(AMQP_QUEUE_DECLARE_METHOD,
                  amqp_queue_declare_t{.queue = bytes_of(queue.name),
                                       .durable = is_durable(queue) ? 1 : 0,
                                       .exclusive = queue.exclusive ? 1 : 0,
                                       .auto_delete = queue.auto_delete ? 1 : 0,
                                       .arguments = FieldTable(arguments).get()});
  for (const Binding& binding : queue.bindings) {
    declare_exchange(connection, design, binding.exchange);
    connection.call(
        AMQP_QUEUE_BIND_METHOD,
        amqp_queue_bind_t{.queue = bytes_of(queue.name),
                          .exchange = bytes_of(binding.exchange),
                          .routing_key = bytes_of(binding.key),
                          .arguments = FieldTable(arguments_of(design, binding)).get()});
  }
}

void mirror_queue(const Cluster& cluster, const Queue& queue, const std::vector<unsigned>& nodes) {
  Strings names;
  for (const unsigned node : nodes) names.push_back('"' + Cluster::name_of(node) + '"');
  std::string where =
      fmt::format(R"("ha-mode":"{}")", name_of(queue.ha_mode.value_or(HaMode::All)));
  if (queue.ha_mode == HaMode::Exactly) where += fmt::format(R"(,"ha-params":{})", nodes.size());
  if (queue.ha_mode == HaMode::Nodes) {
    where += fmt::format(R"(,"ha-params":[{}])", fmt::join(names, ","));
  }
  const std::string pattern = pattern_for(queue.name);
  cluster.control({"set_policy", "--apply-to", "queues", pattern, pattern,
                   fmt::format(R"({{{},"ha-sync-mode":"{}","ha-promote-on-failure":"{}"}})", where,
                               name_of(queue.ha_sync_mode), name_of(queue.ha_promote_on_failure))});
}

bool queue_exists(Connection& connection, const std::string& queue) {
  try {
    connection.call(AMQP_QUEUE_BIND_METHOD,
                    amqp_queue_bind_t{.queue = bytes_of(queue),
                                      .exchange = bytes_of("amq.direct"),
                                      .routing_key = bytes_of("ackcheck: are you there?")});
    return true;
  } catch (const Refusal& refusal) {
    return refusal.code() != AMQP_NOT_FOUND;
  }
}

std::optional<Depth> depth_of(Connection& connection, const std::string& queue) {
  try {
    const auto* found = connection.call<amqp_queue_declare_ok_t>(
        AMQP_QUEUE_DECLARE_METHOD, amqp_queue_declare_t{.queue = bytes_of(queue), .passive = 1});
    return Depth{true, found->message_count, found->consumer_count};
  } catch (const Refusal& refusal) {
    return refusal.code() == AMQP_NOT_FOUND ? std::optional(Depth{}) : std::nullopt;
  }
}

void delete_all(Connection& connection, const Design& design) {
  for (const Queue& queue : design.queues) {
    if (queue.exclusive) continue;  // It goes with its owner.
    connection.call(AMQP_QUEUE_DELETE_METHOD, amqp_queue_delete_t{.queue = bytes_of(queue.name)});
  }
  for (const Exchange& exchange : design.exchanges) {
    if (is_built_in(exchange.name)) continue;
    connection.call(AMQP_EXCHANGE_DELETE_METHOD,
                    amqp_exchange_delete_t{.exchange = bytes_of(exchange.name)});
  }
}

}  // namespace ackcheck::conformance
