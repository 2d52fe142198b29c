#include <algorithm>

#include "drawing.hpp"

namespace ackcheck::gen {
namespace {

// The settings of one client.
class Settings {
 public:
  Settings(const Constraints& constraints, const Design& design)
      : constraints_(constraints), design_(design) {}

  void draw(const Choices& choices, Producer& producer) const {
    producer.persistent = is_on(choices, Protection::Persistent);
    producer.mandatory = is_on(choices, Protection::Mandatory);
    producer.confirm = Confirm::None;
    producer.window.reset();
    if (is_on(choices, Protection::Confirm)) {
      using enum Confirm;
      producer.confirm = choices.pick<Confirm>("mode", {Single, Batch, Async, Transaction});
      if (producer.confirm == Transaction && !has(Feature::IgnoredFailures) &&
          may_lack_majority()) {
        producer.confirm = Batch;  // T11: the commit would ignore a refusal.
      }
      if (producer.confirm != Single)
        producer.window = choices.maybe<unsigned>("window", 30, {1, 2});
    }
    producer.retries = choices.maybe<unsigned>("retries", 50, {1, 2, kUnlimited}).value_or(0);
    producer.ignores = ignores(choices);
    producer.outbox = choices.flag("outbox", 20);
    producer.reconcile = has(Feature::Reconciliation) && choices.flag("reconcile", 12);
  }

  void draw(const Choices& choices, Consumer& consumer) const {
    consumer = {.name = consumer.name, .queue = consumer.queue, .at = consumer.at};
    if (is_on(choices, Protection::ManualAck)) {
      consumer.ack = AckMode::Manual;
      consumer.prefetch = choices.number("prefetch", 3);
    }
    if (!std::ranges::find(design_.queues, consumer.queue, &Queue::name)->exclusive) {
      // An exclusive queue takes one connection (L9).
      consumer.instances = 1 + choices.number("instances", constraints_.most_instances, 20);
    }
    consumer.concurrency = 1 + choices.number("concurrency", 2, 20);
    if (has(Feature::Handling)) draw_handling(choices, consumer);
  }

 private:
  [[nodiscard]] bool has(Feature feature) const { return constraints_.features.contains(feature); }

  [[nodiscard]] bool is_on(const Choices& choices, Protection protection) const {
    return constraints_.protections.contains(protection) || choices.flag(name_of(protection), 70);
  }

  [[nodiscard]] EnumSet<Outcome> ignores(const Choices& choices) const {
    return has(Feature::IgnoredFailures) ? choices.some<Outcome>("ignores", 10)
                                         : EnumSet<Outcome>{};
  }

  void draw_handling(const Choices& choices, Consumer& consumer) const {
    using enum StepKind;
    const auto steps = [&](std::string_view name, unsigned percent,
                           StepKind usual) -> std::optional<HandlerSteps> {
      if (!choices.flag(name, percent)) return std::nullopt;
      return draw_steps(choices.in(name), usual, consumer.ack);
    };
    consumer.handler = steps("handler", 40, Process);
    consumer.on_failure = steps("on-failure", 60, Publish).value_or(HandlerSteps{});
    consumer.on_redelivered_failure = steps("on-redelivered-failure", 15, Publish);
    consumer.max_attempts = choices.maybe<unsigned>("max-attempts", 20, {1, 2});
    if (consumer.max_attempts) consumer.on_exhausted = steps("on-exhausted", 50, Publish);
    consumer.deduplicate = choices.one<Deduplicate>("deduplicate", 30);
    consumer.stale_acks = choices.one<StaleAcks>("stale-acks", 12);
    consumer.requeue_method = choices.one<RequeueMethod>("requeue-method", 25);
  }

