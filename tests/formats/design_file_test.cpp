#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/settings.hpp>

#include "errors.hpp"

namespace ackcheck {
namespace {

using namespace std::string_literals;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string tidied(const std::string& text, const Overrides& overrides = {}) {
  return write_design(parse_design(text, "d.yaml", overrides));
}

constexpr std::string_view kEveryKey = R"(broker: {version: "3.13", nodes: 3}
exchanges:
  in: {type: topic, durable: true, alternate-exchange: inner}
  inner:
    type: headers
    internal: true
    bindings: [{exchange: in, key: "#"}]
    not-modelled: "a plugin of some kind"
queues:
  a.b:
    durable: true
    auto-delete: true
    single-active-consumer: true
    bindings: [{exchange: inner, match: any, headers: {a: 1, b: "1", c: 1.0, d: true, e: null}}]
    message-ttl: 0
    expires: 5
    max-length: 6
    max-length-bytes: 7
    overflow: reject-publish-dlx
    dead-letter-exchange: ""
    dead-letter-routing-key: "007"
    ha-mode: exactly
    ha-params: 2
    ha-sync-mode: automatic
    ha-promote-on-failure: when-synced
    declared-by-consumer: true
    may-drop: [message-ttl, rejection]
    guarantees: []
    max-priority: 8
  "007": {type: quorum, delivery-limit: -1, dead-letter-strategy: at-least-once}
  "订单": {exclusive: true, not-modelled: "null", hidden-policies: ["a\nb"]}
producers:
  p:
    exchange: in
    keys: ["*.x", "yes", ""]
    headers: [{a: 1}, {}]
    expects: [a.b]
    persistent: true
    mandatory: true
    confirm: batch
    window: 3
    retries: forever
    ignores: [return, disconnect]
    outbox: true
    reconcile: true
consumers:
  c:
    queue: a.b
    ack: manual
    prefetch: 2
    instances: 3
    concurrency: 4
    handler: [process, ack-multiple]
    on-failure:
      - publish: {exchange: in, key: "", persistent: true, mandatory: true, confirm: single}
      - publish: {ignores: [nack]}
    on-redelivered-failure: []
    max-attempts: 5
    on-exhausted: [close, crash]
    deduplicate: mark-last
    stale-acks: send
    requeue-method: basic.nack
check:
  guarantees: [in-order, progress]
  faults: []
  max-faults: unlimited
  messages: 9
  accept: [{fault: node-loss, reason: rare}, {finding: "auto-ack@consumer.c", reason: known}]
timing:
  round-trip: 11
  classic-message: 12
  quorum-message: 13
  disk-write: 14
  disk-sync: 15
  processing: 16
  publish-rate: 17
  confirm-timeout: 18
  retry-backoff: 19
  retry-backoff-max: 20
  dead-connection: 21
  restart: 22
)";

TEST(DesignFile, EveryKeyIsWrittenAsItWasRead) {
  EXPECT_EQ(tidied(std::string(kEveryKey)), kEveryKey);
  for (const formats::SettingInfo& setting : formats::settings()) {
    EXPECT_THAT(kEveryKey, HasSubstr(fmt::format("{}:", setting.name)));
  }
}

TEST(DesignFile, ValuesReachTheirFields) {
  const Design design = parse_design(kEveryKey, "d.yaml");
  const HeaderTable headers = {
      {"a", std::int64_t{1}}, {"b", "1"}, {"c", 1.0}, {"d", true}, {"e", {}}};
  EXPECT_EQ(design.queues.at(0).bindings.at(0).headers, headers);
  EXPECT_EQ(design.queues.at(0).max_length_bytes, 7);
  EXPECT_EQ(design.queues.at(0).at.line, 10);
  EXPECT_EQ(design.queues.at(1).name, "007");
  EXPECT_EQ(design.producers.at(0).retries, kUnlimited);
  EXPECT_EQ(design.consumers.at(0).on_failure.at(0).publish.confirm, Confirm::Single);
  EXPECT_EQ(design.check.accept.at(0).fault, Fault::NodeLoss);
}

TEST(DesignFile, ReadsFilesAsPeopleSaveThem) {
  const std::string clean = "queues:\n  q: {type: quorum, durable: true, max-length: 10}\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "\xEF\xBB\xBF" + clean,
           utf16,
           "---\n" + clean + "...\n",
           "queues:  \r\n  q:\r\n    type: QUORUM \r\n    durable: True\r\n    max-length: '10'",
           "Queues: {q: {Type: quorum, durable: yes, max-length: 1_0, expires: ~}}",
           "x-a: &a {type: stream, durable: on}\n"s +
               "queues: {q: {<<: *a, type: quorum, max-length: 10}}",
           "\t"s + R"({"queues": {"q": {"type": "quorum", "durable": true, "max-length": 10}}})",
       }) {
    EXPECT_EQ(tidied(text), clean) << text;
  }
}

