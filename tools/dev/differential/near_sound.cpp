#include "near_sound.hpp"

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/sim/random.hpp>
#include <algorithm>

namespace ackcheck::differential {
namespace {

// Hands out numbers from some bytes, and zeros once they are used up.
class Draws {
 public:
  explicit Draws(std::span<const std::uint8_t> bytes) {
    for (const std::uint8_t byte : bytes.first(std::min<std::size_t>(bytes.size(), 8))) {
      left_ += byte * scale_;
      scale_ <<= 8U;
    }
  }

  unsigned below(std::size_t count) {
    const auto number = static_cast<unsigned>(left_ % count);
    left_ /= count;
    return number;
  }
  bool flag() { return below(2) == 1; }
  template <class T>
  T pick(std::initializer_list<T> values) {
    return std::data(values)[below(values.size())];
  }
  template <Tabled Enum>
  Enum any() {
    return static_cast<Enum>(below(table_of(Enum{}).size()));
  }

 private:
  std::uint64_t left_ = 0;
  std::uint64_t scale_ = 1;
};

struct Shape {
  // For each work queue, its binding key and the key under which its consumer publishes onward.
  std::vector<std::pair<std::string, std::string>> queues;
  std::vector<std::string> producers;  // The key of each.
  // The messages and faults to draw from. With more, an exact search is mostly too long to wait
  // for.
  std::vector<std::pair<unsigned, unsigned>> bounds;
};

// The likelier ones stand more than once.
const std::vector<Shape>& shapes() {
  static const Shape single = {
      {{"a", ""}}, {"a"}, {{1, 2}, {2, 1}, {1, 2}, {2, 1}, {1, 3}, {1, 1}, {2, 1}, {2, 2}}};
  static const Shape relay = {
      {{"a", "b"}, {"b", ""}}, {"a"}, {{1, 1}, {1, 1}, {1, 1}, {1, 2}, {2, 1}}};
  static const Shape fan = {
      {{"a", ""}, {"a", ""}}, {"a"}, {{1, 1}, {1, 1}, {1, 2}, {1, 1}, {2, 1}}};
  static const Shape apart = {{{"a", ""}, {"b", ""}}, {"a", "b"}, {{1, 1}}};
  static const Shape chain = {{{"a", "b"}, {"b", "c"}, {"c", ""}}, {"a"}, {{1, 1}}};
  static const Shape diamond = {{{"a", "b"}, {"a", "b"}, {"b", ""}}, {"a"}, {{1, 1}}};
  static const Shape shared = {{{"a", ""}}, {"a", "a"}, {{1, 1}}};
  static const std::vector<Shape> all = {single, relay,   fan,    apart,  single, relay,
                                         chain,  diamond, shared, single, relay,  fan,
                                         single, single,  apart,  single};
  return all;
}

HandlerStep publish_to(const std::string& key) {
  return {StepKind::Publish,
          {.exchange = "x",
           .key = key,
           .persistent = true,
           .mandatory = true,
           .confirm = Confirm::Single}};
}

// The work queues come first, each with its consumer. The rest is there for changes to use.
Design sound_design(const Shape& shape, QueueType type) {
  Design design;
  design.exchanges = {{.name = "x", .type = ExchangeType::Topic, .durable = true},
                      {.name = "dead", .type = ExchangeType::Topic, .durable = true},
                      {.name = "spare", .type = ExchangeType::Fanout, .durable = true}};
  const auto add_queue = [&](const std::string& name, const std::string& key) -> Queue& {
    return design.queues.emplace_back(Queue{
        .name = name, .type = type, .durable = true, .bindings = {{"x", key}, {"dead", key}}});
  };
  for (const auto& [key, onward] : shape.queues) {
    const std::string number = std::to_string(design.queues.size());
    add_queue("q" + number, key);
    HandlerSteps handler = {{StepKind::Process}, {StepKind::Ack}};
    if (!onward.empty()) handler.insert(handler.begin() + 1, publish_to(onward));
    design.consumers.push_back({.name = "c" + number,
                                .queue = "q" + number,
                                .ack = AckMode::Manual,
                                .prefetch = 1,
                                .handler = handler,
                                .on_failure = {{StepKind::Requeue}}});
  }
  add_queue("park", "park").bindings.push_back({"spare"});
  Queue& wait = add_queue("wait", "wait");
  wait.message_ttl = 5;
  wait.dead_letter_exchange = "dead";
  wait.dead_letter_routing_key = "a";
  for (const std::string& key : shape.producers) {
    design.producers.push_back({.name = "p" + std::to_string(design.producers.size()),
                                .exchange = "x",
                                .keys = {key},
                                .persistent = true,
                                .mandatory = true,
                                .confirm = Confirm::Async,
                                .retries = kUnlimited,
                                .outbox = true});
  }
  return design;
}

// One change, at the places that its first numbers choose.
class Change {
 public:
  Change(Design& design, std::size_t work_queues, std::span<const std::uint8_t> bytes)
      : design_(design),
        draws_(bytes.subspan(1)),
        kind_(bytes[0]),
        consumer_(design.consumers[draws_.below(work_queues)]),
        queue_(*std::ranges::find(design.queues, consumer_.queue, &Queue::name)),
        spare_queue_(design.queues[work_queues + draws_.below(2)]),
        producer_(design.producers[draws_.below(design.producers.size())]) {}

