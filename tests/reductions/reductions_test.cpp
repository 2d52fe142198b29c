#include <ackcheck/properties/check.hpp>

#include "pipelines.hpp"
#include "support/findings.hpp"
#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using Reduced = std::function<Report(const Design&)>;

// The same findings, each with the same number of faults, and so the same verdict.
void agrees_with_unreduced(const rc::Gen<Design>& designs, const Reduced& reduced) {
  const Design design = *designs;
  const Report expected = check_small(design, false);
  RC_PRE(expected.guarantees.front().gaps.empty());
  const Report found = reduced(design);
  RC_ASSERT(faults_by_id(found) == faults_by_id(expected));
  RC_ASSERT(found.verdict() == expected.verdict());
}

Report with_reductions(const Design& design) { return check(design, {.limits = {.threads = 1}}); }

Constraints small_designs(Guarantee guarantee, std::optional<Faults> faults) {
  Constraints constraints = {.faults = faults,
                             .guarantees = GuaranteeSet{guarantee},
                             .most_queues = 3,
                             .most_producers = 1};
  constraints.features.erase(Feature::Scoping);
  return constraints;
}

TEST(Reductions, ChangeNoFindingUnderAnyOneKindOfFault) {
  for (const GuaranteeRow& guarantee : kGuarantees) {
    for (const FaultRow& fault : kFaults) {
      const Constraints constraints = small_designs(guarantee.value, Faults{fault.value});
      EXPECT_TRUE(
          holds_in(12, [&] { agrees_with_unreduced(gen::designs(constraints), with_reductions); }))
          << guarantee.name << " under " << fault.name;
    }
  }
}

TEST(Reductions, ChangeNoFindingUnderMixedFaults) {
  for (const GuaranteeRow& guarantee : kGuarantees) {
    Constraints constraints = small_designs(guarantee.value, std::nullopt);
    constraints.most_producers = 2;
    EXPECT_TRUE(holds_in(40, [&] {
      agrees_with_unreduced(gen::designs(constraints), with_reductions);
    })) << guarantee.name;
  }
}

// Most random designs are violated at once; these get to where the reductions have to be right.
TEST(Reductions, ChangeNoFindingInProtectedDesigns) {
  Constraints constraints = small_designs(Guarantee::NoSilentLoss, std::nullopt);
  constraints.protections = EnumSet<Protection>::all();
  constraints.features = {Feature::Clusters, Feature::Limits, Feature::Handling};
  EXPECT_TRUE(
      holds_in(100, [&] { agrees_with_unreduced(gen::designs(constraints), with_reductions); }));
}

TEST(Reductions, ChangeNoFindingInPipelines) {
  for (const GuaranteeRow& guarantee : kGuarantees) {
    const rc::Gen<Design> designs = changed_pipelines(guarantee.value);
    EXPECT_TRUE(holds_in(60, [&] { agrees_with_unreduced(designs, with_reductions); }))
        << guarantee.name;
  }
}

TEST(Reductions, KeepWhatIsOwedOnwardOfAQueueThatIsMissed) {
  const Design design = pipeline(2, {"producers.app.keys=[park]", "producers.app.expects=[q0]",
                                     "queues.q0.guarantees=[]", "check.faults=[]"});
  EXPECT_EQ(ids_of(with_reductions(design)), std::set<std::string>{"partial-route@queue.q1"});
}

TEST(Reductions, KeepAMarkerThatTakesAPoisonMessageRoundALoop) {
  const Design design =
      pipeline(2, {"check.guarantees=[progress]", "check.faults=[poison-message]",
                   "consumers.c0.on-failure=[reject]", "queues.q0.dead-letter-exchange=spare",
                   "consumers.c1.on-failure=[reject]", "queues.q1.dead-letter-exchange=x",
                   "queues.q1.dead-letter-routing-key=wait"});
  EXPECT_TRUE(ids_of(with_reductions(design)).contains("endless-redelivery@queue.q1"));
}

TEST(Reductions, AnUnsoundOneIsCaught) {
  const Reduced one_message_whatever_the_design = [](Design design) {
    design.check.messages = 1;
    return with_reductions(design);
  };
  const Constraints constraints =
      small_designs(Guarantee::NoSilentLoss, Faults{Fault::HandlerError});
  const testing::AssertionResult result = holds_in(2000, [&] {
    agrees_with_unreduced(gen::designs(constraints), one_message_whatever_the_design);
  });
  EXPECT_NE(std::string(result.message()).find("Falsifiable"), std::string::npos);
}

}  // namespace
}  // namespace ackcheck::test
