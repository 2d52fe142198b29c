#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/topology.hpp>

#include "support/cases.hpp"

namespace ackcheck::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string> reached(const std::string& yaml, const std::string& key,
                                 const HeaderTable& headers = {}) {
  const Design design = parse_design(yaml, "routing.yaml");
  const Topology topology(design);
  const Topology::Reach reach =
      topology.reach("x", key == "WRONG" ? topology.wrong_key() : key, headers);
  std::vector<std::string> names;
  for (const unsigned queue : reach.queues) names.push_back(design.queues[queue].name);
  for (const unsigned queue : reach.alternate_queues) {
    names.push_back("alternate " + design.queues[queue].name);
  }
  return names;
}

// The table holds what RabbitMQ 3.13.7 and 4.2.5 did with each binding key and routing key.
TEST(Routing, TopicExchangeMatchesTheBroker) {
  std::ifstream table(ACKCHECK_SOURCE_DIR "/tests/model/topic-routing.tsv");
  int rows = 0;
  for (std::string row; std::getline(table, row); ++rows) {
    const std::vector<std::string> fields = split(row, '\t');
    const Design design = {.exchanges = {{.name = "x", .type = ExchangeType::Topic}},
                           .queues = {{.name = "q", .bindings = {{"x", fields[0]}}}}};
    EXPECT_EQ(Topology(design).reach("x", fields[1]).queues.size(), fields[2] == "yes" ? 1U : 0U)
        << row;
  }
  EXPECT_EQ(rows, 891);
}

TEST(Routing, HeadersCompareByTypeAndSkipExtensions) {
  const std::string yaml = R"(
exchanges: {x: {type: headers}}
queues:
  all: {bindings: [{exchange: x, headers: {a: 1, b: 2, x-c: 3}}]}
  any: {bindings: [{exchange: x, match: any, headers: {a: 1, b: 2}}]}
  strict: {bindings: [{exchange: x, match: all-with-x, headers: {a: 1, x-c: 3}}]}
  never: {bindings: [{exchange: x, match: any}]}
)";
  EXPECT_THAT(reached(yaml, "", {{"a", 1}, {"b", 2}}), ElementsAre("all", "any"));
  EXPECT_THAT(reached(yaml, "", {{"a", 1}, {"x-c", 3}}), ElementsAre("any", "strict"));
  EXPECT_THAT(reached(yaml, "", {{"a", "1"}}), IsEmpty());
}

TEST(Routing, AnyMatchingBindingSuppressesTheAlternateOfItsOwnExchangeOnly) {
  const std::string yaml = R"(
exchanges:
  x: {alternate-exchange: spill}
  dead-end: {bindings: [{exchange: x, key: nowhere}]}
  inner: {alternate-exchange: spill, bindings: [{exchange: x, key: both}, {exchange: inner, key: both}]}
  spill: {type: fanout}
queues:
  work: {bindings: [{exchange: x, key: both}]}
  strays: {bindings: [{exchange: spill}]}
)";
  EXPECT_THAT(reached(yaml, "other"), ElementsAre("alternate strays"));  // P5
  EXPECT_THAT(reached(yaml, "nowhere"), IsEmpty());                      // P10
  EXPECT_THAT(reached(yaml, "both"), ElementsAre("work"));               // P9: it matches itself.
}

TEST(Routing, OnlyCatchAllsMatchTheWrongKey) {
  EXPECT_THAT(reached(R"(
exchanges: {x: {type: topic}}
queues:
  one: {bindings: [{exchange: x, key: "*"}]}
  two: {bindings: [{exchange: x, key: "*.*"}]}
  same: {bindings: [{exchange: x, key: "wrong-key.#"}]}
  all: {bindings: [{exchange: x, key: "#"}]}
)",
                      "WRONG"),
              ElementsAre("all"));
}

}  // namespace
}  // namespace ackcheck::test