  void apply() {
    static constexpr auto kKinds = std::to_array({
        &Change::of_broker,
        &Change::of_exchanges,
        &Change::of_producer,
        &Change::of_producer,
        &Change::of_lifetime,
        &Change::of_limits,
        &Change::of_limits,
        &Change::of_dead_letters,
        &Change::of_dead_letters,
        &Change::of_bindings,
        &Change::of_consumer,
        &Change::of_handler,
        &Change::of_handler,
        &Change::of_failure_steps,
        &Change::of_failure_steps,
        &Change::of_publish,
        &Change::of_scope,
        &Change::of_outsider,
    });
    (this->*kKinds.at(kind_ % kKinds.size()))();
  }

 private:
  Queue& any_queue() { return draws_.below(3) == 2 ? spare_queue_ : queue_; }
  std::string any_key() { return draws_.pick({"park", "wait", "park", "a", "b", "nowhere"}); }

  void of_broker() {
    design_.broker.nodes = draws_.pick({3U, 1U, 2U, 3U});
    design_.broker.version = draws_.any<BrokerVersion>();
    if (design_.broker.version != BrokerVersion::V3_13 || queue_.type != QueueType::Classic) return;
    if (draws_.flag()) queue_.ha_mode = HaMode::All;
    queue_.ha_sync_mode = draws_.any<HaSyncMode>();
    queue_.ha_promote_on_failure = draws_.any<HaPromotion>();
  }

  void of_exchanges() {
    Exchange& exchange = design_.exchanges[draws_.below(2)];
    if (draws_.flag()) exchange.alternate_exchange = "spare";
    if (!draws_.flag()) return;
    exchange.durable = false;
    design_.broker.version = draws_.pick({BrokerVersion::V4_1, BrokerVersion::V3_13});
  }

  void of_producer() {
    // clang-format off
    switch (draws_.below(10)) {
      case 0: case 1: producer_.confirm = draws_.any<Confirm>(); break;
      case 2: producer_.persistent = false; break;
      case 3: producer_.mandatory = false; break;
      case 4: case 5: producer_.retries = draws_.pick({0U, 1U, 2U, 4U}); producer_.outbox = draws_.flag(); break;
      case 6: producer_.ignores.insert(draws_.any<Outcome>()); break;
      case 7: producer_.keys.push_back(any_key()); break;
      case 8: producer_.expects = {any_queue().name}; break;
      default: producer_.reconcile = true; producer_.retries = draws_.pick({1U, 0U, kUnlimited});
    }
    // clang-format on
    if (draws_.below(4) == 3) producer_.window = 1;
  }