  // Mostly some work and then a settlement, as people write them; now and then anything at all.
  [[nodiscard]] HandlerSteps draw_steps(const Choices& choices, StepKind usual, AckMode ack) const {
    using enum StepKind;
    std::vector<StepKind> kinds;
    if (const auto any =
            choices.maybe<StepKind>("first", 15, {Process, Ack, Publish, Retry, Close, Crash}))
      kinds.push_back(*any);
    if (choices.flag("usual", usual == Process ? 80 : 25)) kinds.push_back(usual);
    if (usual == Process && choices.flag("onward", 35)) kinds.push_back(Publish);
    const std::vector<StepKind> endings =
        usual == Process ? std::vector{Ack, Ack, Ack, AckMultiple, Reject}
                         : std::vector{Requeue, Reject, Ack, Retry, Close, Crash};
    if (const auto last = choices.maybe("last", ack == AckMode::Manual ? 90 : 15, endings))
      kinds.push_back(*last);

    HandlerSteps steps;
    for (const StepKind kind : kinds) {
      const Choices step = choices.in("step", steps.size());
      steps.push_back({kind, kind == Publish ? draw_publish(step) : ackcheck::Publish{}});
    }
    return steps;
  }

  [[nodiscard]] Publish draw_publish(const Choices& choices) const {
    Publish publish = {.exchange = draw_target(choices, constraints_, design_)};
    if (choices.flag("rekeyed", 75)) publish.key = draw_key(choices, publish.exchange, design_);
    publish.persistent = is_on(choices, Protection::Persistent);
    publish.mandatory = is_on(choices, Protection::Mandatory);
    if (is_on(choices, Protection::Confirm)) publish.confirm = Confirm::Single;
    publish.ignores = ignores(choices);
    return publish;
  }

  [[nodiscard]] bool may_lack_majority() const {
    return design_.broker.nodes > 1 &&
           std::ranges::count(design_.queues, QueueType::Quorum, &Queue::type) > 0;
  }

  const Constraints& constraints_;
  const Design& design_;
};

Producer draw_producer(const Choices& choices, const Constraints& constraints,
                       const Design& design) {
  Producer producer = {.exchange = draw_target(choices, constraints, design), .keys = {}};
  for (const auto& [number, member] : choices.list("key", true, 2, 25)) {
    const std::string key = draw_key(member, producer.exchange, design);
    if (std::ranges::count(producer.keys, key) == 0) producer.keys.push_back(key);
  }
  if (std::ranges::count(design.exchanges, ExchangeType::Headers, &Exchange::type) > 0) {
    for (const auto& [number, member] : choices.list("headers", false, 2, 60))
      producer.headers.push_back(member.pick("table", kHeaders));
  }
  if (!constraints.features.contains(Feature::PartialRoutes)) return producer;
  for (const Queue& queue : design.queues) {
    if (choices.in("expects").flag(queue.name, 5)) producer.expects.push_back(queue.name);
  }
  return producer;
}

}  // namespace

void draw_clients(const Choices& choices, const Constraints& constraints, Design& design) {
  for (const auto& [number, member] :
       choices.list("producer", true, constraints.most_producers, 25)) {
    design.producers.push_back(draw_producer(member, constraints, design));
    design.producers.back().name = "p" + std::to_string(number);
  }
  // Each queue is offered a consumer before any is offered a second.
  for (const unsigned round : {1, 2}) {
    for (const Queue& queue : design.queues) {
      if (design.consumers.size() == constraints.most_consumers || (round > 1 && queue.exclusive))
        continue;
      if (!choices.in("reader", round).flag(queue.name, round == 1 ? 85 : 15)) continue;
      design.consumers.push_back(
          {.name = (round == 1 ? "c" : "d") + queue.name.substr(1), .queue = queue.name});
    }
  }
}

void draw_client_settings(const Choices& choices, const Constraints& constraints, Design& design) {
  const Settings settings(constraints, design);
  for (Producer& producer : design.producers)
    settings.draw(choices.in("sender." + producer.name), producer);
  for (Consumer& consumer : design.consumers)
    settings.draw(choices.in("receiver." + consumer.name), consumer);
}

}  // namespace ackcheck::gen
