#include "random_design.hpp"

#include <fmt/format.h>

#include <ackcheck/model/diagnostics.hpp>

#include "dice.hpp"

namespace ackcheck::broker {
namespace {

using Limit = std::optional<std::int64_t>;
constexpr std::int64_t kShortTtl = 60;  // Milliseconds.

class Designer {
 public:
  Designer(std::uint64_t seed, const Broker& broker) : seed_(seed), broker_(broker), dice_(seed) {}

  Design draw() {
    design_ = {.broker = broker_};
    design_.check.messages = 3 + dice_.below(2);
    design_.check.max_faults = kUnlimited;
    name_all(design_.exchanges, "x", dice_.one_of({1U, 2U, 2U, 3U}));
    name_all(design_.queues, "q", dice_.one_of({1U, 2U, 2U, 3U}));
    name_all(design_.producers, "p", dice_.one_of({1U, 1U, 2U}));
    name_all(design_.consumers, "c", dice_.one_of({1U, 1U, 2U}));
    for (Exchange& exchange : design_.exchanges) {
      exchange.type = dice_.among(kExchangeTypeNames).value;
    }
    for (Exchange& exchange : design_.exchanges) draw(exchange);
    for (Queue& queue : design_.queues) draw(queue);
    for (Producer& producer : design_.producers) draw(producer);
    for (Consumer& consumer : design_.consumers) draw(consumer);
    return design_;
  }

 private:
  template <class Thing>
  void name_all(std::vector<Thing>& things, std::string_view letter, unsigned count) {
    for (unsigned i = 1; i <= count; ++i) {
      things.push_back({.name = fmt::format("{}{}-{}", letter, i, seed_)});
    }
  }

  std::string key() { return dice_.one_of({"a", "a", "a", "a.b", ""}); }

  HeaderTable headers() {
    return dice_.one_of<HeaderTable>({{{"k", std::int64_t{1}}},
                                      {{"k", std::int64_t{1}}, {"j", true}},
                                      {{"k", std::string("1")}},
                                      {}});
  }

  std::string exchange_name() {
    return dice_.percent(6) ? kMissingExchange : dice_.among(design_.exchanges).name;
  }

  // An exchange, and a key that has a fair chance there.
  std::pair<std::string, std::string> address() {
    if (dice_.percent(45)) return {"", dice_.among(design_.queues).name};
    return {exchange_name(), key()};
  }

  Binding binding() {
    const Exchange& source = dice_.among(design_.exchanges);
    Binding drawn{.exchange = source.name, .key = key()};
    if (source.type == ExchangeType::Topic) drawn.key = dice_.one_of({"#", "a.#", "*", "a.*", "a"});
    if (source.type == ExchangeType::Headers) {
      drawn.match = dice_.one_of({HeaderMatch::All, HeaderMatch::Any});
      drawn.headers = headers();
    }
    return drawn;
  }

  void draw(Exchange& exchange) {
    exchange.durable = dice_.percent(80);
    if (dice_.percent(25)) exchange.alternate_exchange = exchange_name();
    if (dice_.percent(25)) exchange.bindings.push_back(binding());
  }

  void draw(Queue& queue) {
    for (unsigned left = dice_.one_of({1U, 2U, 2U, 3U}); left > 0; --left) {
      queue.bindings.push_back(binding());
    }
    const bool is_first = &queue == &design_.queues.front();  // It always has a consumer.
    if (!is_first && broker_.nodes == 1 && dice_.percent(8)) {
      queue.type = QueueType::Stream;
      return;
    }
    queue.type = dice_.one_of({QueueType::Classic, QueueType::Quorum});
    queue.durable = queue.type == QueueType::Quorum || dice_.percent(80);
    if (dice_.percent(15)) queue.message_ttl = dice_.one_of<Limit>({0, kShortTtl, kShortTtl});
    if (dice_.percent(35)) queue.max_length = dice_.one_of<Limit>({0, 1, 1, 1, 2, 2});
    queue.overflow = dice_.among(kOverflowNames).value;
    if (dice_.percent(55)) {
      const auto [exchange, routing_key] = address();
      queue.dead_letter_exchange = exchange;
      if (exchange.empty() || dice_.percent(50)) queue.dead_letter_routing_key = routing_key;
    }
    if (queue.type == QueueType::Quorum) {
      queue.delivery_limit = dice_.one_of<Limit>({{}, {}, -1, 0, 1, 1, 2});
      queue.dead_letter_strategy = dice_.among(kDeadLetterStrategyNames).value;
    }
  }

