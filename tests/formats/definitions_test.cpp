#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/model/formats/settings.hpp>

#include "errors.hpp"

namespace ackcheck {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

// The exports here are written as YAML, which is shorter and gives the same tree.
Design read(const std::string& text, const std::string& design = "check: {}",
            const Overrides& overrides = {}) {
  const formats::Definitions definitions(formats::parse_document(text, "export"));
  std::vector<Warning> notes;
  return design_on(definitions, definitions.pick(nullptr, notes),
                   formats::parse_document(design, "d.yaml"), overrides);
}

std::string first_queue(const Design& design) {
  formats::Node queue = formats::tree_of(design).find("queues")->items.front();
  std::erase_if(queue.items, [](const formats::Node& member) {
    return member.key == "hidden-policies" || member.key == "type" || member.key == "durable";
  });
  return to_yaml_line(queue);
}

std::string policy(int priority, const std::string& definition,
                   const std::string& more = "pattern: ''") {
  return fmt::format("{{name: p{0}, priority: {0}, definition: {{{1}}}, {2}}},", priority,
                     definition, more);
}

TEST(Definitions, ResolvesPoliciesAsTheBrokerDoes) {
  struct Row {
    std::string arguments;
    std::string policies;
    std::string expected;
    std::string of_operator;
    std::string version = "4.2.5";
  };
  const std::string quorum = "x-queue-type: quorum, ";
  for (
      const Row& row : std::vector<Row>{
          {"", policy(1, "expires: 5") + policy(2, "max-length: 1"), "{max-length: 1}"},
          {"", policy(1, "expires: 5") + policy(2, "max-length: 1, delivery-limit: 1"),
           "{expires: 5}"},
          {quorum, policy(1, "expires: 5") + policy(2, "queue-mode: lazy"), "{expires: 5}"},
          {"", policy(1, "expires: 5, queue-leader-locator: balanced"), "{expires: 5}"},
          {"", policy(1, "expires: 5, queue-leader-locator: balanced"), "{}", "", "3.13.7"},
          {"", policy(1, "expires: 5", "pattern: '', apply-to: quorum_queues"), "{}"},
          {"", policy(1, "expires: 5", "pattern: '', apply-to: exchanges"), "{}"},
          {"", policy(1, "expires: 5", "pattern: '', apply-to: classic_queues"), "{expires: 5}"},
          {"", policy(1, "expires: 5", "pattern: '^(?!aaa)'"), "{}"},
          {"", policy(1, "expires: 5", "pattern: 'a(?=!)'"), "{expires: 5}"},
          {"", policy(1, "expires: 5", "pattern: '^(a|aa|a+)+$'"), "{}"},
          {"", policy(1, "expires: 5", "pattern: '^(a+)+b|!'"), "{expires: 5}"},
          {"x-max-length: 3", policy(1, "max-length: 2"), "{max-length: 2}", "[max-length, 4]"},
          {"x-max-length: 3", policy(1, "max-length: 2"), "{max-length: 1}", "[max-length, 1]"},
          {"x-dead-letter-exchange: ''", policy(1, "dead-letter-exchange: x"),
           R"({dead-letter-exchange: ""})"},
          {"x-overflow: reject-publish", policy(1, "overflow: drop-head"),
           "{overflow: reject-publish}"},
          {quorum + "x-overflow: reject-publish", policy(1, "overflow: drop-head"), "{}"},
          {quorum + "x-delivery-limit: -1", policy(1, "delivery-limit: 3"), "{delivery-limit: 3}"},
          {quorum + "x-expires: 1", policy(1, "expires: 3"), "{expires: 3}", "", "3.13.7"},
          {"x-ha-mode: all, max-length: 1", "", "{}", "", "3.0.4"},
          {"", policy(1, "ha-mode: nodes, ha-params: [a, b]"), "{ha-mode: nodes, ha-params: 2}", "",
           "3.6.9"},
          {"",
           policy(1, "expires: 5") + "{name: q, priority: 1, pattern: a, definition: {expires: 6}}",
           R"({expires: 5, not-modelled: "a tie in priority between policy \"p1\" and policy \"q\""})"},
      }) {
    const std::string text = fmt::format(
        "{{rabbit_version: {}, queues: [{{name: {}!, durable: true, arguments: {{{}}}}}], "
        "policies: [{}], "
        "parameters: [{{component: operator_policy, name: o, value: {{pattern: '', definition: "
        "[{}]}}}}]}}",
        row.version, std::string(60, 'a'), row.arguments, row.policies, row.of_operator);
    EXPECT_EQ(first_queue(read(text)), row.expected) << text;
  }
}

