// Verdicts for combinations of settings and faults. They are model-labelled, from
// docs/guarantees.md and docs/broker-behaviour.md. Each table in combinations/ has such lines:
//
//     # The reason for the verdicts that follow.
//     given DESIGN; PATH=VALUE; ...
//     VERDICT GUARANTEE FAULTS MAX-FAULTS; PATH=VALUE; ...
#include <gmock/gmock.h>

#include <ackcheck/properties/check.hpp>

#include "support/cases.hpp"
#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

const std::filesystem::path kFolder = ACKCHECK_SOURCE_DIR "/tests/cases/combinations";

std::vector<Case> load_table(const std::string& name) {
  std::ifstream table(kFolder / (name + ".txt"));
  std::vector<Case> cases;
  std::string design;
  Overrides given;
  for (std::string line; std::getline(table, line);) {
    if (line.empty() || line.starts_with('#')) continue;
    const std::vector<std::string> parts = split(line, ';');
    Overrides changes;
    for (std::size_t at = 1; at < parts.size(); ++at) changes.push_back(parts[at].substr(1));
    std::istringstream words(parts.front());
    std::string first;
    words >> first;
    if (first == "given") {
      words >> design;
      given = changes;
      continue;
    }
    std::array<std::string, 3> asked;
    for (std::string& word : asked) words >> word;
    // The table's own changes come last, so that a row may ask for a guarantee in another way.
    Overrides all = asking_for(asked[0], asked[1], asked[2]);
    all.insert(all.end(), given.begin(), given.end());
    all.insert(all.end(), changes.begin(), changes.end());
    cases.push_back({line, load_design(kFolder / design, all), first});
  }
  return cases;
}

class Combinations : public testing::TestWithParam<std::string> {};

TEST_P(Combinations, EachHasItsVerdict) {
  const std::vector<Case> cases = load_table(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& each : cases) {
    const Report report = check(each.design, {.limits = {.threads = 1}, .challenges_holds = false});
    EXPECT_EQ(name_of(report.verdict()), each.verdict) << each.row;
  }
}

INSTANTIATE_TEST_SUITE_P(Of, Combinations,
                         testing::Values("routing", "producers", "consumers", "queues", "relays",
                                         "scope", "lasting", "numbers"),
                         [](const auto& table) { return table.param; });

// The producer may be the last to let go of a message, when its confirm is late.
TEST(Blame, ALossInAHandlerIsNotPutDownToTheProducer) {
  const std::string onward = "{publish: {exchange: y, confirm: single}}";
  const std::string park = "{publish: {exchange: dead, confirm: single}}";
  for (const auto& [fault, handler] :
       {std::pair{"broker-nack", "[ack, " + onward + "]"},
        std::pair{"consumer-crash", "[" + onward + ", ack, " + park + "]"}}) {
    Overrides changes = asking_for("no-silent-loss", fault, "1");
    changes.insert(changes.end(), {"check.messages=1", "consumers.c.handler=" + handler});
    const Design design = load_design(kFolder / "relay.yaml", changes);
    EXPECT_THAT(ids_of(check(design, {.reductions = false})),
                testing::AllOf(testing::Contains("acked-unprocessed@consumer.c"),
                               testing::Not(testing::Contains("unroutable@producer.p"))));
  }
}

}  // namespace
}  // namespace ackcheck::test
