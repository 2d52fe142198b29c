// The warnings that need no search. The ids in comments are rows of docs/broker-behaviour.md.
#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/message_flow.hpp>
#include <algorithm>
#include <set>

#include "remarks.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostHints = 100;  // Each one looks at every exchange.

constexpr std::size_t kMostArrivals = 1000;  // Keys that are followed out of one queue.

bool settles(const HandlerStep& step) {
  return step.kind == StepKind::Ack || step.kind == StepKind::AckMultiple ||
         step.kind == StepKind::Requeue || step.kind == StepKind::Reject;
}

class Linter {
 public:
  explicit Linter(const Design& design)
      : design_(&design),
        topology_(design),
        arrivals_(design.queues.size()),
        parks_(design.queues.size()),
        edges_from_(topology_.exchanges().size()) {
    for (const Topology::Edge& edge : topology_.edges()) edges_from_[edge.source].push_back(&edge);
  }

  std::vector<Warning> run() {
    warnings_ = design_->notes;
    lint(design_->broker);
    follow_messages();
    lint_coverage();
    for (const Exchange& exchange : design_->exchanges) lint(exchange);
    for (unsigned index = 0; index < design_->queues.size(); ++index) lint_queue(index);
    for (const Producer& producer : design_->producers) lint(producer);
    for (const Consumer& consumer : design_->consumers) lint(consumer);
    return std::move(warnings_);
  }

 private:
  template <class Owner>
  void warn(const char* id, const Owner& owner, std::string_view key, const std::string& text) {
    warnings_.push_back(remark(id, owner, key, text));
  }

  template <class Owner>
  void no_effect(bool applies, const Owner& owner, std::string_view key, std::string_view when) {
    if (applies) warn("no-effect", owner, key, fmt::format("{} does nothing {}", key, when));
  }

  [[nodiscard]] unsigned index_of(const Consumer& consumer) const {
    return topology_.queue_index(consumer.queue).value_or(0);
  }

  [[nodiscard]] const Topology::ExchangeNode& node_of(const std::string& name) const {
    return topology_.exchanges()[topology_.exchange_index(name)];
  }

  // Whether a message that is routed this way is sure to reach nothing.
  [[nodiscard]] bool is_dead_end(const Topology::Reach& reach) const {
    return reach.queues.empty() && reach.alternate_queues.empty() && !topology_.is_opaque(reach);
  }

  // Works out with which keys messages can arrive in each queue, and which queues park failures.
  void follow_messages() {
    using enum MessageFlow::By;
    MessageFlow flow(*design_, topology_, kMostArrivals);
    Indexes sends;
    for (const Producer& producer : design_->producers) {
      for (const std::string& key : producer.keys) {
        for (const HeaderTable& headers : header_sets_of(producer)) {
          sends.push_back(flow.send({producer.exchange, key, headers}));
        }
      }
    }
    const auto note = [&](const MessageFlow::Step& step) {
      if (step.to.queue != kNone) arrivals_[step.to.queue].insert(step.to.address);
      if (step.edge.by == FailureSteps ||
          (step.edge.by == DeadLetter && !delays(step.from.queue))) {
        for (const unsigned queue : step.to.reach.all_queues()) parks_[queue] = true;
      }
    };
    flow.walk(sends, [](const MessageFlow::Step& /*step*/) { return true; }, note);
  }

  [[nodiscard]] bool delays(unsigned queue) const {
    return is_delay_queue(design_->queues[queue], !topology_.consumers_of(queue).empty());
  }

  template <class Owner>
  bool lint_missing(const Owner& owner, std::string_view key, const std::string& exchange) {
    if (node_of(exchange).exists) return false;
    const auto [hint, is_new] = hints_.try_emplace(exchange);
    if (is_new && hints_.size() <= kMostHints)
      hint->second = did_you_mean(exchange, names_in(design_->exchanges));
    const std::string_view role = key.ends_with("-exchange") ? key : "exchange";
    warn("missing-exchange", owner, key,
         fmt::format("the {} {} is not declared{}", role, in_quotes(exchange), hint->second));
    return true;
  }

  // A design on a large export easily says less than it seems to.
  void lint_coverage() {
    const auto is_idle = [](const std::set<Address>& arrived) { return arrived.empty(); };
    const auto idle = std::ranges::count_if(arrivals_, is_idle);
    if (design_->producers.empty() || idle < 3 || 2 * idle <= std::ssize(arrivals_)) return;
    const auto first = std::ranges::find_if(arrivals_, is_idle) - arrivals_.begin();
    warn("unreached-queues", design_->queues[first], "",
         fmt::format(
             "no producer reaches this queue or {} others, so the verdict says nothing about them",
             idle - 1));
  }

  void lint(const Broker& broker) {
    if (broker.older_version.empty()) return;
    warn("older-version", broker, "version",
         fmt::format("RabbitMQ {} is modelled as {}", broker.older_version,
                     name_of(broker.version)));
  }

