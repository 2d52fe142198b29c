#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>

#include "../design/remarks.hpp"
#include "records.hpp"

namespace ackcheck::formats {
namespace {

constexpr std::string_view kForever = "forever";
constexpr std::string_view kNoLimit = "unlimited";

constexpr std::string_view kABinding = "a binding";
constexpr std::string_view kAnExchange = "an exchange";
constexpr std::string_view kAQueue = "a queue";
constexpr std::string_view kAProducer = "a producer";
constexpr std::string_view kAPublish = "a publish step";
constexpr std::string_view kAConsumer = "a consumer";
constexpr std::string_view kTheBroker = "broker";
constexpr std::string_view kAnAcceptance = "an entry of accept";
constexpr std::string_view kTheCheck = "check";
constexpr std::string_view kTheTiming = "timing";
constexpr std::string_view kADesign = "a design";

constexpr std::int64_t kTenYears = 315'360'000'000;  // The broker's longest timer, in ms.

template <std::size_t number>
Setting<Queue> argument_setting() {
  using How = Codec<std::optional<std::int64_t>>;
  static constexpr QueueArgumentRow kRow = kQueueArguments[number];
  return {{kRow.name, kRow.help, {kRow.least, kRow.most}, false, How::schema, How::write({})},
          [](const Node& node, Queue& queue) { queue.arguments.*kRow.field = How::read(node); },
          [](const Queue& queue) { return How::write(queue.arguments.*kRow.field); },
          [](const Queue& queue) { return queue.arguments.*kRow.field; }};
}

template <std::size_t... numbers>
Table<Queue> with_arguments(std::index_sequence<numbers...> /*all*/, Table<Queue> rows) {
  (rows.push_back(argument_setting<numbers>()), ...);
  return rows;
}

}  // namespace

// clang-format off
template <> const Table<Binding>& table<Binding>() {
  static const Table<Binding> rows = {
    required(setting<&Binding::exchange>("exchange", "The exchange that messages come from.")),
    setting<&Binding::key>("key", "The binding key, or a pattern on a topic exchange."),
    setting<&Binding::match>("match", "How many of the headers must match (x-match)."),
    setting<&Binding::headers>("headers", "The criteria on a headers exchange; null tests for presence."),
  };
  return rows;
}
// clang-format on

template <>
struct Codec<Binding> : Record<Binding, kABinding> {
  // Client code passes x-match among the headers, so people write it there.
  static Binding read(const Node& node) {
    Binding binding = Record::read(node);
    for (const Node& member : node.items) {
      if (const Node* match = member.find("x-match")) {
        if (node.find("match") != nullptr) match->fail("give either match or x-match, not both");
        binding.match = Codec<HeaderMatch>::read(*match);
        binding.headers.erase("x-match");
      }
    }
    return binding;
  }
};

// clang-format off
template <> const Table<Exchange>& table<Exchange>() {
  static const Table<Exchange> rows = {
    setting<&Exchange::type>("type", "How it matches messages against bindings."),
    setting<&Exchange::durable>("durable", "It survives a restart of the broker."),
    setting<&Exchange::internal>("internal", "Clients may not publish to it."),
    setting<&Exchange::alternate_exchange>("alternate-exchange", "Takes the messages that match no binding."),
    setting<&Exchange::bindings>("bindings", "From other exchanges to this one."),
    setting<&Exchange::unknown>("not-modelled", "Names something about it that the model lacks; paths through it are inconclusive."),
  };
  return rows;
}
template <> struct Codec<Exchange> : Record<Exchange, kAnExchange> {};

template <> const Table<Queue>& table<Queue>() {
  static const Table<Queue> rows = with_arguments(std::make_index_sequence<kQueueArguments.size()>(), {
    setting<&Queue::type>("type", "Quorum queues and streams are always durable."),
    setting<&Queue::durable>("durable", "It survives a restart of the broker."),
    setting<&Queue::auto_delete>("auto-delete", "It is deleted when its last consumer goes."),
    setting<&Queue::exclusive>("exclusive", "It is deleted with the connection of its one consumer."),
    setting<&Queue::single_active_consumer>("single-active-consumer", "One consumer at a time gets deliveries."),
    setting<&Queue::bindings>("bindings", "From exchanges to this queue."),
    setting<&Queue::message_ttl>("message-ttl", "Milliseconds after which a waiting message expires.", {0, kTenYears}),
    setting<&Queue::expires>("expires", "Milliseconds without a consumer after which the queue is deleted.", {1, kTenYears}),
    setting<&Queue::max_length>("max-length", "The most ready messages that it holds.", {0}),
    setting<&Queue::max_length_bytes>("max-length-bytes", "The most bytes of ready messages that it holds.", {0}),
    setting<&Queue::overflow>("overflow", "What gives way when it is full."),
    setting<&Queue::delivery_limit>("delivery-limit", "Redeliveries before a quorum queue gives a message up; 20 from 4.0 on, where -1 lifts it."),
    setting<&Queue::dead_letter_exchange>("dead-letter-exchange", "Takes the messages that the queue gives up."),
    setting<&Queue::dead_letter_routing_key>("dead-letter-routing-key", "Replaces the key of a dead letter."),
    setting<&Queue::dead_letter_strategy>("dead-letter-strategy", "Whether a quorum queue keeps a dead letter until its target confirms it."),
    setting<&Queue::ha_mode>("ha-mode", "Mirrors a classic queue (3.13 only)."),
    setting<&Queue::ha_params, NodeCount>("ha-params", "How many nodes hold the queue, or their names.", {1}),
    setting<&Queue::ha_sync_mode>("ha-sync-mode", "Whether a new mirror copies the older messages."),
    setting<&Queue::ha_promote_on_failure>("ha-promote-on-failure", "Whether a mirror that lacks messages may take over."),
    setting<&Queue::declared_by_consumer>("declared-by-consumer", "It and its bindings first appear when its consumer connects."),
    setting<&Queue::may_drop>("may-drop", "The reasons for which discarding a message is intended."),
    setting<&Queue::guarantees>("guarantees", "Replaces check.guarantees for what is owed to this queue."),
    setting<&Queue::unknown>("not-modelled", "Names something about it that the model lacks; paths through it are inconclusive."),
    setting<&Queue::hidden_policies>("hidden-policies", "Remarks on policies that match it and do not apply, shown with its findings."),
  });
  return rows;
}
// clang-format on

template <>
struct Codec<Queue> : Record<Queue, kAQueue> {
  // Only a file can tell `durable: false` from saying nothing.
  static Queue read(const Node& node) {
    Queue queue = Record::read(node);
    if (queue.type != QueueType::Classic && !queue.durable && queue.origins.contains("durable")) {
      queue.name = node.key;
      refuse(queue, "durable", "the broker refuses a quorum queue or stream that is not durable");
    }
    return queue;
  }
};

// clang-format off
template <> const Table<Producer>& table<Producer>() {
  static const Table<Producer> rows = {
    setting<&Producer::exchange>("exchange", "Where it publishes. The default exchange routes by queue name."),
    setting<&Producer::keys>("keys", "The routing keys; each message may take any of them."),
    setting<&Producer::headers>("headers", "A map of headers, or a list of maps of which each message may take any."),
    setting<&Producer::expects>("expects", "Queues that every message must reach, whatever the bindings say."),
    setting<&Producer::persistent>("persistent", "Messages have delivery mode 2."),
    setting<&Producer::mandatory>("mandatory", "A message that reaches no queue is returned, and reported."),
    setting<&Producer::confirm>("confirm", "How it learns that the broker has a message."),
    setting<&Producer::window>("window", "The most messages that are unconfirmed, or in one batch or transaction.", {1}),
    setting<&Producer::retries, CountOr<kForever>>("retries", "How often a failed message is sent again before it is reported.", {0}),
    setting<&Producer::ignores>("ignores", "The failures that the application takes for success."),
    setting<&Producer::outbox>("outbox", "Messages are stored until they are settled, so a crash only causes a resend."),
    setting<&Producer::reconcile>("reconcile", "At rest both ends compare records, and what is missing is sent again."),
  };
  return rows;
}
template <> struct Codec<Producer> : Record<Producer, kAProducer> {};

template <> const Table<Publish>& table<Publish>() {
  static const Table<Publish> rows = {
    setting<&Publish::exchange>("exchange", "Where it publishes."),
    setting<&Publish::key>("key", "The routing key; by default that of the delivery."),
    setting<&Publish::persistent>("persistent", "The message has delivery mode 2."),
    setting<&Publish::mandatory>("mandatory", "A message that reaches no queue is returned."),
    setting<&Publish::confirm>("confirm", "With single the step waits, and fails on a nack, a return or a closed channel."),
    setting<&Publish::ignores>("ignores", "The failures that the application takes for success."),
  };
  return rows;
}
template <> struct Codec<Publish> : Record<Publish, kAPublish> {};
// clang-format on

// A word, or {publish: {...}}.
template <>
struct Codec<HandlerStep> {
  static HandlerStep read(const Node& node) {
    if (!node.is_map()) return {Codec<StepKind>::read(node)};
    if (node.items.size() != 1 || lower_case(node.items.front().key) != "publish") {
      node.fail("a step is one word, or publish with its keys indented below it" +
                did_you_mean(node.items.empty() ? "" : node.items.front().key, {"publish"}));
    }
    return {StepKind::Publish, Codec<Publish>::read(node.items.front())};
  }
  static Node write(const HandlerStep& step) {
    if (step.kind != StepKind::Publish) return Codec<StepKind>::write(step.kind);
    Node map = Node::map();
    map.add("publish", Codec<Publish>::write(step.publish));
    return map;
  }
  static Node schema() {
    const Key publish{"publish", "Publishes the message onward.", {}, true, Codec<Publish>::schema};
    return schema_of_either({Codec<StepKind>::schema(), schema_of_record({&publish})});
  }
};

// clang-format off
template <> const Table<Consumer>& table<Consumer>() {
  static const Table<Consumer> rows = {
    required(setting<&Consumer::queue>("queue", "The queue that it reads.")),
    setting<&Consumer::ack>("ack", "With auto the broker forgets a message as it sends it. Spring's AUTO is manual."),
    setting<&Consumer::prefetch>("prefetch", "The most unacked deliveries of one instance; 0 is no limit.", {0, 65535}),
    setting<&Consumer::instances>("instances", "Copies of this consumer, each with its own connection.", {1, kMaxInstances}),
    setting<&Consumer::concurrency>("concurrency", "Handlers that run at once on one channel.", {1, kMaxConcurrency}),
    setting<&Consumer::handler>("handler", "The steps for each delivery; by default process, then ack unless ack is auto."),
    setting<&Consumer::on_failure>("on-failure", "The steps that replace the rest of the handler when a step fails."),
    setting<&Consumer::on_redelivered_failure>("on-redelivered-failure", "Used instead of on-failure for a delivery with the redelivered flag."),
    setting<&Consumer::max_attempts>("max-attempts", "From this failure of a message on, on-exhausted is used.", {1}),
    setting<&Consumer::on_exhausted>("on-exhausted", "The steps once max-attempts is reached; by default reject."),
    setting<&Consumer::deduplicate>("deduplicate", "How it remembers the messages that it has processed."),
    setting<&Consumer::stale_acks>("stale-acks", "What happens to an ack for a delivery from an earlier channel."),
    setting<&Consumer::requeue_method>("requeue-method", "What requeue sends. From 4.3 on, basic.nack does not count towards the delivery limit."),
  };
  return rows;
}
template <> struct Codec<Consumer> : Record<Consumer, kAConsumer> {};

template <> const Table<Broker>& table<Broker>() {
  static const Table<Broker> rows = {
    {{"version", "The RabbitMQ version. One older than 3.13 is modelled as 3.13.", {}, false, VersionCodec::schema, VersionCodec::write({})}, VersionCodec::read, VersionCodec::write},
    setting<&Broker::nodes>("nodes", "The size of the cluster.", {1, kMaxNodes}),
  };
  return rows;
}
template <> struct Codec<Broker> : Record<Broker, kTheBroker> {};

template <> const Table<Acceptance>& table<Acceptance>() {
  static const Table<Acceptance> rows = {
    setting<&Acceptance::fault>("fault", "A fault that is not injected."),
    setting<&Acceptance::finding>("finding", "The id of a finding that is shown, but does not fail the check."),
    required(setting<&Acceptance::reason>("reason", "Why the risk is taken.")),
  };
  return rows;
}
template <> struct Codec<Acceptance> : Record<Acceptance, kAnAcceptance> {};

template <> const Table<Check>& table<Check>() {
  static const Table<Check> rows = {
    setting<&Check::guarantees>("guarantees", "What must hold."),
    setting<&Check::faults>("faults", "What may go wrong."),
    setting<&Check::max_faults, CountOr<kNoLimit>>("max-faults", "The most faults in one run.", {0}),
    written_if(gives_messages, setting<&Check::messages>("messages", "How many messages each producer sends. Left out, more are sent where they pile up against a limit.", {1, kMaxMessages})),
    setting<&Check::accept>("accept", "Risks that the team takes knowingly."),
  };
  return rows;
}
template <> struct Codec<Check> : Record<Check, kTheCheck> {};

template <> const Table<Timing>& table<Timing>() {
  static const Table<Timing> rows = {
    setting<&Timing::round_trip>("round-trip", "Milliseconds from a client to the broker and back, or between nodes."),
    setting<&Timing::classic_message>("classic-message", "Milliseconds that a classic queue spends on each message."),
    setting<&Timing::quorum_message>("quorum-message", "Milliseconds that a quorum queue or stream spends on each message."),
    setting<&Timing::disk_write>("disk-write", "Milliseconds until a classic queue or stream has written what it holds."),
    setting<&Timing::disk_sync>("disk-sync", "Milliseconds until a quorum queue has synced what it holds."),
    setting<&Timing::processing>("processing", "Milliseconds for one process step."),
    setting<&Timing::publish_rate>("publish-rate", "Messages a second from each producer.", {1}),
    setting<&Timing::confirm_timeout>("confirm-timeout", "Milliseconds for which a producer waits for a confirm."),
    setting<&Timing::retry_backoff>("retry-backoff", "Milliseconds before the first resend or reconnect; it doubles with each failure."),
    setting<&Timing::retry_backoff_max>("retry-backoff-max", "The most milliseconds that the back-off grows to."),
    setting<&Timing::dead_connection>("dead-connection", "Milliseconds for which a connection that died in silence goes unnoticed."),
    setting<&Timing::restart>("restart", "Milliseconds for which a node stays down."),
  };
  return rows;
}
template <> struct Codec<Timing> : Record<Timing, kTheTiming> {};

namespace {

// The loader has acted on such a key before the design is read.
Setting<Design> loader_key(std::string_view name, std::string_view help) {
  return {{name, help, {}, false, Codec<std::string>::schema}, [](const Node&, Design&) {}, [](const Design&) { return Node{}; }};
}

}  // namespace

template <> const Table<Design>& table<Design>() {
  static const Table<Design> rows = {
    setting<&Design::broker>("broker", "The RabbitMQ cluster."),
    loader_key("definitions", "The path of a definitions export, relative to the design, that supplies the topology."),
    loader_key("vhost", "Which virtual host of the export to take."),
    setting<&Design::exchanges, ByName<Exchange>>("exchanges", "The exchanges, by name."),
    setting<&Design::queues, ByName<Queue>>("queues", "The queues, by name."),
    setting<&Design::producers, ByName<Producer>>("producers", "The applications that publish, by name."),
    setting<&Design::consumers, ByName<Consumer>>("consumers", "The applications that consume, by name."),
    setting<&Design::check>("check", "What to check, and within which bounds."),
    setting<&Design::timing>("timing", "How long things take, for `simulate --timed` and the cost in a review."),
  };
  return rows;
}
// clang-format on

namespace {

template <class Owner>
void describe(std::vector<SettingInfo>& all, std::string_view section) {
  for (const Key& key : table<Owner>()) {
    SettingInfo info{section, key.name, key.help, to_yaml_line(key.default_value)};
    const Node schema = key.schema();
    if (schema == Codec<bool>::schema()) info.choices = {"false", "true"};
    if (const Node* words = schema.find("enum")) {
      for (const Node& word : words->items) info.choices.push_back(word.text);
    }
    all.push_back(std::move(info));
  }
}

template <class Owner>
void check_ranges_of(const Owner& owner) {
  for (const Setting<Owner>& row : table<Owner>()) {
    const auto number = row.number == nullptr ? std::nullopt : row.number(owner);
    if (!number) continue;
    if (*number < row.range.min) {
      refuse(owner, row.name,
             fmt::format("{} must be at least {}, not {}", row.name, row.range.min, *number));
    }
    if (*number > row.range.max) {
      refuse(owner, row.name,
             fmt::format("{} is {}, past the limit of {}", row.name, *number, row.range.max));
    }
  }
}

}  // namespace

std::vector<SettingInfo> settings() {
  std::vector<SettingInfo> all;
  describe<Broker>(all, "broker");
  describe<Exchange>(all, "exchanges");
  describe<Queue>(all, "queues");
  describe<Binding>(all, "binding");
  describe<Producer>(all, "producers");
  describe<Consumer>(all, "consumers");
  describe<Publish>(all, "publish");
  describe<Check>(all, "check");
  describe<Acceptance>(all, "accept");
  describe<Timing>(all, "timing");
  return all;
}

std::string design_schema() {
  Node schema = Node::map();
  schema.add("$schema", Node::string("http://json-schema.org/draft-07/schema#"));
  schema.add("title", Node::string("ackcheck design"));
  for (const Node& part : Record<Design, kADesign>::schema().items) schema.items.push_back(part);
  schema.add("patternProperties", Node::map()).add(R"(^(x-|\$schema$))", Node::map());
  return to_json(schema);
}

Node tree_of(const Design& design) { return Record<Design, kADesign>::write(design); }

Design design_of(const Node& tree) { return Record<Design, kADesign>::read(tree); }

void check_ranges(const Design& design) {
  check_ranges_of(design.broker);
  for (const Queue& queue : design.queues) check_ranges_of(queue);
  for (const Producer& producer : design.producers) check_ranges_of(producer);
  for (const Consumer& consumer : design.consumers) check_ranges_of(consumer);
  check_ranges_of(design.check);
  check_ranges_of(design.timing);
}

}  // namespace ackcheck::formats