TEST(DesignFile, ShortFormsMeanTheLongOnes) {
  for (const auto& [brief, full] : std::vector<std::pair<std::string, std::string>>{
           {"broker: {version: 4.0}", "broker: {version: '4.0.9'}"},
           {"broker: {version: 3.13.0+rc.1}", "broker: {version: 3.13}"},
           {"queues:\n  q:", "queues: {q: {}}"},
           {"producers: {p: {keys: 007, ignores: none}}", "producers: {p: {keys: ['007']}}"},
           {"producers: {p: {headers: {a: 007}}}", "producers: {p: {headers: [{a: '007'}]}}"},
           {"check: {faults: none}", "check: {faults: []}"},
           {"queues: {q: {may-drop: true}}",
            "queues: {q: {may-drop: [message-ttl, expires, max-length, delivery-limit, "
            "rejection]}}"},
           {"queues: {q: {bindings: {exchange: amq.match, headers: {x-match: any}}}}",
            "queues: {q: {bindings: [{exchange: amq.match, match: any}]}}"},
           {R"({"queues": {"\ud83d\ude00": {}}})", "queues: {😀: {}}"},
       }) {
    EXPECT_EQ(tidied(brief), tidied(full)) << brief;
  }
}

struct Refusal {
  std::string text;
  int line = 1;
  std::string cause;
};

void expect_refusals(const std::vector<Refusal>& refusals) {
  for (const Refusal& refusal : refusals) {
    EXPECT_THAT(
        error_of([&] { parse_design(refusal.text, "d.yaml"); }),
        AllOf(StartsWith(fmt::format("d.yaml:{}: ", refusal.line)), HasSubstr(refusal.cause)))
        << refusal.text.substr(0, 200);
  }
}

