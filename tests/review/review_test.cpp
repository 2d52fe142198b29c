#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/review/review.hpp>
#include <ackcheck/traces/topology_picture.hpp>
#include <algorithm>

#include "support/textbook.hpp"

namespace ackcheck {
namespace {

using test::textbook;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Review& textbook_review() {
  static const Review result = review(textbook());
  return result;
}

const MatrixCell& cell(const Review& review, const std::vector<Fault>& faults,
                       Guarantee guarantee) {
  const std::vector<MatrixRow>& rows = review.matrix.rows;
  return rows.at(std::ranges::find(rows, faults, &MatrixRow::faults) - rows.begin())
      .cell(guarantee);
}

TEST(Review, TriesFaultsAndGuaranteesThatWereNotAskedFor) {
  const Review& result = textbook_review();
  EXPECT_EQ(cell(result, {Fault::BrokerCrash}, Guarantee::NoSilentLoss).verdict, Verdict::Holds);
  EXPECT_EQ(cell(result, {Fault::PowerLoss}, Guarantee::NoSilentLoss).verdict, Verdict::Violated);
  EXPECT_EQ(cell(result, {Fault::ConsumerCrash}, Guarantee::NoDuplicates).verdict,
            Verdict::Violated);
  EXPECT_THAT(summary_of(result), ElementsAre(HasSubstr("keeps no-silent-loss"),
                                              HasSubstr("producer-crash, power-loss or node-loss"),
                                              HasSubstr("no-duplicates")));
}

TEST(Review, ListsWhatTheFaultsLeftOutWouldDo) {
  const Review result = review(textbook({"consumers.biller.ack=auto"}));
  EXPECT_THAT(summary_of(result).front(),
              HasSubstr("1 way to lose a message, and 3 more with faults that it leaves out"));
  EXPECT_THAT(review_markdown(result),
              HasSubstr("| power-loss | queue billing | Make queue billing a quorum queue |"));
}

TEST(Review, TellsAStoryWhoseRunItDidNotKeep) {
  // An accepted finding gets a story apart from the other of its cause.
  const Review result =
      review(textbook({"queues.audit={durable: true, bindings: [{exchange: orders, key: '#'}]}",
                       "check.accept=[{finding: not-synced@queue.audit, reason: r}]"}));
  const auto& findings = cell(result, {Fault::PowerLoss}, Guarantee::NoSilentLoss).findings;
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_THAT(findings.back().run.steps, IsEmpty());
  EXPECT_THAT(review_html(result), Not(HasSubstr("<ol class=\"story\">\n</ol>")));
}

TEST(Review, FindsLossesThatTakeTwoFaults) {
  const Review result = review(textbook({"check.faults=[consumer-crash, handler-error]",
                                         "consumers.biller.on-failure=[requeue]",
                                         "consumers.biller.on-redelivered-failure=[reject]"}));
  EXPECT_EQ(cell(result, {Fault::HandlerError}, Guarantee::NoSilentLoss).verdict, Verdict::Holds);
  EXPECT_THAT(review_markdown(result),
              testing::ContainsRegex(R"(\+ handler-error.*\| \*\*.?rejected)"));
}

TEST(Review, SaysWhatEachProtectionPrevents) {
  std::map<std::string, std::vector<Cause>> causes;
  for (const Worth& worth : textbook_review().protections) {
    std::vector<Cause>& prevented = causes[worth.removal.what];
    for (const Finding& finding : worth.prevents)
      prevented.push_back(finding.trace.violation.cause);
  }
  EXPECT_THAT(causes.at("mandatory in producer checkout"), ElementsAre(Cause::Unroutable));
  EXPECT_THAT(causes.at("manual acks in consumer biller"), ElementsAre(Cause::AutoAck));
  EXPECT_THAT(causes.at("durability of exchange orders"), IsEmpty());  // Khepri keeps it anyway.
}

TEST(Review, WeighsSafetyAgainstThroughput) {
  const std::vector<CostPoint>& points = textbook_review().cost.points;
  ASSERT_EQ(points.size(), 10U);
  const CostPoint& reckless = points.front();
  const CostPoint& careful = points.at(7);
  EXPECT_EQ(careful.mode, "single confirms");
  EXPECT_GT(reckless.throughput, 10 * careful.throughput);
  EXPECT_THAT(careful.unsafe,
              ElementsAre(Fault::PoisonMessage, Fault::ProducerCrash, Fault::NodeLoss));
  EXPECT_THAT(reckless.unsafe, testing::Contains(Fault::NetworkDrop));
}

TEST(Review, OnlyWhatIsAskedForCanGetWorse) {
  const Design loose = textbook({"consumers.biller.ack=auto"});
  EXPECT_TRUE(compare(textbook(), loose).got_worse());
  const Comparison mended = compare(loose, textbook());
  EXPECT_FALSE(mended.got_worse());
  EXPECT_THAT(mended.worse, Not(IsEmpty()));
  EXPECT_THAT(summary_of(mended), HasSubstr("nothing got worse and 1 finding got better"));
  EXPECT_THAT(compare(loose, loose).worse, IsEmpty());
}

TEST(Review, DroppingAFaultFromTheCheckHidesNothing) {
  EXPECT_TRUE(
      compare(textbook(), textbook({"consumers.biller.ack=auto", "check.faults=[]"})).got_worse());
}

TEST(Review, PassesNothingEmptily) {
  EXPECT_EQ(summary_of(review(textbook({"producers=null"}))).front(), "Nothing was checked.");
  EXPECT_THAT(summary_of(review(textbook({"exchanges.orders.not-modelled=a plugin"}))).front(),
              HasSubstr("a plugin"));
  const Review one_message = review(textbook({"check.messages=1"}));
  EXPECT_EQ(cell(one_message, {Fault::NetworkDrop}, Guarantee::InOrder).verdict, Verdict::Violated);
}

TEST(Review, SaysWhichCellsRanOutOfTime) {
  const Review result = review(textbook(), {.limits = {.time = std::chrono::seconds(0)}});
  EXPECT_TRUE(cell(result, {Fault::PowerLoss}, Guarantee::Progress).is_out_of_time);
  EXPECT_THAT(review_markdown(result), AllOf(HasSubstr("inconclusive<br>out of time"),
                                             HasSubstr("Not tried: 6 further protections")));
}

TEST(Review, NamesStayText) {
  const Review result = review(load_design(ACKCHECK_SOURCE_DIR "/tests/review/awkward-names.yaml"));
  EXPECT_THAT(review_html(result), AllOf(HasSubstr("&lt;script&gt;"), Not(HasSubstr("<script")),
                                         Not(HasSubstr("<img"))));
  EXPECT_THAT(
      review_markdown(result),
      HasSubstr(
          R"(| \*shop\* \| \&amp; | \<img src=x onerror=console.error(1)\> | a\|b\`c | \<script\>, )"));
}

TEST(Review, DrawsQueuesThatLookAlikeAsOne) {
  Design design = textbook();
  for (int i = 0; i < 200; ++i) {
    design.queues.push_back({.name = "q" + std::to_string(i), .bindings = {{"orders", "k"}}});
  }
  const std::string dot = topology_dot(design, {{Cause::TransientQueue, {ActorKind::Queue, "q7"}}});
  EXPECT_THAT(dot,
              AllOf(HasSubstr("199 queues"), HasSubstr("queue q7"), HasSubstr("queue billing")));
}

TEST(Review, DrawsQueuesWithManyDifferentFindingsAsOne) {
  Design design = textbook();
  std::vector<Violation> violations;
  for (const CauseRow& cause : kCauses) {
    design.queues.push_back({.name = std::string(cause.name), .bindings = {{"orders", "k"}}});
    violations.push_back({cause.value, {ActorKind::Queue, std::string(cause.name)}});
  }
  EXPECT_THAT(
      topology_dot(design, violations),
      AllOf(HasSubstr(std::to_string(kCauses.size()) + " queues"), HasSubstr("auto-ack×1")));
}

}  // namespace
}  // namespace ackcheck
