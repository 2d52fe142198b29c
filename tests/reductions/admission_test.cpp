#include <gmock/gmock.h>

#include <ackcheck/sim/growable_world.hpp>
#include <ackcheck/sim/parts.hpp>
#include <ackcheck/sim/random.hpp>

#include "pipelines.hpp"
#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Not;

TEST(Admission, NamesSettingsWordsStepsAndFaults) {
  const std::vector<std::string> features =
      features_of(pipeline(2, {"queues.q0.type=quorum", "queues.q0.max-length=5",
                               "broker.version=3.8", "check.faults=[backlog]"}));
  EXPECT_THAT(features, IsSupersetOf({"queues.type=quorum", "queues.max-length", "binding.key",
                                      "step.requeue", "step.publish", "publish.confirm=single",
                                      "broker.version=3.13", "fault.backlog"}));
  EXPECT_THAT(features, Not(Contains("fault.power-loss")));
  EXPECT_THAT(features, Not(Contains("queues.exclusive")));
}

TEST(Admission, AnythingUnlistedSwitchesEveryReductionOff) {
  std::vector<std::string> features = features_of(pipeline(2));
  EXPECT_TRUE(admitted_for(features, Guarantee::NoSilentLoss).contains(Reduction::OneCopy));
  for (const char* added : {"queues.colour", "queues.type=other", "step.dance", "fault.flood"}) {
    features.back() = added;
    EXPECT_TRUE(admitted_for(features, Guarantee::NoSilentLoss).empty()) << added;
  }
}

TEST(Admission, EachReductionHasItsOwnList) {
  const Reductions admitted = admitted_for(
      features_of(pipeline(1, {"consumers.c0.stale-acks=send"})), Guarantee::NoSilentLoss);
  EXPECT_TRUE(admitted.contains(Reduction::Branches));
  EXPECT_FALSE(admitted.contains(Reduction::OneCopy));
  EXPECT_FALSE(admitted_for({}, Guarantee::InOrder).contains(Reduction::NothingExpected));
}

// A name that is misspelt in a list would cost speed without a word.
TEST(Admission, ListsEverySettingThatThereIsToday) {
  EXPECT_TRUE(holds_in(500, [] {
    for (const std::string& feature : features_of(*gen::designs())) {
      RC_ASSERT((admitted_for({feature}, Guarantee::Progress).empty() ? feature : "") == "");
    }
  }));
}

TEST(ExactModel, IsWhatCompilingGivesAndWhatNoReductionLeaves) {
  EXPECT_TRUE(holds_in(200, [] {
    const Plan exact = compile(*gen::designs());
    RC_ASSERT(exact.reductions.empty());
    Plan plan = exact;
    reduce(plan, {});
    RC_ASSERT((std::equal_to<NamelessPlan>()(plan, exact)));
  }));
}

// The same numbers then make the same run, whichever guarantee is asked.
TEST(ExactModel, DoesNotDependOnTheGuarantee) {
  EXPECT_TRUE(holds_in(200, [] {
    const Design design = *gen::designs();
    const auto seed = *rc::gen::arbitrary<std::uint64_t>();
    const auto run_for = [&](Guarantee guarantee) {
      const Plan plan = compile(design, {.guarantee = guarantee});
      const std::unique_ptr<GrowableWorld> world = make_growable_world(plan);
      Random random(seed);
      std::vector<std::uint64_t> draws;
      for (int step = 0; step < 100; ++step) {
        const auto actions = random.one_in(6) ? world->fault_actions() : world->ordinary_actions();
        if (!actions.empty()) world->apply(actions[random.below(actions.size())], random);
        draws.push_back(random.next() + actions.size());
      }
      return draws;
    };
    for (const GuaranteeRow& row : kGuarantees) {
      RC_ASSERT((run_for(row.value) == run_for(Guarantee::NoSilentLoss)));
    }
  }));
}

}  // namespace
}  // namespace ackcheck::test
