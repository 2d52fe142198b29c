#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/render.hpp>

#include "support/textbook.hpp"

namespace ackcheck {
namespace {

using test::textbook;
using testing::HasSubstr;

FaultCost cost_of(const std::string& fault, Overrides overrides) {
  overrides.push_back("check.faults=" + fault);
  return estimate(textbook(overrides), {.runs = 6}).faults.at(0);
}

TEST(Estimate, WaitingForEachConfirmCostsARoundTripAndASync) {
  const Design design =
      textbook({"producers.checkout.confirm=single", "queues.billing.type=quorum",
                "timing={round-trip: 1, disk-sync: 8.5, quorum-message: 0.5, publish-rate: 10}"});
  const Estimate result = estimate(design, {.runs = 1, .messages = 500});
  EXPECT_NEAR(result.throughput.published, 100, 1);
  EXPECT_NEAR(result.until_confirmed->p99, 10, 0.01);
  EXPECT_NEAR(result.until_processed->p50, 11, 0.01);
}

TEST(Estimate, OneSyncServesAWholeWindow) {
  const Design design =
      textbook({"queues.billing.type=quorum", "timing={disk-sync: 8, quorum-message: 0.1}"});
  EXPECT_NEAR(throughput_of(design).published, 10'000, 500);
}

TEST(Estimate, PrefetchHidesTheRoundTrip) {
  const auto rate = [](const std::string& prefetch) {
    return throughput_of(textbook({"timing.round-trip=3", "consumers.biller.prefetch=" + prefetch}),
                         {.messages = 2000})
        .processed;
  };
  EXPECT_NEAR(rate("1"), 250, 5);
  EXPECT_NEAR(rate("10"), 1000, 20);
}

TEST(Estimate, ASilentDropTakesAllThatIsSentUntilItIsNoticed) {
  const FaultCost reckless = cost_of("network-drop", {"producers.checkout.confirm=none"});
  EXPECT_NEAR(static_cast<double>(reckless.lost.most), 200, 2);
  const FaultCost careful = cost_of("network-drop", {});
  EXPECT_EQ(careful.lost.most, 0U);
  EXPECT_NEAR(static_cast<double>(careful.reported.most), 200, 2);
}

TEST(Estimate, ACrashTakesTheBacklogOfAnAutoAckConsumer) {
  EXPECT_GT(
      cost_of("consumer-crash", {"consumers.biller.ack=auto", "timing.processing=10"}).lost.mean,
      40);
  const FaultCost manual = cost_of("consumer-crash", {"timing.processing=10"});
  EXPECT_EQ(manual.lost.most, 0U);
  EXPECT_EQ(manual.duplicated.most, 1U);
}

TEST(Estimate, ATimeoutWithRetriesDuplicates) {
  EXPECT_EQ(cost_of("confirm-timeout", {"producers.checkout.retries=1"}).duplicated.mean, 1);
}

TEST(Estimate, APoisonLoopIsCutShortAndNamed) {
  EXPECT_TRUE(cost_of("poison-message", {"consumers.biller.on-failure=[requeue]"}).stalls);
  EXPECT_EQ(cost_of("backlog", {}).strikes, 0U);
}

TEST(Estimate, TimesMustBePlainNumbers) {
  for (const char* change :
       {"timing.restart=-1", "timing.restart=5s", "timing.restart=.nan", "timing.publish-rate=0"}) {
    EXPECT_THROW(textbook({change}), InputError) << change;
  }
  EXPECT_THAT(write_design(textbook({"timing.disk-sync=0.25"})), HasSubstr("disk-sync: 0.25"));
}

}  // namespace
}  // namespace ackcheck