TEST(DesignFile, NamesTheLineAndCauseOfASlip) {
  const std::string queue = "queues:\n  q:\n    ";
  expect_refusals({
      {"", 1, "empty"},
      {"# nothing\n", 1, "empty"},
      {"{}", 1, "empty"},
      {"- a", 1, "a design is a map"},
      {"queues: {}\n---\nqueues: {}", 3, "second YAML document"},
      {"queus: {}", 1, R"(did you mean "queues"?)"},
      {queue + "durabel: true", 3, R"(did you mean "durable"?)"},
      {queue + "x-message-ttl: 5", 3, R"(no x- prefix; did you mean "message-ttl"?)"},
      {queue + "auto_delete: true", 3, R"(did you mean "auto-delete"?)"},
      {queue + "type: qourum", 3, R"(did you mean "quorum"?)"},
      {queue + "durable: 1", 3, "takes true or false"},
      {queue + "message-ttl: 60s", 3, R"(whole number of up to 18 digits, not "60s")"},
      {queue + "durable: true\n    durable: false", 4, "first given on line 3"},
      {queue + "durable: true\n    Durable: false", 4, "repeated key"},
      {queue + "durable: true\n  q: {}", 4, "repeated key"},
      {queue + "bindings:\n    - exchange: amq.topic\n      key: #", 5, "# starts a comment"},
      {queue + "bindings: [{exchange: amq.topic, key: #}]\n", 3, "# starts a comment"},
      {queue + "bindings: [{exchange: amq.topic, key: *.x}]", 3, "starts with * needs quotes"},
      {queue + "bindings: [{key: a}]", 3, R"(needs the key "exchange")"},
      {queue + "dead-letter-exchange: !x", 3, "needs quotes"},
      {"queues:\n\tq: {}", 2, "not tabs"},
      {queue + "durable:\u00A0true", 3, "no-break space"},
      {"```yaml\nqueues: {}", 1, "Markdown"},
      {"queues: {q: {durable:true}}", 1, "needs a space"},
      {"queues:\n  caf\xE9: {}\n", 2, "UTF-8"},
      {"queues: [a]\nproducers: {}", 1, "a map from names"},
      {R"({"queues": [{"name": "a"}]})", 1, "looks like a definitions export"},
      {"spring.rabbitmq.host=a", 1, "looks like Spring"},
      {"spring: {rabbitmq: {}}", 1, "looks like Spring"},
      {R"({"design": {}, "steps": []})", 1, "looks like a trace"},
      {"producers:\n  p:\n    keys: a, b", 3, "several values go in brackets"},
      {"producers: {p: {keys: [“a”]}}", 1, "curly quotes"},
      {"amqp://u:s3cret@h: 1", 1, R"(unknown key "amqp"... in)"},
      {"db.password=s3cret: 1", 1, R"(unknown key "db."... in)"},
      {"broker: {version: 4.9}", 1, "4.2 or 4.3"},
      {"vhost: a", 1, "needs definitions"},
      {"\ndefinitions: absent.json", 2, "absent.json"},
      {"queues: {jobs: {}}\nconsumers:\n  c:\n    queue: job", 4,
       R"(unknown queue "job"; did you mean "jobs"?)"},
      {"producers:\n  p:\n    expects:\n    - a", 4, "unknown queue"},
      {"producers: {p: {retries: forevr}}", 1, R"(did you mean "forever"?)"},
      {"producers: {p: {retries: -1}}", 1, "not negative"},
      {"consumers:\n  c: {ack: manual}", 2, R"(needs the key "queue")"},
      {"check: {accept: [{reason: x}]}", 1, "either a fault or a finding"},
      {"check: {guarantees: []}", 1, "no guarantee"},
  });
}

TEST(DesignFile, RefusesWhatTheBrokerWould) {
  expect_refusals({
      {"queues:\n  q:\n    ha-mode: all", 3, "no mirrored queues"},
      {"broker: {version: 3.13}\nqueues: {q: {ha-mode: exactly}}", 2, "needs ha-params"},
      {"broker: {version: 4.3}\nqueues: {q: {}}", 2, "neither durable nor exclusive"},
      {"queues: {q: {type: quorum, durable: false}}", 1, "not durable"},
      {"queues: {q: {type: quorum, exclusive: true}}", 1, "that is exclusive"},
      {"queues: {q: {type: stream, auto-delete: true}}", 1, "that is auto-delete"},
      {"queues: {q: {bindings: [{exchange: ''}]}}", 1, "default exchange"},
      {"queues: {q: {bindings: [{exchange: absent}]}}", 1, "unknown exchange"},
      {"queues: {q: {expires: 0}}", 1, "at least 1"},
      {"queues: {amq.q: {}}", 1, "amq."},
      {"queues: {" + std::string(256, 'q') + ": {}}", 1, "AMQP allows 255"},
      {"exchanges: {'': {}}", 1, "cannot be declared"},
      {"exchanges: {amq.topic: {type: fanout}}", 1, "built in"},
      {"exchanges: {e: {internal: true}}\nproducers: {p: {exchange: e}}", 2, "internal"},
      {"producers: {p: {headers: {CC: a}}}", 1, "CC and BCC"},
      {"queues: {q: {exclusive: true}}\nconsumers: {c: {queue: q, instances: 2}}", 2,
       "second connection"},
      {"queues: {q: {}}\nconsumers: {c: {queue: q, handler: [{publish: {confirm: batch}}]}}", 2,
       "none or single"},
  });
}