  template <class Owner>
  void lint_bindings(const Owner& owner) {
    for (std::size_t index = 0; index < owner.bindings.size(); ++index) {
      const Binding& binding = owner.bindings[index];
      const Exchange& source = node_of(binding.exchange).declared;
      if (!source.unknown.empty()) continue;
      const auto say = [&](const std::string& text) {
        warn("no-effect", owner, item_key("bindings", index), text);
      };
      if (source.type != ExchangeType::Headers && !binding.headers.empty()) {
        say(fmt::format("headers do nothing in a binding to the {} {}", name_of(source.type),
                        title_of(source)));
      }
      const bool has_wildcard = binding.key.find_first_of("*#") != std::string::npos;
      if (source.type == ExchangeType::Direct && has_wildcard) {
        // Only a topic exchange has wildcards (P13).
        say(fmt::format("the direct {} takes the key {} literally", title_of(source),
                        in_quotes(binding.key)));
      }
    }
  }

  void lint(const Exchange& exchange) {
    if (exchange.alternate_exchange) {
      lint_missing(exchange, "alternate-exchange", *exchange.alternate_exchange);
    }
    lint_bindings(exchange);
  }

  void lint_queue(unsigned index) {
    const Queue& queue = design_->queues[index];
    lint_bindings(queue);
    lint_mirrors(queue);
    for (const QueueArgumentRow& row : kQueueArguments) {
      no_effect(queue.arguments.*row.field && !row.types.contains(queue.type), queue, row.name,
                fmt::format("with type: {}", name_of(queue.type)));
    }
    if (queue.type == QueueType::Stream) {
      lint_stream(queue);
      return;
    }
    lint_limits(queue);
    lint_dead_letter_route(index);
    if (parks_[index] && topology_.consumers_of(index).empty() && queue.unknown.empty() &&
        !delays(index)) {
      warn("unread-parking", queue, "",
           "failed messages are parked here and no consumer reads them; make sure that someone "
           "watches its length");
    }
  }

  void lint_stream(const Queue& queue) {
    constexpr std::string_view kWhen = "on a stream";
    no_effect(queue.message_ttl.has_value(), queue, "message-ttl", kWhen);
    no_effect(queue.expires.has_value(), queue, "expires", kWhen);
    no_effect(queue.max_length.has_value(), queue, "max-length", kWhen);
    no_effect(queue.overflow != Overflow::DropHead, queue, "overflow", kWhen);
    no_effect(queue.delivery_limit.has_value(), queue, "delivery-limit", kWhen);
    no_effect(queue.dead_letter_exchange.has_value(), queue, "dead-letter-exchange", kWhen);
  }

  void lint_mirrors(const Queue& queue) {
    if (queue.ha_mode) {
      // Other queues skip the policy (L17).
      no_effect(queue.type != QueueType::Classic || queue.exclusive, queue, "ha-mode",
                "except on a classic queue that is not exclusive");
      no_effect(design_->broker.nodes == 1, queue, "ha-mode", "on one node; set broker.nodes");
      no_effect(queue.ha_mode == HaMode::All && queue.ha_params, queue, "ha-params",
                "with ha-mode: all");
      return;
    }
    constexpr std::string_view kWhen = "without ha-mode";
    no_effect(queue.ha_params.has_value(), queue, "ha-params", kWhen);
    no_effect(queue.ha_sync_mode != HaSyncMode::Manual, queue, "ha-sync-mode", kWhen);
    no_effect(queue.ha_promote_on_failure != HaPromotion::Always, queue, "ha-promote-on-failure",
              kWhen);
  }

  void lint_limits(const Queue& queue) {
    const bool quorum = queue.type == QueueType::Quorum;
    const bool at_least_once = queue.dead_letter_strategy == DeadLetterStrategy::AtLeastOnce;
    no_effect(!quorum && queue.delivery_limit, queue, "delivery-limit", "on a classic queue");
    no_effect(!quorum && at_least_once, queue, "dead-letter-strategy", "on a classic queue");
    // At-least-once needs both (D6).
    no_effect(quorum && at_least_once && !holds_dead_letters(queue), queue, "dead-letter-strategy",
              queue.dead_letter_exchange ? "without overflow: reject-publish"
                                         : "without a dead-letter-exchange");
    no_effect(queue.dead_letter_routing_key && !queue.dead_letter_exchange, queue,
              "dead-letter-routing-key", "without a dead-letter-exchange");
    if (overflow_of(queue) != queue.overflow) {
      // A quorum queue lacks one kind of overflow (L5).
      warn("no-effect", queue, "overflow",
           "a quorum queue takes overflow: reject-publish-dlx for drop-head");
    } else {
      no_effect(queue.overflow != Overflow::DropHead && !queue.max_length &&
                    !queue.max_length_bytes && !at_least_once,
                queue, "overflow", "without max-length or max-length-bytes");
    }
    if (queue.delivery_limit.value_or(0) < 0 && delivery_limit_of(queue, design_->broker.version)) {
      // A negative limit means none only from 4.0 on (D9).
      warn("no-effect", queue, "delivery-limit",
           "before 4.0 a negative delivery-limit does not lift the limit, but acts like 0");
    }
  }