  void of_lifetime() {
    Queue& queue = any_queue();
    queue.type = draws_.pick({QueueType::Classic, QueueType::Quorum});
    // clang-format off
    switch (draws_.below(8)) {
      case 0: queue.single_active_consumer = true; break;
      case 1: queue.declared_by_consumer = true; break;
      case 2: queue.expires = 1000; break;
      case 3: queue.type = QueueType::Classic; queue.durable = false; break;
      case 4: queue.type = QueueType::Classic; queue.auto_delete = true; break;
      case 5: queue.type = QueueType::Classic; queue.exclusive = draws_.flag(); break;
      default: break;
    }
    // clang-format on
  }

  void of_limits() {
    Queue& queue = any_queue();
    // clang-format off
    switch (draws_.below(6)) {
      case 0: queue.message_ttl = draws_.pick({5, 5, 0}); break;
      case 1: case 2: queue.type = QueueType::Quorum; queue.delivery_limit = draws_.pick({1, 0, 2, -1}); break;
      case 3: queue.max_length_bytes = 1000; queue.overflow = draws_.any<Overflow>(); break;
      default: queue.max_length = draws_.pick({1, 1000, 2, 1000, 0, 60}); queue.overflow = draws_.any<Overflow>();
    }
    // clang-format on
    if (draws_.below(6) == 5) queue.may_drop = EnumSet<DropReason>::all();
  }

  // Queues that draw the same key share their dead-letter queue.
  void of_dead_letters() {
    Queue& queue = any_queue();
    queue.dead_letter_exchange = draws_.pick({"dead", "x", "dead", "spare"});
    queue.dead_letter_routing_key = any_key();
    if (draws_.flag()) consumer_.on_failure = {{StepKind::Reject}};
    if (draws_.below(3) < 2) return;
    queue.type = QueueType::Quorum;
    queue.overflow = Overflow::RejectPublish;
    queue.dead_letter_strategy = DeadLetterStrategy::AtLeastOnce;
  }

  void of_bindings() {
    any_queue().bindings.push_back({"x", draws_.pick({"a", "#", "b", "park"})});
  }

  void of_consumer() {
    // clang-format off
    switch (draws_.below(9)) {
      case 0: consumer_.prefetch = draws_.pick({0U, 2U, 5U}); break;
      case 1: consumer_.instances = draws_.pick({2U, 2U, 3U}); break;
      case 2: consumer_.concurrency = consumer_.prefetch = 2; break;
      case 3: case 4: consumer_.deduplicate = draws_.any<Deduplicate>(); break;
      case 5: consumer_.max_attempts = 1 + draws_.below(3); consumer_.on_exhausted = any_steps(); break;
      case 6: consumer_.stale_acks = StaleAcks::Send; break;
      case 7: consumer_.requeue_method = RequeueMethod::Nack; break;
      default: use_auto_ack();
    }
    // clang-format on
  }

  void use_auto_ack() {
    consumer_.ack = AckMode::Auto;
    std::erase_if(handler(), [](const HandlerStep& step) { return step.kind == StepKind::Ack; });
    consumer_.on_failure =
        draws_.pick<HandlerSteps>({{}, {{StepKind::Retry}}, {publish_to("park")}});
  }

  HandlerSteps& handler() {
    consumer_.handler = handler_of(consumer_);
    return *consumer_.handler;
  }

  HandlerStep any_step() {
    using enum StepKind;
    const StepKind kind = draws_.pick(
        {Ack, Publish, Requeue, Reject, Process, Publish, Retry, AckMultiple, Close, Crash});
    return kind == Publish ? publish_to(any_key()) : HandlerStep{kind};
  }

  HandlerSteps any_steps() {
    HandlerSteps steps;
    for (unsigned count = draws_.pick({1U, 2U, 0U, 2U}); count > 0; --count)
      steps.push_back(any_step());
    return steps;
  }

  // Every order of its steps, with one step more or less.
  void of_handler() {
    HandlerSteps& steps = handler();
    const unsigned edit = draws_.below(4);
    if (edit == 2) steps.push_back(any_step());
    for (std::size_t count = steps.size(); count > 1; --count) {
      std::swap(steps[count - 1], steps[count - 1 - draws_.below(count)]);
    }
    if (edit == 3 && !steps.empty()) steps.pop_back();
  }

  void of_failure_steps() {
    if (draws_.below(4) == 3) {
      consumer_.on_redelivered_failure = any_steps();
    } else {
      consumer_.on_failure = any_steps();
    }
  }

