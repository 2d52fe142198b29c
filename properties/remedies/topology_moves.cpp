// Changes to exchanges, queues and bindings that take more than one setting.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/traces/wording.hpp>

#include "moves.hpp"

namespace ackcheck {
namespace {

std::string unused_name(const Design& design, std::string name) {
  while (has_name(design, name)) name += "_";
  return name;
}

bool exists(const Design& design, const std::string& exchange) {
  return exchange.empty() || exchange.starts_with("amq.") ||
         find_named(design.exchanges, exchange) != nullptr;
}

// A queue that nobody reads, behind a fanout exchange of its own.
std::vector<Edit> parking(const std::string& exchange, const std::string& queue, bool is_quorum) {
  return {addition(Exchange{.name = exchange, .type = ExchangeType::Fanout, .durable = true}),
          addition(Queue{.name = queue,
                         .type = is_quorum ? QueueType::Quorum : QueueType::Classic,
                         .durable = !is_quorum,
                         .bindings = {{exchange}}})};
}

// The bindings that the producer's messages lack: `lacks` is given the queues that each reaches.
template <class Lacks>
std::vector<Binding> missing_bindings(const Design& design, const Producer& producer, Lacks lacks) {
  if (producer.exchange.empty() || !exists(design, producer.exchange)) return {};
  const Topology topology(design);
  const ExchangeType type =
      topology.exchanges()[topology.exchange_index(producer.exchange)].declared.type;
  std::vector<Binding> bindings;
  for (const std::string& key : producer.keys) {
    for (const HeaderTable& headers : header_sets_of(producer)) {
      if (!lacks(topology.reach(producer.exchange, key, headers).queues)) continue;
      const Binding binding = type == ExchangeType::Headers
                                  ? Binding{.exchange = producer.exchange, .headers = headers}
                                  : Binding{.exchange = producer.exchange, .key = key};
      const auto is_same = [&](const Binding& b) {
        return b.key == binding.key && b.headers == binding.headers;
      };
      if (std::ranges::none_of(bindings, is_same)) bindings.push_back(binding);
    }
  }
  return bindings;
}

void offer_bindings(const Queue& queue, const Producer& producer,
                    const std::vector<Binding>& bindings, unsigned effort, Changes& changes) {
  Change change{
      fmt::format("bind {} so that it gets what {} sends", words_for(queue), words_for(producer)),
      {},
      effort};
  for (const Binding& binding : bindings) {
    const std::size_t index = queue.bindings.size() + change.edits.size();
    change.edits.push_back(edit_at(queue, {"bindings", std::to_string(index)}, yaml_of(binding)));
  }
  if (!bindings.empty()) changes.push_back(std::move(change));
}

// The key under which an exchange reaches a queue, if there is a plain one.
std::optional<std::string> key_for(const Queue& queue, const std::string& exchange) {
  if (exchange.empty()) return queue.name;
  for (const Binding& binding : queue.bindings) {
    if (binding.exchange == exchange && binding.key.find_first_of("*#") == std::string::npos) {
      return binding.key;
    }
  }
  return std::nullopt;
}

}  // namespace

bool has_consumer(const Design& design, const Queue& queue) {
  return std::ranges::count(design.consumers, queue.name, &Consumer::queue) > 0;
}

bool has_name(const Design& design, const std::string& name) {
  return find_named(design.queues, name) != nullptr ||
         find_named(design.exchanges, name) != nullptr;
}

void bind_expected_queues(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  for (const Producer& producer : suspects.producers) {
    for (const std::string& name : producer.expects) {
      const Queue* queue = find_named(design.queues, name);
      const auto lacks = [index =
                              queue - design.queues.data()](const std::vector<unsigned>& reached) {
        return std::ranges::count(reached, index) == 0;
      };
      offer_bindings(*queue, producer, missing_bindings(design, producer, lacks), kSetting,
                     changes);
    }
  }
}

void bind_unrouted_keys(const Suspects& suspects, Changes& changes) {
  for (const Producer& producer : suspects.producers) {
    if (!producer.expects.empty()) continue;
    const std::vector<Binding> bindings =
        missing_bindings(suspects.design, producer, std::ranges::empty);
    const std::size_t most = changes.size() + kMostGuesses;
    for (const Queue& queue : suspects.design.queues) {
      const bool is_near =
          queue.bindings.empty() ||
          std::ranges::count(queue.bindings, producer.exchange, &Binding::exchange) > 0;
      if (is_near && changes.size() < most)
        offer_bindings(queue, producer, bindings, kMigration, changes);
    }
  }
}

void correct_keys(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  for (const Producer& producer : suspects.producers) {
    std::vector<std::string> known;
    for (const Queue& queue : design.queues) {
      if (const auto key = key_for(queue, producer.exchange)) known.push_back(*key);
    }
    const Topology topology(design);
    std::vector<std::string> keys;
    std::vector<std::string> corrections;
    for (const std::string& key : producer.keys) {
      const bool is_lost = topology.reach(producer.exchange, key).queues.empty();
      const auto meant = is_lost ? closest(key, {known.begin(), known.end()}) : std::nullopt;
      keys.push_back(yaml_of(std::string(meant.value_or(key))));
      if (meant) corrections.push_back(printable(key) + " to " + printable(*meant));
    }
    if (corrections.empty()) continue;
    changes.push_back(
        {fmt::format("correct the key {} in {}", listed(corrections), words_for(producer)),
         {edit(producer, "keys", "[" + joined(keys) + "]")},
         kNewPart});
  }
}

void correct_exchange_name(const Suspects& suspects, Changes& changes) {
  const auto offer = [&](const auto& owner, const std::string& key, const std::string& name) {
    if (exists(suspects.design, name)) return;
    if (const auto meant = closest(name, names_in(suspects.design.exchanges))) {
      changes.push_back({fmt::format("correct {} to {} in {}", printable(name), printable(*meant),
                                     words_for(owner)),
                         {edit(owner, key, yaml_of(std::string(*meant)))}});
    }
  };
  for (const Producer& producer : suspects.producers)
    offer(producer, "exchange", producer.exchange);
  for (const OnwardPublish& step : suspects.publishes) offer(step, "exchange", step.exchange);
  for (const Queue& queue : suspects.queues) {
    offer(queue, "dead-letter-exchange", queue.dead_letter_exchange.value_or(""));
  }
}

void add_alternate_exchange(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  for (const Exchange& exchange : suspects.exchanges) {
    if (exchange.alternate_exchange && exists(design, *exchange.alternate_exchange)) continue;
    const std::string name =
        exchange.alternate_exchange.value_or(unused_name(design, exchange.name + "-alternate"));
    Change change{
        fmt::format("give {} an alternate exchange with a parking queue", words_for(exchange)),
        parking(name, unused_name(design, exchange.name + "-unroutable"), design.broker.nodes > 1),
        kNewPart};
    if (!exchange.alternate_exchange)
      change.edits.push_back(edit(exchange, "alternate-exchange", yaml_of(name)));
    changes.push_back(std::move(change));
  }
}

void add_parking_queue(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  for (const Queue& queue : suspects.queues) {
    // Parking everything that has waited out a delay would only hide the loss.
    if (queue.type == QueueType::Stream || is_delay_queue(queue, has_consumer(design, queue)))
      continue;
    const auto& present = queue.dead_letter_exchange;
    const std::string own = queue.name + "-dlx";
    if (present == own && find_named(design.queues, queue.name + "-parked") != nullptr) continue;
    const std::string name =
        present && !exists(design, *present) ? *present : unused_name(design, own);
    Change change{
        fmt::format("give {} a dead-letter exchange with a parking queue", words_for(queue)),
        parking(name, unused_name(design, queue.name + "-parked"), queue.type == QueueType::Quorum),
        kNewPart};
    if (present != name) change.edits.push_back(edit(queue, "dead-letter-exchange", yaml_of(name)));
    changes.push_back(std::move(change));
  }
}

// A delay queue is pointed at a queue that is read, and any other at a parking queue.
void redirect_dead_letters(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  for (const Queue& queue : suspects.queues) {
    if (!queue.dead_letter_exchange) continue;
    const bool delays = is_delay_queue(queue, has_consumer(design, queue));
    const std::size_t most = changes.size() + kMostGuesses;
    for (const Queue& target : design.queues) {
      const auto key = key_for(target, *queue.dead_letter_exchange);
      if (!key || key == queue.dead_letter_routing_key || target.name == queue.name) continue;
      if (changes.size() == most) break;
      if (has_consumer(design, target) != delays || (!delays && target.message_ttl)) continue;
      changes.push_back(
          {fmt::format("send the dead letters of {} to {}", words_for(queue), words_for(target)),
           {edit(queue, "dead-letter-routing-key", yaml_of(*key))}});
    }
  }
}

void hold_dead_letters(const Suspects& suspects, Changes& changes) {
  for (const Queue& queue : suspects.queues) {
    if (queue.type != QueueType::Quorum || !queue.dead_letter_exchange || holds_dead_letters(queue))
      continue;
    Change change{
        fmt::format("let {} hold each dead letter until its target has it", words_for(queue))};
    if (queue.dead_letter_strategy != DeadLetterStrategy::AtLeastOnce) {
      change.edits.push_back(edit(queue, "dead-letter-strategy", "at-least-once"));
    }
    if (queue.overflow != Overflow::RejectPublish)
      change.edits.push_back(edit(queue, "overflow", "reject-publish"));
    changes.push_back(std::move(change));
  }
}

void use_quorum_queue(const Suspects& suspects, Changes& changes) {
  for (const Queue& queue : suspects.queues) {
    if (queue.type == QueueType::Quorum) continue;
    Change change{fmt::format("make {} a quorum queue", words_for(queue)),
                  {edit(queue, "type", "quorum")},
                  kMigration};
    for (const auto& [key, is_in_the_way] :
         {std::pair("durable", !queue.durable && queue.origins.contains("durable")),
          {"auto-delete", queue.auto_delete},
          {"exclusive", queue.exclusive},
          {"ha-mode", queue.ha_mode.has_value()}}) {
      if (is_in_the_way) change.edits.push_back(edit(queue, key, "null"));
    }
    changes.push_back(std::move(change));
  }
}

void add_nodes(const Suspects& suspects, Changes& changes) {
  const Broker& broker = suspects.design.broker;
  if (broker.nodes >= 3) return;
  changes.push_back({"run the broker on three nodes", {edit(broker, "nodes", "3")}, kNewPart});
}

// Somebody wanted these limits, so lifting one counts for more than a setting.
void lift_limits(const Suspects& suspects, Changes& changes) {
  const Design& design = suspects.design;
  const VersionRow& version = row_of(design.broker.version);
  for (const Queue& queue : suspects.queues) {
    const auto offer = [&](bool is_set, const std::string& key, const std::string& value = "null") {
      if (!is_set) return;
      changes.push_back({fmt::format("lift the {} of {}", key, words_for(queue)),
                         {edit(queue, key, value)},
                         kMigration});
    };
    offer(queue.message_ttl && !is_delay_queue(queue, has_consumer(design, queue)), "message-ttl");
    offer(queue.max_length.has_value(), "max-length");
    offer(queue.max_length_bytes.has_value(), "max-length-bytes");
    offer(delivery_limit_of(queue, version.value).has_value(), "delivery-limit",
          version.default_delivery_limit ? "-1" : "null");
  }
}

}  // namespace ackcheck
