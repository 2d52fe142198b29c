#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ackcheck/import/import.hpp>
#include <ackcheck/import/survey.hpp>

#include "formats/errors.hpp"

namespace ackcheck {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

// The exports here are written as YAML, which is shorter and gives the same tree.
Survey survey_of(const std::string& text, const Overrides& overrides = {}, unsigned threads = 1) {
  return survey(formats::Definitions(formats::parse_document(text, "export")),
                {.overrides = overrides, .search = {.limits = {.threads = threads}}});
}

// "cause: queue queue; the first remark", in the report's order.
std::vector<std::string> groups_of(const Survey& result) {
  std::vector<std::string> lines;
  for (const Finding& finding : result.report.guarantees.at(0).findings) {
    std::string line = fmt::format("{}:", name_of(finding.trace.violation.cause));
    const auto& occurrences = result.overview.occurrences.at(finding.trace.violation.id());
    for (const Occurrence& it : occurrences) line += " " + it.queue;
    lines.push_back(occurrences.front().remarks.empty()
                        ? line
                        : line + "; " + occurrences.front().remarks.front());
  }
  return lines;
}

std::string queue(const std::string& name, const std::string& arguments = "") {
  return fmt::format("{{name: {}, durable: true, arguments: {{{}}}}},", name, arguments);
}

Overrides without_crashes() { return {"check.faults=[handler-error, poison-message, backlog]"}; }

TEST(Survey, GroupsQueuesByCauseWithTheMostActionableFirst) {
  const std::string text = "queues: [" + queue("a", "x-message-ttl: 5") +
                           queue("b", "x-message-ttl: 60, x-max-length: 900") +
                           queue("c", "x-dead-letter-exchange: absent") +
                           "{name: d, vhost: other, durable: true}]";
  const Survey result = survey_of(text);
  EXPECT_THAT(
      groups_of(result),
      ElementsAre(R"(dead-letter-unroutable: c; the dead-letter exchange "absent" does not exist)",
                  "message-expired: a b; message-ttl comes from the argument x-message-ttl",
                  StartsWith("dropped-head: b;"), "not-synced: a b c d", "disk-lost: a b c d"));
  EXPECT_THAT(result.report.assumptions,
              Contains(HasSubstr("1 node, since an export does not say")));
  EXPECT_EQ(groups_of(survey_of(text, {}, 3)), groups_of(result));
  for (const Finding& finding : result.report.guarantees.at(0).findings) {
    EXPECT_EQ(replay(finding.trace).result, Replay::Result::Reproduced);
  }

  EXPECT_THAT(groups_of(survey_of(text, {"vhost=other"})),
              ElementsAre("not-synced: d", "disk-lost: d"));
  EXPECT_THAT(groups_of(survey_of(text, {"queues.a.may-drop=true"})),
              Contains(StartsWith("message-expired: b;")));
  EXPECT_THAT(groups_of(survey_of(text, {"check.accept={finding: disk-lost@queue.b, reason: r}"})),
              Contains("disk-lost: a c d"));
  EXPECT_THAT(error_of([&] { survey_of(text, {"queues.absent.durable=true"}); }),
              HasSubstr("there is no"));
}

TEST(Survey, TellsWorkFromDelayAndParking) {
  const Survey result = survey_of(
      "queues: [" + queue("jobs", "x-dead-letter-exchange: '', x-dead-letter-routing-key: second") +
          queue("second",
                "x-message-ttl: 9, x-dead-letter-exchange: '', x-dead-letter-routing-key: jobs") +
          queue("timed",
                "x-message-ttl: 9, x-dead-letter-exchange: '', x-dead-letter-routing-key: last") +
          queue("last") + "]",
      without_crashes());
  EXPECT_THAT(result.overview.subject,
              HasSubstr("2 taken for work queues, 1 for delay queues, 1 for parking"));
  EXPECT_EQ(result.report.verdict(), Verdict::Holds);
}

TEST(Survey, FollowsDeadLettersByTheirKeys) {
  const std::string topology =
      "exchanges: [{name: in, type: topic, durable: true}, {name: wait, type: fanout, durable: "
      "true}, {name: dead, durable: true}]\n"
      "bindings: [{source: in, destination: a, routing_key: a.*}, {source: in, destination: b, "
      "routing_key: b},"
      " {source: wait, destination: retry}, {source: dead, destination: parked, routing_key: b}]\n"
      "queues: [" +
      queue("parked") + queue("retry", "x-message-ttl: 1, x-dead-letter-exchange: in");
  const auto with = [&](const std::string& exchange) {
    const std::string argument = "x-dead-letter-exchange: " + exchange;
    return groups_of(
        survey_of(topology + queue("a", argument) + queue("b", argument) + "]", without_crashes()));
  };
  EXPECT_THAT(with("wait"), IsEmpty());
  EXPECT_THAT(with("dead"),
              ElementsAre(StartsWith(
                  R"(dead-letter-unroutable: a; the dead-letter exchange "dead" has no route)")));

  const std::string timed =
      "x-message-ttl: 1, x-dead-letter-exchange: '', x-dead-letter-routing-key: ";
  EXPECT_THAT(
      groups_of(survey_of("queues: [" + queue("a", timed + "b") + queue("b", timed + "a") + "]",
                          {"check.faults=[backlog]"})),
      ElementsAre(StartsWith("dead-letter-cycle: a b")));
}

TEST(Survey, SeesAQueueCutOffWhileAnotherTakesTheMessage) {
  const std::string text =
      "rabbit_version: 4.1.0\n"
      "exchanges: [{name: in, type: fanout, durable: true}, {name: on, type: topic}]\n"
      "bindings: [{source: in, destination: near}, {source: on, destination: far, routing_key: "
      "a.*},"
      " {source: in, destination: on, destination_type: exchange}]\n"
      "queues: [" +
      queue("near") + queue("far") + "]";
  EXPECT_THAT(groups_of(survey_of(text, {"check.faults=broker-crash"})),
              ElementsAre("partial-route: far; an exchange on the way to it is not durable"));
  EXPECT_THAT(
      groups_of(survey_of(text, {"check.faults=broker-crash", "exchanges.on.durable=true"})),
      IsEmpty());
}

TEST(Survey, IsInconclusiveOnlyWhereItDoesNotKnow) {
  const Survey result = survey_of(
      "exchanges: [{name: hash, type: x-consistent-hash}, {name: next, durable: true}]\n"
      "bindings: [{source: hash, destination: next, destination_type: exchange}, {source: next, "
      "destination: behind}]\n"
      "parameters: [{component: shovel, name: s, value: {src-queue: moved}}]\n"
      "queues: [" +
          queue("behind") + queue("moved") + queue("plain") + "]",
      without_crashes());
  EXPECT_EQ(result.report.verdict(), Verdict::Inconclusive);
  EXPECT_THAT(result.report.guarantees.at(0).gaps,
              ElementsAre(HasSubstr(R"("x-consistent-hash" (queue "behind"))"),
                          HasSubstr(R"(shovel "s" (queue "moved"))")));

  const Survey empty = survey_of("queues: []");
  EXPECT_EQ(empty.report.verdict(), Verdict::Inconclusive);
  EXPECT_THAT(empty.report.guarantees.at(0).gaps, ElementsAre(HasSubstr("nothing was checked")));

  const std::atomic<bool> stopped = true;
  const formats::Definitions definitions(
      formats::parse_document("queues: [" + queue("a") + "]", "export"));
  EXPECT_EQ(survey(definitions, {.search = {.limits = {.cancel = &stopped}}}).report.verdict(),
            Verdict::Inconclusive);
}

TEST(Survey, ChecksQueuesThatAreAlikeOnce) {
  std::string many;
  for (int number = 0; number < 200; ++number)
    many += queue(fmt::format("q{}", number), fmt::format("x-message-ttl: {}", number + 1));
  const Survey result = survey_of("queues: [" + many + "]");
  EXPECT_EQ(result.report.stats.states,
            survey_of("queues: [" + queue("q", "x-message-ttl: 1") + "]").report.stats.states);
  EXPECT_EQ(result.overview.occurrences.at("message-expired@queue.q0").size(), 200);
}

TEST(Init, NoClientIsSafeWithItsDefaults) {
  for (const auto& [name, text] : starting_designs()) {
    const Design design = parse_design(text, std::string(name), {"check.max-faults=1"});
    EXPECT_EQ(check(design).verdict(), Verdict::Violated) << name;
  }
}

}  // namespace
}  // namespace ackcheck
