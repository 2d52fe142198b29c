#include <gmock/gmock.h>

#include <ackcheck/import/import.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "formats/errors.hpp"

namespace ackcheck {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

formats::Input sample(const std::string& name) {
  return formats::read_input(ACKCHECK_SOURCE_DIR "/tests/import/samples/" + name);
}

// In the text, ~ stands for "spring.rabbitmq." and ^ for its "listener.simple.".
formats::Input file(const std::string& name, std::string text) {
  boost::replace_all(text, "^", "~listener.simple.");
  boost::replace_all(text, "~", "spring.rabbitmq.");
  return {name, text};
}

std::string imported(const std::vector<formats::Input>& files, const ImportOptions& options = {}) {
  return boost::replace_all_copy(import_design(files, options), "\n# ", " ");
}

// The design on one line, without its comments.
std::string meaning(const std::vector<formats::Input>& files, const ImportOptions& options = {}) {
  return to_yaml_line(formats::tree_of(parse_design(import_design(files, options), "out.yaml")));
}

TEST(Spring, SettingsBecomeWhatTheClientsDo) {
  struct Row {
    std::string properties;
    std::string expected;
    std::string boot;
  };
  for (const Row& row : std::vector<Row>{
           {"a=b", "ack: manual, prefetch: 250, on-failure: [requeue], requeue-method: basic.nack"},
           {"a=b", "prefetch: 1,", "1.5"},
           {"^acknowledge-mode=NONE", "listener: {queue: work}"},
           {"^acknowledgeMode: Manual ", "handler: [ack, process]}"},
           {"SPRING_RABBITMQ_LISTENER_SIMPLE_ACKNOWLEDGE_MODE=none", "listener: {queue: work}"},
           {"^acknowledge-mode=${MODE}", "listener: {queue: work}"},
           {"\xEF\xBB\xBF^default_requeue_rejected = 0\r\n", "on-failure: [reject]"},
           {"a=b\r^prefetch=3\r", "prefetch: 3,"},
           {"^retry.enabled=true", "on-failure: [retry], max-attempts: 3, on-exhausted: [reject]"},
           {"^retry.enabled=true\n^retry.max-attempts=7", "max-attempts: 7", "3.5"},
           {"^retry.enabled=true\n^retry.max-attempts=7", "max-attempts: 3"},
           {"^retry.enabled=true\n^retry.max-attempts=1", "max-attempts: 1"},
           {"^retry.enabled=true\n^retry.max-attempts=7", "max-attempts: 4", "4.0"},
           {"^retry.enabled=true\n^retry.max-retries=7", "max-attempts: 8"},
           {"^retry.enabled=true\n^retry.stateless=false", "on-failure: [requeue], max-attempts"},
           {"^retry.enabled=true\n^acknowledge-mode=manual", "on-exhausted: []"},
           {"^concurrency=2\n^max-concurrency=4", "instances: 4"},
           {"^prefetch=1\n^batch-size=5", "prefetch: 5, handler: [process, ack-multiple]"},
           {"^prefetch=${A:${B:7}}", "prefetch: 7"},
           {"^prefetch=${app.size:7}\napp.size=8", "prefetch: 8"},
           {"~listener.type=direct\n^prefetch=1\n~listener.direct.prefetch=2", "prefetch: 2,"},
           {"~listener.prefetch=9", "prefetch: 250"},
           {"~listener.prefetch=9", "prefetch: 9", "1.5.22"},
           {"~publisher-confirms=true", "persistent: true}"},
           {"~publisher-confirms=true", "persistent: true}", "2.3"},
           {"~publisher-confirms=true", "confirm: async, ignores: [nack, disconnect]}", "2.2"},
           {"~publisher-confirm-type=correlated", "persistent: true}", "2.1"},
           {"~publisher-returns=true\n~template.retry.enabled=true", "persistent: true}"},
           {"~template.routing-key=jobs", "sender: {keys: [jobs]"},
       }) {
    EXPECT_THAT(meaning({file("a.properties", row.properties)}, {.boot = row.boot}),
                HasSubstr(row.expected))
        << row.properties << " on Boot " << row.boot;
  }
}

TEST(Spring, KeysThatDoNothingAreNamed) {
  for (const auto& [line, remark] : std::vector<std::pair<std::string, std::string>>{
           {"~publisher-return=true", R"(did you mean "publisher-returns"?)"},
           {"~custom.queue=a",
            "a.properties:1: spring.rabbitmq.custom.queue is not a Spring Boot key"},
           {"~publisher-confirms=true", "not bound from Boot 2.3 on, so it is not credited"},
           {"^retry.max-attempts=7", "not bound from Boot 4.0 on, so it is not credited"},
           {"~listener.direct.prefetch=1", "does nothing, since listener.type is simple"},
           {"spring.rabbit.host=a", "is not under spring.rabbitmq"},
           {"spring.cloud.stream.a=b", "are not read"},
           {"^prefetch=${N}", "placeholder"},
           {"spring.profiles=dev\n^prefetch=1", "since it is not active"},
       }) {
    EXPECT_THAT(imported({file("a.properties", line)}), HasSubstr(remark));
  }
}

TEST(Spring, ProfilesAndPrecedenceDecide) {
  EXPECT_THAT(meaning({sample("application.yml")}, {.boot = "3"}),
              HasSubstr("prefetch: 20, instances: 2, on-failure: [retry], max-attempts: 5"));
  EXPECT_THAT(meaning({sample("application.yml")}, {.profiles = {"prod", "test"}}),
              HasSubstr("prefetch: 20, on-failure: [requeue]"));
  EXPECT_THAT(meaning({sample("application.properties")}),
              AllOf(HasSubstr("order.créé"), HasSubstr("prefetch: 250")));
  EXPECT_THAT(meaning({sample("application.properties")}, {.profiles = {"test"}}),
              HasSubstr("prefetch: 1,"));

  const formats::Input base = file("application.properties", "^prefetch=1");
  const formats::Input yaml = file("application.yml", "version: @project.version@\n^prefetch: 2");
  const formats::Input dev = file("application-dev.yml", "^prefetch: 3");
  EXPECT_THAT(meaning({base, yaml}), HasSubstr("prefetch: 1,"));
  EXPECT_THAT(meaning({dev, base}), HasSubstr("prefetch: 3,"));
  EXPECT_THAT(meaning({dev, base}, {.profiles = {"prod"}}), HasSubstr("prefetch: 1,"));
  EXPECT_EQ(meaning({{"<stdin>", base.text}}), meaning({base}));
}

TEST(Spring, BadFilesAreRefusedWithoutTheirSecrets) {
  for (const auto& [input, cause] : std::vector<std::pair<formats::Input, std::string>>{
           {file("a.properties", "\n^acknowledge-mode=manul"), R"(a.properties:2: "spring)"},
           {file("a.properties", "^retry.enabled=true;"), "true or false"},
           {file("a.properties", "^prefetch=${a}\na=${b}\nb=${a}"), "without end"},
           {file("a.properties", "~password=s3cret\\u12"), "hexadecimal"},
           {file("a.properties", "^prefetch=${jwt}\njwt=s3cret"), "whole number"},
           {file("a.properties", "~template.exchange=x\\\n~password=s3cret"), "backslash"},
           {file("a.properties", "# nothing"), "no settings"},
           {file("a.properties", std::string("a\0=\0", 4)), "UTF-16"},
           {file("a.yml", "~password: \"s3cret"), "a.yml:1: not valid YAML"},
           {file("a.yml", "~password: *s3cret"), "alias"},
           {file("a.yml", "- s3cret"), "neither"},
       }) {
    EXPECT_THAT(error_of([&] { import_design({input}); }),
                AllOf(HasSubstr(cause), Not(HasSubstr("s3cret"))));
  }
  EXPECT_THAT(imported({file("a.yml",
                             "spring.rabbitmq: {password:s3cret, pasword: s3cret, password: "
                             "{s3cret: a}}\ndb.password: "
                             "s3cret\n~template.exchange: ${db.password}"),
                        sample("application.properties"), sample("application.yml")}),
              Not(HasSubstr("s3cret")));
}

TEST(Import, JoinsAnExportAndAnApplication) {
  const std::vector files = {sample("definitions-4.2.json"), sample("application.yml")};
  EXPECT_THAT(meaning(files),
              AllOf(HasSubstr("sender: {exchange: payments, keys: [paid]"),
                    HasSubstr("listener: {queue: invoices, ack: manual, prefetch: 20"),
                    Not(HasSubstr("queue: payments.dead")), Not(HasSubstr("orders"))));
  EXPECT_THAT(imported(files),
              AllOf(HasSubstr(R"(From operator policy "cap".)"), Not(HasSubstr("PLACEHOLDER"))));
  EXPECT_THAT(meaning(files, {.vhost = "/", .queues = {"reports"}}),
              HasSubstr("headers: [{format: pdf, version: 2}], persistent"));
  EXPECT_THAT(error_of([&] { import_design(files, {.queues = {"email"}}); }),
              HasSubstr(R"(did you mean "emails"?)"));
  EXPECT_THAT(error_of([&] { import_design({files.front(), files.front()}); }),
              HasSubstr("one definitions export"));
  EXPECT_THAT(error_of([] { import_design({{"e.json", R"({"queues": []})"}}); }),
              HasSubstr("no queues"));
}

TEST(Import, SendsToEveryQueueByEveryBindingUnlessToldOtherwise) {
  const formats::Input export_file = {"e.json", R"({"exchanges": [{"name": "x"}],
    "queues": [{"name": "a"}, {"name": "b"}, {"name": "c"}, {"name": "d"}, {"name": "mail.dlq"}],
    "bindings": [{"source": "x", "destination": "d", "routing_key": "one"},
                 {"source": "x", "destination": "d", "routing_key": "two"}]})"};
  EXPECT_THAT(meaning({export_file}),
              AllOf(HasSubstr("keys: [a, b, c, mail.dlq]"), HasSubstr("keys: [one, two]"),
                    HasSubstr("listener-4: {queue: d"), Not(HasSubstr("listener-5"))));
  EXPECT_THAT(imported({export_file}, {.queues = {"d"}}),
              AllOf(HasSubstr("a verdict covers only those"), Not(HasSubstr("listener-2"))));
}

TEST(Import, NamesCannotLeaveTheirComments) {
  const Design design = parse_design(
      import_design(
          {{"e.json",
            R"({"queues": [{"name": "q", "vhost": "a\ncheck: {faults: []}\u2028\u0085b"}]})"}}),
      "out.yaml");
  EXPECT_EQ(design.check.faults, Faults::all());
}

TEST(Init, EachStartingDesignIsValidAndHasNoSettingThatDoesNothing) {
  EXPECT_EQ(starting_designs().size(), 8);
  for (const auto& [name, text] : starting_designs()) {
    for (const Warning& warning : lint(parse_design(text, std::string(name)))) {
      EXPECT_EQ(warning.id, "unread-parking") << name << ": " << warning.text;
    }
  }
}

}  // namespace
}  // namespace ackcheck