  void draw(Producer& producer) {
    const auto [exchange, routing_key] = address();
    producer.exchange = exchange;
    producer.keys = {routing_key};
    if (dice_.percent(60)) {
      producer.keys.push_back(exchange.empty() ? design_.queues.front().name : key());
    }
    producer.headers = {headers()};
    if (&producer == &design_.producers.front()) feed_first_queue(producer);
    producer.persistent = dice_.percent(70);
    producer.mandatory = dice_.percent(60);
    producer.confirm = dice_.among(kConfirmNames).value;
    if (producer.confirm > Confirm::Single && dice_.percent(60)) {
      producer.window = 1 + dice_.below(3);
    }
    if (producer.confirm != Confirm::None) producer.retries = dice_.below(2);
  }

  // Otherwise most consumers would get nothing.
  void feed_first_queue(Producer& producer) {
    if (dice_.percent(20)) return;
    Queue& queue = design_.queues.front();
    if (producer.exchange.empty()) producer.keys.front() = queue.name;
    if (producer.exchange.empty() || producer.exchange == kMissingExchange) return;
    queue.bindings.push_back({.exchange = producer.exchange, .key = producer.keys.front()});
  }

  HandlerSteps steps(std::initializer_list<std::initializer_list<StepKind>> choices) {
    HandlerSteps drawn;
    for (const StepKind kind : dice_.among(choices)) {
      HandlerStep& step = drawn.emplace_back(HandlerStep{.kind = kind});
      if (kind != StepKind::Publish) continue;
      std::tie(step.publish.exchange, step.publish.key) = address();
      step.publish.persistent = dice_.percent(70);
      step.publish.mandatory = dice_.percent(50);
      step.publish.confirm = dice_.one_of({Confirm::None, Confirm::Single});
    }
    return drawn;
  }

  void draw(Consumer& consumer) {
    using enum StepKind;
    const bool is_first = &consumer == &design_.consumers.front();
    Queue& queue = design_.queues.at(is_first ? 0 : dice_.below(design_.queues.size()));
    consumer.queue = queue.type == QueueType::Stream ? design_.queues.front().name : queue.name;
    consumer.instances = dice_.one_of({1U, 1U, 2U});
    if (is_first) draw_lifetime(queue);
    if (queue.exclusive) consumer.instances = 1;
    if (dice_.percent(20)) return;
    consumer.ack = AckMode::Manual;
    consumer.prefetch = dice_.below(3);
    consumer.concurrency = dice_.one_of({1U, 1U, 2U});
    consumer.handler = steps({{Process, Ack},
                              {Process, Ack},
                              {Process, Ack},
                              {Process, AckMultiple},
                              {Process},
                              {Process, Reject},
                              {Process, Requeue},
                              {Process, Ack, Ack},
                              {Process, Publish, Ack}});
    consumer.on_failure =
        steps({{}, {Requeue}, {Requeue}, {Reject}, {Reject}, {Close}, {Crash}, {Publish, Ack}});
    consumer.stale_acks = dice_.among(kStaleAcksNames).value;
    consumer.requeue_method = dice_.among(kRequeueMethodNames).value;
  }

  void draw_lifetime(Queue& queue) {
    queue.declared_by_consumer = dice_.percent(8);
    queue.single_active_consumer = dice_.percent(15);
    if (queue.type != QueueType::Classic) return;
    queue.auto_delete = dice_.percent(12);
    queue.exclusive = dice_.percent(8);
  }

  std::uint64_t seed_;
  Broker broker_;
  Dice dice_;
  Design design_;
};

}  // namespace

Design random_design(std::uint64_t seed, const Broker& broker) {
  Designer designer(seed, broker);
  while (true) {
    try {
      Design design = designer.draw();
      validate(design);
      return design;
    } catch (const InputError&) {
      continue;  // Such as a second consumer of an exclusive queue.
    }
  }
}

}  // namespace ackcheck::broker