TEST(Definitions, TellsWhereEachSettingCameFrom) {
  const Design design = read("queues: [{name: q, arguments: {x-max-length: 9}}]\npolicies: [" +
                             policy(0, "ha-mode: all") + "\n" + policy(1, "max-length: 1") + "]");
  EXPECT_EQ(design.broker.version, BrokerVersion::V3_13);
  EXPECT_THAT(
      provenance_of(with_overrides(design, {"queues.q.durable=true"}), "q"),
      ElementsAre(R"(max-length comes from policy "p1", over the argument x-max-length (export:3))",
                  StartsWith(R"(policy "p0" (priority 0) is hidden by policy "p1")")));
  EXPECT_EQ(design.queues.at(0).origins.at("").policy->definition.at("max-length"), "1");
  EXPECT_THAT(lint(design), Contains(Field(&Warning::id, "hidden-policy")));
}

TEST(Definitions, FindsEachQueuesType) {
  const Design design = read(R"(
vhosts: [{name: v, metadata: {default_queue_type: quorum}}]
queues:
- {name: a, vhost: v, durable: true, arguments: []}
- {name: b, vhost: v, durable: false}
- {name: c, vhost: v, durable: true, arguments: {x-queue-type: classic}}
- {name: d, vhost: v, durable: true, type: rabbit_stream_queue, arguments: {x-queue-type: undefined}}
- {name: a, vhost: v, type: stream}
)");
  using enum QueueType;
  EXPECT_THAT(design.queues,
              ElementsAre(Field(&Queue::type, Quorum), Field(&Queue::type, Classic),
                          Field(&Queue::type, Classic), Field(&Queue::type, Stream)));
}

TEST(Definitions, MarksOnlyWhatIsBeyondTheModel) {
  const Design design = read(R"(
exchanges: [{name: late, type: x-delayed-message}, {name: fed}, {name: plain}]
queues: [{name: moved}, {name: kept}]
bindings:
- {source: inner, destination: kept}
- {source: amq.topic, destination: kept, routing_key: '#'}
- {source: plain, destination: exclusive}
- {source: '', destination: kept, routing_key: kept}
policies: [{name: f, pattern: ^fed$, definition: {federation-upstream-set: all}}]
parameters:
- {component: federation-upstream, name: up, value: {uri: 'amqp://u:s3cret@h'}}
- {component: shovel, name: s, value: {src-queue: moved, src-uri: ['amqp://u:s3cret@h']}}
)");
  const auto unknown = [](const char* text) { return Field(&Exchange::unknown, HasSubstr(text)); };
  EXPECT_THAT(design.exchanges,
              ElementsAre(unknown("x-delayed-message"), unknown("federation"),
                          Field(&Exchange::unknown, ""), unknown("not in the export"),
                          Field(&Exchange::unknown, "")));
  EXPECT_THAT(design.queues,
              ElementsAre(Field(&Queue::unknown, R"(the shovel "s")"), Field(&Queue::unknown, "")));
  EXPECT_EQ(design.queues.at(1).bindings.size(), 2);
  EXPECT_THAT(design.notes, ElementsAre(Field(&Warning::id, "dangling-binding")));
  EXPECT_THAT(write_design(design), Not(HasSubstr("s3cret")));
}

TEST(Definitions, KeepNoAddressFromAPolicy) {
  const Design design = read("{queues: [{name: q}], policies: [" +
                             policy(1, "max-length: 1, copy-to: 'amqp://u:s3cret@h'") + "]}");
  EXPECT_EQ(design.queues.at(0).origins.at("").policy->definition.at("copy-to"), "<as before>");
}

