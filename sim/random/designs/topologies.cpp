#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <algorithm>

#include "drawing.hpp"

namespace ackcheck::gen {
namespace {

std::vector<std::string> exchange_names(const Design& design) {
  std::vector<std::string> names;
  for (const Exchange& exchange : design.exchanges) names.push_back(exchange.name);
  return names;
}

ExchangeType type_of(const Design& design, const std::string& exchange) {
  return std::ranges::find(design.exchanges, exchange, &Exchange::name)->type;
}

std::vector<Binding> draw_bindings(const Choices& owner, const Design& design, unsigned percent) {
  std::vector<Binding> bindings;
  if (design.exchanges.empty()) return bindings;
  for (const auto& [number, choices] : owner.list("binding", false, 2, percent)) {
    Binding& binding =
        bindings.emplace_back(Binding{choices.pick("exchange", exchange_names(design))});
    const ExchangeType type = type_of(design, binding.exchange);
    if (type == ExchangeType::Direct) binding.key = kKeys[choices.number("key", kKeys.size(), 30)];
    if (type == ExchangeType::Topic)
      binding.key = choices.pick<std::string>("key", {"a", "a.#", "#", "*", "*.b"});
    if (type != ExchangeType::Headers) continue;
    binding.match = choices.one<HeaderMatch>("match", 50);
    binding.headers = choices.maybe("headers", 80, kHeaders).value_or(HeaderTable{});
    if (choices.flag("presence", 15)) binding.headers["kind"] = {};
  }
  return bindings;
}

void draw_exchanges(const Choices& all, const Constraints& constraints, Design& design) {
  const auto has = [&](Feature feature) { return constraints.features.contains(feature); };
  const auto members = all.list("exchange", false, constraints.most_exchanges, 70);
  for (const auto& [number, choices] : members) {
    design.exchanges.push_back(
        {.name = "x" + std::to_string(number) + std::string(constraints.suffix),
         .type = choices.one<ExchangeType>("type", 75),
         .durable = !has(Feature::ShortLived) || choices.flag("durable", 70)});
  }
  std::vector<std::string> alternates = exchange_names(design);
  alternates.emplace_back(kMissingExchange);
  for (std::size_t at = 0; at < members.size(); ++at) {
    const Choices& choices = members[at].second;
    Exchange& exchange = design.exchanges[at];
    exchange.alternate_exchange = choices.maybe("alternate", 20, alternates);
    exchange.bindings = draw_bindings(choices, design, 15);
    exchange.internal = at > 0 && choices.flag("internal", 10);
    if (has(Feature::Scoping) && choices.flag("unknown", 2)) exchange.unknown = "a plugin";
  }
}

void draw_limits(const Choices& choices, const Design& design, const Constraints& constraints,
                 Queue& queue) {
  queue.message_ttl = choices.maybe<std::int64_t>("ttl", 20, {1000, 0});
  queue.expires = choices.maybe<std::int64_t>("expires", 8, {1000});
  queue.max_length = choices.maybe<std::int64_t>("max-length", 25, {1, 2, 0});
  queue.max_length_bytes = choices.maybe<std::int64_t>("max-length-bytes", 5, {1000, 0});
  queue.overflow = choices.one<Overflow>("overflow", 40);
  queue.may_drop = choices.some<DropReason>("may-drop", 8);
  if (queue.type == QueueType::Quorum)
    queue.delivery_limit = choices.maybe<std::int64_t>("delivery-limit", 70, {1, 0, -1});
  for (const QueueArgumentRow& row : kQueueArguments) {
    if (!row.types.contains(queue.type)) continue;
    queue.arguments.*row.field =
        choices.maybe<std::int64_t>(row.name, 5, {row.least + 1, row.most});
  }
  if (!choices.flag("dead-letters", 40)) return;
  const Choices route = choices.in("dead-letter");
  queue.dead_letter_exchange = draw_target(route, constraints, design);
  if (route.flag("rekeyed", 70))
    queue.dead_letter_routing_key = draw_key(route, *queue.dead_letter_exchange, design);
  if (queue.type == QueueType::Quorum && route.flag("at-least-once", 50)) {
    queue.dead_letter_strategy = DeadLetterStrategy::AtLeastOnce;
    // At-least-once does nothing without reject-publish (D6).
    if (route.flag("effective", 80)) queue.overflow = Overflow::RejectPublish;
  }
}

void draw_classic(const Choices& choices, const Constraints& constraints, const Broker& broker,
                  Queue& queue) {
  const VersionRow& version = row_of(broker.version);
  const bool is_protected = constraints.protections.contains(Protection::DurableQueue);
  if (constraints.features.contains(Feature::ShortLived)) {
    queue.auto_delete = choices.flag("auto-delete", 10);
    queue.exclusive = !is_protected && choices.flag("exclusive", 8);  // It is never durable (R3).
  }
  queue.durable = is_protected || !version.allows_transient_queues || choices.flag("durable", 70);
  if (!constraints.features.contains(Feature::Mirrors) || !version.has_mirrors) return;
  queue.ha_mode =
      choices.maybe<HaMode>("ha-mode", 60, {HaMode::All, HaMode::Exactly, HaMode::Nodes});
  if (!queue.ha_mode) return;
  if (queue.ha_mode != HaMode::All) queue.ha_params = 2;
  queue.ha_sync_mode = choices.one<HaSyncMode>("ha-sync-mode", 50);
  queue.ha_promote_on_failure = choices.one<HaPromotion>("ha-promote-on-failure", 50);
}

void draw_queue(const Choices& choices, const Constraints& constraints, const Design& design,
                Queue& queue) {
  const auto has = [&](Feature feature) { return constraints.features.contains(feature); };
  if (has(Feature::Clusters) && choices.flag("quorum", 30)) queue.type = QueueType::Quorum;
  if (has(Feature::Streams) && choices.flag("stream", 4)) queue.type = QueueType::Stream;
  if (queue.type == QueueType::Classic) draw_classic(choices, constraints, design.broker, queue);
  queue.bindings = draw_bindings(choices, design, 75);
  queue.single_active_consumer = choices.flag("single-active-consumer", 15);
  queue.declared_by_consumer = has(Feature::ShortLived) && choices.flag("late", 8);
  if (has(Feature::Limits)) draw_limits(choices, design, constraints, queue);
  if (!has(Feature::Scoping)) return;
  if (!constraints.guarantees && choices.flag("own-guarantees", 8))
    queue.guarantees = choices.some<Guarantee>("guarantees", 30);
  if (choices.flag("unknown", 2)) queue.unknown = "a shovel";
  if (choices.flag("hidden-policies", 3))
    queue.hidden_policies = {"another policy has a higher priority"};
}

// Returns whether it added a binding.
bool bind_missed_queue(const Producer& producer, Design& design) {
  const Topology topology(design);
  const std::vector<unsigned> caught =
      topology.reach(producer.exchange, topology.wrong_key()).queues;
  if (caught.empty()) return false;
  for (const std::string& key : producer.keys) {
    for (const HeaderTable& headers : header_sets_of(producer)) {
      for (const unsigned queue : topology.reach(producer.exchange, key, headers).queues) {
        if (std::ranges::count(caught, queue) > 0) continue;
        const bool is_topic = type_of(design, producer.exchange) == ExchangeType::Topic;
        design.queues[queue].bindings.push_back({producer.exchange, is_topic ? "#" : ""});
        return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string draw_target(const Choices& choices, const Constraints& constraints,
                        const Design& design) {
  if (constraints.features.contains(Feature::PartialRoutes) && choices.flag("missing", 4))
    return std::string(kMissingExchange);
  std::vector<std::string> open;
  for (const Exchange& exchange : design.exchanges) {
    if (!exchange.internal) open.push_back(exchange.name);
  }
  return choices.maybe("exchange", 75, open).value_or("");
}

std::string draw_key(const Choices& choices, const std::string& exchange, const Design& design) {
  if (!exchange.empty() || design.queues.empty())
    return kKeys[choices.number("key", kKeys.size(), 30)];
  return design.queues[choices.number("key", design.queues.size())].name;
}

void draw_topology(const Choices& choices, const Constraints& constraints, Design& design) {
  const bool any_cluster = constraints.features.contains(Feature::Clusters);
  if (constraints.version) {
    design.broker.version = *constraints.version;
  } else if (any_cluster) {
    using enum BrokerVersion;
    design.broker.version =
        choices.maybe<BrokerVersion>("version", 55, {V3_13, V3_13, V3_13, V4_0, V4_1, V4_3})
            .value_or(V4_2);
  }
  design.broker.nodes =
      constraints.nodes ? *constraints.nodes : 1 + choices.number("nodes", any_cluster ? 3 : 1, 35);
  draw_exchanges(choices, constraints, design);
  const auto members = choices.list("queue", true, constraints.most_queues, 55);
  for (const auto& [number, member] : members)
    design.queues.push_back(
        {.name = "q" + std::to_string(number) + std::string(constraints.suffix)});
  for (std::size_t at = 0; at < members.size(); ++at)
    draw_queue(members[at].second, constraints, design, design.queues[at]);
}

void close_partial_routes(Design& design) {
  const auto binds = [&](const Producer& producer) { return bind_missed_queue(producer, design); };
  while (std::ranges::any_of(design.producers, binds)) {
  }
}

}  // namespace ackcheck::gen