TEST(DesignFile, RefusesWhatIsPastTheLimits) {
  std::string aliases = "a0: &a0 [x, x, x, x, x, x, x, x]";
  for (int level = 1; level < 20; ++level) {
    const std::vector items(8, fmt::format("*a{}", level - 1));
    aliases += fmt::format(", a{0}: &a{0} [{1}]", level, fmt::join(items, ", "));
  }
  const std::string consumer = "queues: {q: {}}\nconsumers: {c: {queue: q, ";
  expect_refusals({
      {"{" + aliases + "}", 1, "aliases"},
      {"a: &a [*a]", 1, "no anchor"},
      {"a: " + std::string(100'000, '['), 1, "nesting"},
      {std::string(100'000, '['), 1, "nesting"},
      {"#" + std::string(formats::kMaxYamlBytes, ' '), 1, "16 MiB"},
      {"broker: {nodes: 8}", 1, "limit of 7"},
      {"check: {messages: 10000001}", 1, "limit of 10000000"},
      {"producers: {p: {window: 0}}", 1, "at least 1"},
      {consumer + "instances: 1001}}", 2, "limit of 1000"},
      {consumer + "max-attempts: 0}}", 2, "at least 1"},
      {consumer + fmt::format("handler: [{}]}}}}",
                              fmt::join(std::vector<std::string>(61, "process"), ", ")),
       2, "limit of 60"},
  });
  EXPECT_THAT(error_of([] { load_design("absent.yaml"); }),
              StartsWith("absent.yaml:1: cannot read"));
  EXPECT_THAT(error_of([] { load_design("."); }), StartsWith(".:1: cannot read"));
}

TEST(DesignFile, ValidatesDesignsBuiltInCode) {
  Design design{.queues = {{.name = "q", .type = QueueType::Quorum}}};
  EXPECT_EQ(error_of([&] { validate(design); }), "accepted");
  design.consumers = {{.name = "c", .queue = "q", .concurrency = 0}};
  EXPECT_EQ(error_of([&] { validate(design); }),
            R"(consumer "c": concurrency must be at least 1, not 0)");
}

constexpr std::string_view kBase = R"(exchanges:
  e: {}
queues:
  a.b: {bindings: [{exchange: e, key: k}], max-length: 1, dead-letter-exchange: dead}
producers:
  shop: {mandatory: true}
consumers:
  c: {queue: a.b}
)";

TEST(Overrides, ChangeOneKeyOfAFileOrOfADesign) {
  const Design base = parse_design(kBase, "d.yaml");
  for (const auto& [change, expected] : std::vector<std::pair<std::string, std::string>>{
           {"producers.shop.mandatory=false", "shop: {}"},
           {"producers.shop.mandatory=null", "shop: {}"},
           {"producers.shop=null", "dead}\nconsumers"},
           {"producers.shop.keys.0=a=b", R"(keys: ["a=b"])"},
           {"producers.shop.headers.Kind=1", "headers: [{Kind: 1}]"},
           {R"(queues."a.b".bindings.0.key=#)", R"(key: "#")"},
           {"queues.'a.b'.bindings.1={exchange: amq.topic}", "k}, {exchange: amq.topic}]"},
           {R"(queues."a.b".bindings.0=null)", "a.b: {max-length"},
           {R"(queues."a.b".dead-letter-exchange=)", R"(dead-letter-exchange: "")"},
           {"queues.new={durable: true}", "new: {durable: true}"},
           {"exchanges.dead.type=fanout", "dead: {type: fanout}"},
           {"consumers.c.on-failure=[reject]", "on-failure: [reject]"},
           {"broker.version=4.0", R"(version: "4.0")"},
       }) {
    EXPECT_THAT(tidied(std::string(kBase), {change}), HasSubstr(expected)) << change;
    EXPECT_THAT(write_design(with_overrides(base, {change})), HasSubstr(expected)) << change;
  }
  EXPECT_EQ(with_overrides(base, {"check.messages=1"}).queues.at(0).at.line, 4);
}

TEST(Overrides, NameThemselvesInErrors) {
  for (const Refusal& refusal : std::vector<Refusal>{
           {"producers.shop.mandatory", 1, "PATH=VALUE"},
           {"producers.shpo.mandatory=true", 5, R"(did you mean "shop"?)"},
           {"producers.shop.mandatroy=null", 6, R"(did you mean "mandatory"?)"},
           {"producers.shop.mandatory=maybe", 6, "true or false"},
           {"producers.shop.mandatory.x=1", 6, "has no key"},
           {"producers.shop.keys=[a", 1, "not valid YAML"},
           {"queues.a.b.durable=true", 3, "goes in quotes"},
           {R"(queues."a.b".bindings.2.key=x)", 4, "indexes start at 0"},
           {R"(queues."a.b".bindings.key=x)", 4, "is a list"},
           {"consumers.c.handler.0=ack", 8, "set the whole list"},
           {"broker.nodes=0", 1, "at least 1"},
       }) {
    EXPECT_THAT(error_of([&] { parse_design(kBase, "d.yaml", {refusal.text}); }),
                AllOf(StartsWith(fmt::format("d.yaml:{}: ", refusal.line)),
                      HasSubstr("--set " + refusal.text), HasSubstr(refusal.cause)));
  }
}

TEST(Settings, TheManualAndTheSchemaFileFollowTheTable) {
  const std::string docs = ACKCHECK_SOURCE_DIR "/docs/";
  EXPECT_EQ(formats::read_input(docs + "design.schema.json").text, formats::design_schema())
      << "run: ackcheck schema > docs/design.schema.json";
  const std::string manual = formats::read_input(docs + "design-file.md").text;
  for (const formats::SettingInfo& setting : formats::settings()) {
    EXPECT_NE(manual.find(fmt::format("`{}`", setting.name)), std::string::npos) << setting.name;
  }
}

TEST(Lint, WarnsOfEachSettingThatMisleads) {
  const std::string consumer = "queues: {q: {}}\nconsumers: {c: {queue: q, ";
  const std::string dead =
      "exchanges: {dead: {}}\nproducers: {p: {keys: q}}\nqueues: {q: {dead-letter-exchange: dead}";
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"broker: {version: 3.8.2}", "3.8 is modelled as 3.13"},
           {"queues: {q: {type: quorum, max-length: 1, overflow: reject-publish-dlx}}",
            "for drop-head"},
           {"queues: {q: {type: quorum, dead-letter-exchange: '', dead-letter-strategy: "
            "at-least-once}}",
            "without overflow: reject-publish"},
           {"queues: {q: {delivery-limit: 1}}", "nothing on a classic queue"},
           {"queues: {q: {type: stream, message-ttl: 1}}", "nothing on a stream"},
           {"broker: {version: 3.13}\nqueues: {q: {ha-mode: all}}", "on one node"},
           {"broker: {version: 3.13}\nqueues: {q: {type: quorum, delivery-limit: -1}}",
            "acts like 0"},
           {"queues: {q: {bindings: {exchange: amq.direct, key: a.*}}}", "literally"},
           {"queues: {q: {dead-letter-exchange: dead}}", R"("dead" is not declared)"},
           {dead + "}", "has no bindings"},
           {dead + ", r: {bindings: {exchange: dead, key: r}}}", R"(no route for the key "q")"},
           {dead + ", r: {bindings: {exchange: dead, key: q}}}", "no consumer reads them"},
           {"exchanges: {orders: {}}\nproducers: {p: {exchange: order}}",
            R"(did you mean "orders"?)"},
           {"queues: {a: , b: , c: , d: }\nproducers: {p: {keys: a}}", "this queue or 2 others"},
           {"producers: {p: {retries: 3}}", "without confirms"},
           {consumer + "prefetch: 1}}", "nothing with ack: auto"},
           {consumer + "handler: [process, ack]}}", "closes the channel"},
           {consumer + "on-failure: [crash, process]}}", "never run"},
           {consumer + "on-exhausted: []}}", "without max-attempts"},
       }) {
    // By way of the writer, since a trace holds its design as text.
    const std::vector<Warning> warnings = lint(parse_design(tidied(text), "d.yaml"));
    ASSERT_EQ(warnings.size(), 1) << text;
    EXPECT_THAT(warnings.front().text, HasSubstr(expected));
    EXPECT_EQ(warnings.front().at.file, "d.yaml");
  }
  EXPECT_TRUE(lint(load_design(ACKCHECK_SOURCE_DIR "/examples/textbook.yaml")).empty());
}

}  // namespace
}  // namespace ackcheck