TEST(Definitions, FollowAShovelIntoAnotherVirtualHost) {
  for (const std::string end : {"src-queue: a/b", "src-address: /queues/a%2Fb"}) {
    const Design design = read(
        "{queues: [{name: a/b, vhost: é x}], parameters: [{component: shovel, name: s, value: "
        "{src-uri: 'amqp://h/%C3%a9%20x', " +
        end + "}}]}");
    EXPECT_EQ(design.queues.at(0).unknown, R"(the shovel "s")") << end;
  }
}

TEST(Definitions, TheDesignOverridesThemKeyByKey) {
  const Design design = read(
      "{rabbit_version: 3.13.1, queues: [{name: q, arguments: {x-expires: 1, x-max-length: 2, "
      "x-message-ttl: 3}}]}",
      "{broker: {version: 4.1}, queues: {own: {}, q: {expires: 9, max-length: null}}}",
      {"queues.q.overflow=reject-publish"});
  EXPECT_EQ(design.broker.version, BrokerVersion::V4_1);
  EXPECT_EQ(first_queue(design), "{message-ttl: 3, expires: 9, overflow: reject-publish}");
  EXPECT_EQ(design.queues.size(), 2);
}

TEST(Definitions, AreFoundBesideTheDesign) {
  const std::string file = ACKCHECK_SOURCE_DIR "/tests/import/samples/d.yaml";
  const std::string text = "definitions: definitions-4.2.json\n";
  EXPECT_EQ(parse_design(text + "vhost: billing", file).queues.size(), 3);
  EXPECT_EQ(parse_design(text, file, {"vhost=billing"}).queues.size(), 3);
  EXPECT_THAT(parse_design(text, file).notes, Contains(Field(&Warning::id, "default-vhost")));
  EXPECT_THAT(error_of([&] { parse_design(text + "vhost: bills", file); }),
              HasSubstr(":2: the export has nothing"));
}

TEST(Definitions, BadOnesAreRefusedWithoutTheirSecrets) {
  for (
      const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
          {"{\"queues\": [],\n\"users\": [{\"password\": \"s3cret\n", "e.json:2: not valid JSON"},
          {"{\"queues\": [],\n\"users\": [{\"password\": s3cret}]}", "e.json:2: not valid JSON"},
          {std::string("{\0\"\0", 4), "UTF-16"},
          {"// Ours\n{}", "no comments"},
          {R"({"queues": [],})", "a comma too many"},
          {R"({"a": 1})", "not a definitions export"},
          {R"({"queues": [], "queues": []})", "repeated key"},
          {R"({"queues": [], "polices": []})", R"(did you mean "policies"?)"},
          {R"({"queues": [{}]})", R"(needs the field "name")"},
          {R"({"queues": [{"name": "q", "arguments": {"x-expires": "soon"}}]})",
           "the argument x-expires"},
          {R"({"queues": [{"name": "q"}], "parameters": [{"component": "shovel", "value": "amqp://u:s3cret@h"}]})",
           "must be an object"},
          {R"({"queues": [{"name": "q"}], "policies": [{"name": "p", "pattern": "(", "definition": {}}]})",
           "is not valid"},
          {R"({"rabbit_version": "4.0.1", "queues": [{"name": "q"}], "policies": [{"name": "p", "pattern": "x", "definition": {"ha-mode": "all"}}]})",
           R"(policy "p": RabbitMQ 4.0 has no mirrored queues)"},
      }) {
    const std::string error = error_of([&] {
      const formats::Definitions definitions(formats::parse_json(text, "e.json"));
      design_on(definitions, definitions.vhosts().at(0), formats::Node::map(), {});
    });
    EXPECT_THAT(error, AllOf(StartsWith("e.json:"), HasSubstr(cause), Not(HasSubstr("s3cret"))));
  }
}

}  // namespace
}  // namespace ackcheck
