#include <gmock/gmock.h>

#include <ackcheck/properties/render.hpp>
#include <algorithm>
#include <bit>

#include "support/cases.hpp"

namespace ackcheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

const Overrides kProtectionsOff = {"producers.checkout.confirm=none",
                                   "producers.checkout.mandatory=false",
                                   "producers.checkout.persistent=false",
                                   "queues.billing.durable=false", "consumers.biller.ack=auto"};

Design textbook(const Overrides& overrides) {
  return load_design(ACKCHECK_SOURCE_DIR "/examples/textbook.yaml", overrides);
}

Overrides subset(const Overrides& all, unsigned mask) {
  Overrides some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (((mask >> i) & 1U) != 0) some.push_back(all[i]);
  }
  return some;
}

TEST(Fix, ArrivesAtTheTextbooksFive) {
  const FixReport report = fix(textbook(kProtectionsOff));
  EXPECT_THAT(
      overrides_of(report.fixes.at(0).changes),
      UnorderedElementsAre("producers.checkout.confirm=async", "producers.checkout.mandatory=true",
                           "producers.checkout.persistent=true", "queues.billing.durable=true",
                           "consumers.biller.ack=manual"));
  EXPECT_TRUE(report.is_complete);
}

TEST(Fix, MendsEveryCaseOfSilentLossAndWaivesNothing) {
  std::size_t mended = 0;
  for (const auto& [row, design, verdict] : test::load_cases()) {
    if (verdict != "violated" || !design.check.guarantees.contains(Guarantee::NoSilentLoss))
      continue;
    // The other four guarantees of a large design would take all the time that they are given.
    const FixReport report = fix(design, {.limits = {.threads = 1}}, Effects::Skip);
    ASSERT_THAT(report.fixes, testing::Not(IsEmpty())) << row;
    const Overrides overrides = overrides_of(report.fixes.front().changes);
    const Design fixed = with_overrides(design, overrides);
    EXPECT_EQ(check(fixed).verdict(), Verdict::Holds) << row;
    EXPECT_EQ(fixed.producers.size() + fixed.consumers.size(),
              design.producers.size() + design.consumers.size());
    EXPECT_THAT(overrides, testing::Each(testing::Not(testing::ContainsRegex(
                               "^check|may-drop|guarantees|expects|reconcile"))))
        << row;
    ++mended;
  }
  EXPECT_GT(mended, 60U);
}

TEST(Fix, IsAsSmallAsBruteForceFinds) {
  const Overrides settings = {
      "producers.checkout.confirm=async",   "producers.checkout.mandatory=true",
      "producers.checkout.persistent=true", "producers.checkout.retries=forever",
      "queues.billing.durable=true",        "consumers.biller.ack=manual",
      "consumers.biller.prefetch=1"};
  std::vector<unsigned> masks(1U << settings.size());
  std::ranges::generate(masks, [next = 0U]() mutable { return next++; });
  std::ranges::stable_sort(masks, {}, [](unsigned mask) { return std::popcount(mask); });
  for (const std::string faults :
       {"broker-crash", "[network-drop, unroutable-key]", "[consumer-crash, broker-nack]"}) {
    for (unsigned off = 1; off < 1U << kProtectionsOff.size(); off += 2) {
      Overrides overrides = subset(kProtectionsOff, off);
      overrides.push_back("check={messages: 1, max-faults: 1, faults: " + faults + "}");
      const Design design = textbook(overrides);
      const unsigned smallest = *std::ranges::find_if(masks, [&](unsigned mask) {
        return check(with_overrides(design, subset(settings, mask))).verdict() == Verdict::Holds;
      });
      EXPECT_EQ(fix(design, {}, Effects::Skip).fixes.at(0).changes.size(),
                static_cast<std::size_t>(std::popcount(smallest)))
          << faults << off;
    }
  }
}

TEST(Fix, SaysWhatItWouldBreakAndPrefersWhatBreaksNothing) {
  const Design design =
      textbook({"check.faults=poison-message", "consumers.biller.on-failure=[reject]"});
  const FixReport report = fix(design);
  ASSERT_EQ(report.fixes.size(), 2U);
  EXPECT_THAT(report.fixes[0].changes.at(0).what, HasSubstr("parking queue"));
  EXPECT_TRUE(std::ranges::none_of(report.fixes[0].effects, &Effect::breaks));
  EXPECT_THAT(overrides_of(report.fixes[1].changes),
              ElementsAre("consumers.biller.on-failure=[requeue]"));
  EXPECT_THAT(fix_text(design, report),
              HasSubstr("progress: A message is delivered or tried again without end"));
}

TEST(Fix, SaysWhatItTriedWhenNothingWorks) {
  const Design design =
      textbook({"check.faults=none", "check.guarantees=at-least-once", "queues.billing.bindings=[]",
                "producers.checkout.exchange=\"\""});
  const FixReport report = fix(design);
  EXPECT_THAT(report.fixes, IsEmpty());
  EXPECT_THAT(
      fix_text(design, report),
      AllOf(HasSubstr("No fix was found"), HasSubstr("with up to"), HasSubstr("Tried: reconcile")));
}

TEST(Fix, CorrectsAMistypedKey) {
  const Design design = textbook({"check={faults: [], guarantees: at-least-once}",
                                  "queues.billing.bindings.0.key=order.creatd"});
  EXPECT_THAT(overrides_of(fix(design).fixes.at(0).changes),
              ElementsAre("producers.checkout.keys=[order.creatd]"));
}

TEST(Fix, QuotesAwkwardNames) {
  const Design design = parse_design(R"(
queues: {'a.b "c"=\d': {}, "7": {}}
producers: {p: {keys: ['a.b "c"=\d', "7"], confirm: single, persistent: true}}
check: {faults: broker-crash})",
                                     "d.yaml");
  EXPECT_EQ(check(with_overrides(design, overrides_of(fix(design).fixes.at(0).changes))).verdict(),
            Verdict::Holds);
}

TEST(Fix, GivesTheCommandForASettingFromAPolicy) {
  Design design = textbook({"check.faults=backlog", "queues.billing.max-length=100"});
  const auto policy = std::make_shared<const Policy>(
      Policy{"cap", "/", "^bill", "queues", 5, false, {{"max-length", "100"}}});
  design.queues.front().origins = {{"", {.policy = policy}}, {"max-length", {.policy = policy}}};
  EXPECT_THAT(
      fix_text(design, fix(design)),
      HasSubstr(
          R"(rabbitmqctl set_policy --vhost / --apply-to queues --priority=5 cap '^bill' '{"max-length":100,"overflow":"reject-publish"}')"));
}

}  // namespace
}  // namespace ackcheck