  void of_publish() {
    for (HandlerSteps* steps : {&handler(), &consumer_.on_failure}) {
      for (HandlerStep& step : *steps) {
        if (step.kind != StepKind::Publish) continue;
        // clang-format off
        switch (draws_.below(5)) {
          case 0: step.publish.confirm = Confirm::None; break;
          case 1: step.publish.ignores.insert(draws_.any<Outcome>()); break;
          case 2: step.publish.persistent = false; break;
          case 3: step.publish.mandatory = false; break;
          default: step.publish.key = any_key();
        }
        // clang-format on
      }
    }
  }

  void of_scope() {
    Queue& queue = any_queue();
    if (draws_.flag()) {
      queue.guarantees = GuaranteeSet{};
      return;
    }
    using enum Cause;
    const Violation accepted =
        draws_.pick<Violation>({{AckedUnprocessed, {ActorKind::Consumer, consumer_.name}},
                                {NotWritten, {ActorKind::Queue, queue.name}},
                                {NotSynced, {ActorKind::Queue, queue.name}},
                                {DeliveryLimit, {ActorKind::Queue, queue.name}},
                                {Rejected, {ActorKind::Queue, queue.name}}});
    design_.check.accept.push_back({.finding = accepted.id(), .reason = "it is known"});
  }

  // A second consumer, a reader of a spare queue, or one that only declares the exchanges.
  void of_outsider() {
    Consumer added = {.name = "d" + std::to_string(design_.consumers.size()),
                      .queue = any_queue().name,
                      .ack = draws_.any<AckMode>()};
    if (draws_.below(3) == 2) {
      added.queue = "idle" + added.name;
      design_.queues.push_back(
          {.name = added.queue, .bindings = {{"x", "idle"}, {"dead", "idle"}}});
    }
    design_.consumers.push_back(std::move(added));
  }

  Design& design_;
  Draws draws_;
  std::size_t kind_;
  Consumer& consumer_;
  Queue& queue_;
  Queue& spare_queue_;
  Producer& producer_;
};

void draw_bounds(Draws& draws, const Shape& shape, Check& check) {
  using enum Guarantee;
  const auto [messages, faults] = shape.bounds[draws.below(shape.bounds.size())];
  check.max_faults = faults;
  if (messages != check.messages) give_messages(check, messages);
  check.guarantees = {draws.pick({NoSilentLoss, AtLeastOnce, NoSilentLoss, Progress, NoDuplicates,
                                  messages > 1 ? InOrder : NoSilentLoss})};
  check.faults = {};
  for (unsigned count = 1 + draws.below(3); count > 0; --count)
    check.faults.insert(draws.any<Fault>());
}

}  // namespace

Bytes bytes_from_seed(std::uint64_t seed) {
  Random random(seed);
  Bytes bytes(kBytesOfBounds + kBytesOfChange * (1 + random.below(6)));
  for (std::uint8_t& byte : bytes) byte = random.below(256);
  return bytes;
}

std::optional<Design> near_sound_design(std::span<const std::uint8_t> bytes) {
  if (bytes.size() < kBytesOfBounds) return std::nullopt;
  const Shape& shape = shapes()[bytes[0] % shapes().size()];
  Draws draws(bytes.subspan(2, kBytesOfBounds - 2));
  Design design = sound_design(shape, draws.pick({QueueType::Classic, QueueType::Quorum}));
  draw_bounds(draws, shape, design.check);
  bytes = bytes.subspan(kBytesOfBounds);
  for (std::size_t count = 0; count < kMostChanges && bytes.size() >= kBytesOfChange; ++count) {
    Change(design, shape.queues.size(), bytes.first(kBytesOfChange)).apply();
    bytes = bytes.subspan(kBytesOfChange);
  }
  try {
    validate(design);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return design;
}

bool takes_large_path(std::span<const std::uint8_t> bytes) {
  constexpr unsigned kOneIn = 32;  // Each takes thousands of random runs.
  return bytes.size() > 1 && bytes[1] % kOneIn == 1;
}

}  // namespace ackcheck::differential
