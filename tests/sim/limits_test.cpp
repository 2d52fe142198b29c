// Limits end every phase, and what they cut short never holds.
#include <gmock/gmock.h>
#include <pthread.h>

#include <ackcheck/properties/estimate.hpp>
#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/footprint.hpp>
#include <ackcheck/sim/thread_pool.hpp>

#include "large.hpp"
#include "support/findings.hpp"

namespace ackcheck::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

constexpr std::chrono::hours kForEver{1};
const std::atomic<bool> kCancelled = true;

void loop() {
  for (unsigned round = 0; round < 1000; ++round) checkpoint();
}

TEST(Budget, OnlyAnAttemptIsCutShort) {
  const Budget budget({.cancel = &kCancelled, .grace = {}});
  EXPECT_THAT(budget.attempt(loop), Optional(HasSubstr("interrupted")));
  EXPECT_NO_THROW(loop());
  EXPECT_THAT(budget.attempt([] { throw std::bad_alloc(); }), Optional(HasSubstr("memory")));
}

TEST(Budget, EachPhaseEndsAGraceAfterTheOneBefore) {
  const Budget budget({.time = kForEver, .grace = kForEver, .time_spent = 2.5 * kForEver});
  EXPECT_THAT(budget.reason_to_stop(), Optional(HasSubstr("the time limit of 3600 s")));
  EXPECT_NE(budget.attempt(loop), std::nullopt);
  EXPECT_EQ(budget.attempt(loop, Budget::Phase::Showing), std::nullopt);
}

TEST(Budget, WorkThatEndsInGoodOrderIsStillNotDoneInFull) {
  const Budget budget({.cancel = &kCancelled, .grace = kForEver});
  EXPECT_EQ(budget.attempt_in_full(loop), std::nullopt);
  EXPECT_NE(budget.attempt_in_full([&] { std::ignore = budget.reason_to_stop(); }), std::nullopt);
}

TEST(Budget, TheMemoryLimitIsThatOfTheProcess) {
  EXPECT_THAT(Budget({.memory_bytes = 1 << 20}).reason_to_stop(),
              Optional(HasSubstr("the memory limit of 1 MB")));
  const std::uint64_t plenty = 100 * resident_bytes();
  EXPECT_EQ(Budget({.memory_bytes = plenty}).reason_to_stop(), std::nullopt);
  EXPECT_NE(Budget({.memory_bytes = plenty}).reason_to_stop(plenty), std::nullopt);
}

TEST(Limits, EveryRequestNamesTheLimitThatEndedIt) {
  const Design design = chain(50);
  const Trace trace = check(fan_out(50)).guarantees.front().findings.front().trace;
  for (const auto& [limits, name] :
       {std::pair(Limits{.cancel = &kCancelled, .grace = {}}, "interrupted"),
        {{.time = {}, .grace = {}}, "time limit"},
        {{.memory_bytes = 1 << 20}, "memory limit"}}) {
    const Replay played = replay(trace, {.limits = limits});
    EXPECT_EQ(played.result, Replay::Result::Unfinished);
    for (const Report& report :
         {check(design, {.limits = limits}), simulate(design, {.limits = limits}),
          played.check.value_or(Report{})}) {
      EXPECT_EQ(report.verdict(), Verdict::Inconclusive);
      EXPECT_THAT(report.guarantees.at(0).gaps, ElementsAre(HasSubstr(name)));
    }
    const Estimate timed = estimate(design, {.limits = limits});
    EXPECT_FALSE(timed.is_complete || timed.has_throughput);
    EXPECT_THAT(timed.gap, HasSubstr(name));
  }
}

// Cancels at each report of progress in turn, until the check needs no more of them.
void expect_no_pass_when_cancelled(const Design& design, std::chrono::duration<double> grace) {
  const std::set<std::string> all = ids_of(check(design));
  ASSERT_FALSE(all.empty());
  std::atomic<bool> cancel = true;
  for (unsigned allowed = 0; cancel; allowed += 1 + (allowed / 8)) {
    cancel = false;
    unsigned reports = 0;
    const auto count = [&](const Progress&) { cancel = ++reports > allowed; };
    const Report report = check(
        design, {.limits = {.threads = 1, .cancel = &cancel, .on_progress = count, .grace = grace},
                 .challenges_holds = false});
    if (ids_of(report) == all) continue;
    EXPECT_NE(report.verdict(), Verdict::Holds) << allowed;
    EXPECT_THAT(report.guarantees.front().gaps, Contains(HasSubstr("interrupted"))) << allowed;
  }
}

TEST(Limits, AViolatedDesignNeverHoldsWhereverItsCheckIsCut) {
  const Design in_last_stage =
      with_overrides(chain(3), {"consumers.c2.on-failure=[reject]", "check.max-faults=1"});
  // Only as many messages as the prefetch show this one.
  const Design past_the_bounds =
      with_overrides(chain(1), {"consumers.c0.handler=[process]", "consumers.c0.prefetch=10",
                                "broker.version=4.3", "queues.q0={durable: true}",
                                "check.guarantees=[at-least-once]", "check.faults=[]"});
  for (const Design& design : {in_last_stage, past_the_bounds, fan_out(3)}) {
    expect_no_pass_when_cancelled(design, {});
    expect_no_pass_when_cancelled(design, kForEver);
  }
}

TEST(ThreadPool, MembersWorkUnderTheSupervisionOfTheCaller) {
  const Budget budget({.cancel = &kCancelled, .grace = {}});
  ThreadPool pool(3);
  const auto job = [](unsigned member) {
    if (member > 0) loop();
  };
  EXPECT_NE(budget.attempt([&] { pool.run(job); }), std::nullopt);
  EXPECT_NO_THROW(pool.run(job));
}

// No system has room for a stack of this size.
class WithoutThreads : public testing::Test {
 public:
  WithoutThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge = {};
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60U);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~WithoutThreads() override {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_ = {};
};

TEST_F(WithoutThreads, TheCallerDoesTheWorkOfEveryMember) {
  std::vector<unsigned> jobs(4);
  ThreadPool pool(4);
  for (unsigned round = 0; round < 2; ++round) pool.run([&](unsigned member) { ++jobs[member]; });
  EXPECT_THAT(jobs, Each(2U));
}

TEST_F(WithoutThreads, ResultsAreTheSame) {
  const Design design = with_overrides(chain(1), {"check.messages=3"});
  const auto states = [&](unsigned threads) {
    return check(design, {.reductions = false, .limits = {.threads = threads}}).stats.states;
  };
  EXPECT_EQ(states(8), states(1));
  EXPECT_EQ(simulate(design, {.limits = {.threads = 8}}).stats.runs, SimulateOptions{}.runs);
}

}  // namespace
}  // namespace ackcheck::test