  void lint_dead_letter_route(unsigned index) {
    const Queue& queue = design_->queues[index];
    if (!queue.dead_letter_exchange) return;
    const std::string& name = *queue.dead_letter_exchange;
    if (lint_missing(queue, "dead-letter-exchange", name)) return;
    const Topology::ExchangeNode& node = node_of(name);
    const auto say = [&](const std::string& text) {
      warn("dead-letter-no-route", queue, "dead-letter-exchange",
           fmt::format("the dead-letter-exchange {} has {}", in_quotes(name), text));
    };
    if (edges_from_[topology_.exchange_index(name)].empty() && !node.alternate &&
        node.declared.unknown.empty()) {
      say("no bindings");
      return;
    }
    // The broker adds headers of its own to a dead letter, and those may match.
    if (node.declared.type == ExchangeType::Headers) return;
    std::set<Address> arrivals = arrivals_[index];
    if (arrivals.empty() && queue.dead_letter_routing_key) arrivals.emplace();
    for (const Address& arrived : arrivals) {
      const auto [exchange, key, headers] = dead_letter_address(queue, arrived).value();
      if (is_dead_end(topology_.reach(name, key, headers))) {
        say("no route for the key " + in_quotes(key));
        return;
      }
    }
  }

  void lint(const Producer& producer) {
    lint_missing(producer, "exchange", producer.exchange);
    const bool waits = producer.confirm != Confirm::None;
    no_effect(producer.window && window_of(producer) != producer.window, producer, "window",
              fmt::format("with confirm: {}", name_of(producer.confirm)));
    no_effect(producer.retries > 0 && !waits && !producer.reconcile, producer, "retries",
              "without confirms, since no failure is noticed");
  }

  void lint(const Consumer& consumer) {
    const bool automatic = consumer.ack == AckMode::Auto;
    // Auto-ack knows no limit (K1).
    no_effect(automatic && consumer.prefetch > 0, consumer, "prefetch", "with ack: auto");
    no_effect(consumer.on_exhausted && !consumer.max_attempts, consumer, "on-exhausted",
              "without max-attempts");
    if (automatic && design_->queues[index_of(consumer)].type == QueueType::Stream) {
      // A stream needs manual acks (K15).
      warn("closes-channel", consumer, "ack",
           "the broker closes the connection of a consumer that reads a stream with ack: auto");
    }
    for_each_step_list(consumer, [&](std::string_view key, const HandlerSteps& steps) {
      lint_steps(consumer, key, steps);
    });
  }

  void lint_steps(const Consumer& consumer, std::string_view key, const HandlerSteps& steps) {
    const bool automatic = consumer.ack == AckMode::Auto;
    if (std::ranges::count_if(steps, settles) > (automatic ? 0 : 1)) {
      // A tag can be settled only once (K6).
      warn("closes-channel", consumer, key,
           fmt::format("{} settles a delivery {}, so the broker closes the channel", key,
                       automatic ? "that ack: auto has already settled" : "twice"));
    }
    for (std::size_t index = 0; index < steps.size(); ++index) {
      const auto& [kind, publish] = steps[index];
      const std::string at = item_key(key, index);
      if ((kind == StepKind::Retry || kind == StepKind::Crash) && index + 1 < steps.size()) {
        warn("no-effect", consumer, at,
             fmt::format("the steps after {} in {} never run", name_of(kind), key));
      }
      if (kind != StepKind::Publish) continue;
      if (key != "on-exhausted" || consumer.max_attempts) {
        lint_missing(consumer, at, publish.exchange);
      }
      if (publish.mandatory && publish.confirm == Confirm::None) {
        warn("no-effect", consumer, at,
             "mandatory does nothing in a publish step without confirm: single");
      }
    }
  }

  const Design* design_;
  Topology topology_;
  std::vector<std::set<Address>> arrivals_;  // Per queue, as is the next.
  std::vector<bool> parks_;
  std::vector<std::vector<const Topology::Edge*>> edges_from_;
  std::map<std::string, std::string> hints_;  // By the name of a missing exchange.
  std::vector<Warning> warnings_;
};

}  // namespace

std::vector<Warning> lint(const Design& design) { return Linter(design).run(); }

std::vector<std::string> provenance_of(const Design& design, const std::string& queue) {
  const auto found = std::ranges::find(design.queues, queue, &Queue::name);
  return found == design.queues.end() ? std::vector<std::string>{} : provenance_of(*found);
}

std::vector<std::string> provenance_of(const Queue& queue) {
  std::vector<std::string> lines;
  for (const auto& [key, origin] : queue.origins) {
    if (origin.source.empty() || origin.source.starts_with("--set")) continue;
    lines.push_back(fmt::format("{} comes from {}", key, origin.source));
    if (origin.policy) lines.back() += fmt::format(" ({}:{})", origin.at.file, origin.at.line);
  }
  std::ranges::copy(queue.hidden_policies, std::back_inserter(lines));
  return lines;
}

}  // namespace ackcheck
