#include <gmock/gmock.h>

#include <ackcheck/fix/fix.hpp>
#include <algorithm>
#include <bit>

#include "support/cases.hpp"
#include "support/textbook.hpp"

namespace ackcheck {
namespace {

using test::textbook;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using testing::UnorderedElementsAre;

const Overrides kProtectionsOff = {"producers.checkout.confirm=none",
                                   "producers.checkout.mandatory=false",
                                   "producers.checkout.persistent=false",
                                   "queues.billing.durable=false", "consumers.biller.ack=auto"};

template <class T>
std::vector<T> subset(const std::vector<T>& all, unsigned mask) {
  std::vector<T> some;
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
    ASSERT_THAT(report.fixes, Not(IsEmpty())) << row;
    const Overrides overrides = overrides_of(report.fixes.front().changes);
    const Design fixed = with_overrides(design, overrides);
    EXPECT_EQ(check(fixed).verdict(), Verdict::Holds) << row;
    EXPECT_EQ(fixed.producers.size() + fixed.consumers.size(),
              design.producers.size() + design.consumers.size());
    EXPECT_THAT(
        overrides,
        testing::Each(Not(testing::ContainsRegex("^check|may-drop|guarantees|expects|reconcile"))))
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

TEST(Fix, TakesAsLittleEffortAsBruteForceFinds) {
  const std::vector<std::pair<unsigned, Overrides>> changes = {
      {1, {"queues.billing.durable=true"}},
      {1, {"producers.checkout.persistent=true"}},
      {1, {"queues.billing.overflow=reject-publish"}},
      {2, {"producers.checkout.outbox=true"}},
      {2, {"broker.nodes=3"}},
      {2,
       {"exchanges.dead={type: fanout, durable: true}",
        "queues.parked={durable: true, bindings: {exchange: dead}}",
        "queues.billing.dead-letter-exchange=dead"}},
      {3, {"queues.billing.type=quorum"}},
      {3, {"queues.billing.max-length=null"}}};
  for (const std::string faults :
       {"[broker-crash, backlog]", "[power-loss, producer-crash]", "[node-loss, backlog]"}) {
    const Design design =
        textbook({"queues.billing.durable=null", "producers.checkout.persistent=false",
                  "queues.billing.max-length=9", "check={messages: 1, faults: " + faults + "}"});
    unsigned least = kUnlimited;
    for (unsigned mask = 0; mask < 1U << changes.size(); ++mask) {
      unsigned effort = 0;
      Overrides overrides;
      for (const auto& [cost, edits] : subset(changes, mask)) {
        effort += cost;
        overrides.insert(overrides.end(), edits.begin(), edits.end());
      }
      if (effort < least && check(with_overrides(design, overrides)).verdict() == Verdict::Holds)
        least = effort;
    }
    const FixReport report = fix(design, {}, Effects::Skip);
    unsigned effort = 0;
    for (const Change& change : report.fixes.at(0).changes) effort += change.effort;
    EXPECT_EQ(effort, least) << faults;
  }
}

TEST(Fix, MendsALargeDesignPartByPart) {
  Design design =
      textbook({"check={messages: 1, faults: [unroutable-key, backlog]}",
                "producers.checkout.mandatory=false", "queues.q0-parked={durable: true}"});
  for (int number = 0; number < 12; ++number) {
    design.queues.push_back({.name = "q" + std::to_string(number),
                             .bindings = {{"orders", "order.*"}},
                             .max_length = 5});
  }
  design.queues.back().message_ttl = design.queues[2].message_ttl = 60;
  const FixReport report = fix(design, {}, Effects::Skip);
  EXPECT_GT(report.paths, 10U);
  const Overrides overrides = overrides_of(report.fixes.at(0).changes);
  EXPECT_THAT(overrides, AllOf(Contains("producers.checkout.mandatory=true").Times(1),
                               Contains("queues.q7.overflow=reject-publish"),
                               Contains(StartsWith("queues.q0-parked_=")),
                               Not(Contains(HasSubstr("reconcile")))));
  EXPECT_EQ(check(with_overrides(design, overrides)).verdict(), Verdict::Holds);
}

TEST(Fix, NamesWhatFaultsThatAreLeftOutWouldStillLose) {
  const Design design =
      load_design(ACKCHECK_SOURCE_DIR "/tests/cases/designs/system-orders-flawed.yaml");
  EXPECT_THAT(fix_text(design, fix(design)),
              AllOf(HasSubstr("(queue mail)"), HasSubstr("(queue picking)"),
                    HasSubstr("(producer checkout)")));
}

TEST(Fix, SuggestsFirstWhatBearsOnTheStory) {
  for (const auto& [overrides, cause, remedy] :
       std::vector<std::tuple<Overrides, Cause, std::string>>{
           {{"check.faults=[producer-crash, broker-crash]"}, Cause::NotWritten, "an outbox"},
           {{"check.faults=node-loss"},
            Cause::DiskLost,
            "a quorum queue, and run the broker on three"},
           {{"check.faults=backlog", "queues.billing.expires=9", "queues.billing.auto-delete=true"},
            Cause::QueueExpired,
            "however long"}}) {
    const Design design = textbook(overrides);
    const std::vector<Finding> findings = check(design).guarantees.at(0).findings;
    const auto found = std::ranges::find(
        findings, cause, [](const Finding& it) { return it.trace.violation.cause; });
    ASSERT_NE(found, findings.end()) << remedy;
    EXPECT_THAT(remedies_for(design, *found).at(0).what, HasSubstr(remedy));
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
  EXPECT_THAT(fix_text(design, report),
              AllOf(HasSubstr("No fix was found"), HasSubstr("with up to"),
                    HasSubstr("reconcile the records")));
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

TEST(Fix, GivesQueuesThatNeedDifferentValuesAPolicyEach) {
  const Origin origin{.policy = std::make_shared<const Policy>(
                          Policy{"cap", "/", "^a", "queues", 5, false, {{"expires", "9"}}})};
  const auto commands =
      policy_commands({{"",
                        {{{"queues", "a.1", "dead-letter-exchange"}, "x", origin},
                         {{"queues", "a.2", "dead-letter-exchange"}, "y", origin}}}});
  ASSERT_EQ(commands.size(), 2U);
  EXPECT_THAT(commands.back(),
              testing::IsSupersetOf({"--priority=6", "cap-a.2", R"(^a\.2$)",
                                     R"({"dead-letter-exchange":"y","expires":9})"}));
}

}  // namespace
}  // namespace ackcheck
