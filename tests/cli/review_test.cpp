#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace ackcheck {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(Shell, TheCommandThatFixPrintsHolds) {
  const ShellResult result = run("ackcheck fix textbook.yaml --faults power-loss,producer-crash");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("type: quorum"),
                                HasSubstr("# under queues.billing, textbook.yaml:")));
  const std::size_t start = result.out.find("ackcheck check");
  EXPECT_EQ(run(result.out.substr(start, result.out.find('\n', start) - start)).status, 0);
}

TEST_F(Shell, FixInJsonListsTheOverrides) {
  const std::string fix = "ackcheck fix textbook.yaml --format json";
  EXPECT_EQ(
      Json::parse(run(fix + " --set queues.billing.durable=false").out).at("fixes").at(0).at("set"),
      Json::array({"queues.billing.durable=true"}));
  EXPECT_EQ(Json::parse(run(fix).out).at("fixes"), Json::array());
}

TEST_F(Shell, CheckShowsTheLikelyFix) {
  EXPECT_THAT(run("ackcheck check textbook.yaml --set consumers.biller.ack=auto").out,
              HasSubstr("--set consumers.biller.ack=manual"));
}

TEST_F(Shell, ReviewWritesOnePageOrPrintsMarkdown) {
  EXPECT_EQ(run("ackcheck review textbook.yaml --out r").status, 0);
  EXPECT_THAT(read("r/index.html"), StartsWith("<!DOCTYPE html>"));
  const ShellResult result =
      run("ackcheck review textbook.yaml --format markdown --faults power-loss");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(HasSubstr("# Design review"), HasSubstr("[not-synced](#story-1)")));
}

TEST_F(Shell, AComparisonFailsOnlyIfSomethingGotWorse) {
  const std::string review = "ackcheck review --format markdown ";
  ASSERT_EQ(run("sed 's/mandatory: true/mandatory: false/' textbook.yaml > loose.yaml").status, 0);
  EXPECT_EQ(run(review + "loose.yaml --against textbook.yaml").status, 1);
  EXPECT_EQ(run(review + "loose.yaml --against-set broker.version=4.3").status, 0);
  EXPECT_EQ(run(review + "textbook.yaml --against-set queues.billing.durable=false").status, 1);
}

TEST_F(Shell, AnExportIsReviewedAndFixedWithAssumedClients) {
  write("export.json",
        R"({"rabbit_version": "4.2.5", "queues": [{"name": "jobs", "vhost": "/", "durable": true}],
    "policies": [{"name": "cap", "vhost": "/", "pattern": "^j", "apply-to": "queues", "definition": {"max-length": 9}}]})");
  const ShellResult review = run("ackcheck review export.json --format markdown");
  EXPECT_EQ(review.status, 1);
  EXPECT_THAT(review.out, AllOf(HasSubstr("An export has no clients"), HasSubstr("dropped-head")));
  EXPECT_THAT(run("ackcheck fix export.json --faults backlog").out,
              HasSubstr(R"(cap '^j' '{"max-length":9,"overflow":"reject-publish"}')"));
}

TEST_F(Shell, TimedRunsAreMarkedAsEstimates) {
  const ShellResult result = run("ackcheck simulate textbook.yaml --timed --runs 2");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              AllOf(StartsWith("ESTIMATES"), HasSubstr("99% within"), HasSubstr("network-drop")));
  const Json json =
      Json::parse(run("ackcheck simulate textbook.yaml --timed --runs 2 --format json").out);
  EXPECT_GT(json.at("estimate").at("throughput").at("published"), 1000);
}

}  // namespace
}  // namespace ackcheck
