#include <gmock/gmock.h>

#include <ackcheck/sim/shrink.hpp>

namespace ackcheck::test {
namespace {

using testing::ElementsAre;

// Each step is known by its subject.
Steps steps_up_to(Index count) {
  Steps steps;
  for (Index number = 0; number < count; ++number) steps.push_back({{ActionKind::Send, number}});
  return steps;
}

Indexes numbers_of(const Steps& steps) {
  Indexes numbers;
  for (const Step& step : steps) numbers.push_back(step.action.subject);
  return numbers;
}

bool has(const Steps& steps, Index number) {
  return std::ranges::count(numbers_of(steps), number) > 0;
}

Attempt failing_if(const std::function<bool(const Steps&)>& fails) {
  return [fails](const Steps& steps) { return fails(steps) ? std::optional(steps) : std::nullopt; };
}

constexpr std::uint64_t kPlenty = 1'000'000;

TEST(Shrink, KeepsOnlyTheStepsThatTheFailureNeeds) {
  const Attempt attempt =
      failing_if([](const Steps& steps) { return has(steps, 17) && has(steps, 183); });
  EXPECT_THAT(numbers_of(shrink(steps_up_to(200), attempt, kPlenty)), ElementsAre(17, 183));
}

TEST(Shrink, LeavesOutTwoStepsThatOnlyGoTogether) {
  const Attempt attempt = failing_if(
      [](const Steps& steps) { return has(steps, 4) && has(steps, 1) == has(steps, 8); });
  EXPECT_THAT(numbers_of(shrink(steps_up_to(10), attempt, kPlenty)), ElementsAre(4));
}

TEST(Shrink, DropsTheAnswersThatDoNotMatter) {
  const Answer needed = {Question::MessagesLost, 0, 0, 2};
  const Steps steps = {{{ActionKind::BrokerCrash}, {{Question::Graceful, 0, 0, 1}, needed}}};
  const Attempt attempt = failing_if([&](const Steps& tried) {
    return !tried.empty() && std::ranges::count(tried[0].answers, needed) > 0;
  });
  EXPECT_THAT(shrink(steps, attempt, kPlenty).at(0).answers, ElementsAre(needed));
}

TEST(Shrink, StopsWithinItsBudget) {
  std::uint64_t played = 0;
  const Attempt attempt = failing_if([&](const Steps& steps) {
    played += steps.size();
    return steps.size() == 1000;
  });
  EXPECT_EQ(shrink(steps_up_to(1000), attempt, 5000).size(), 1000);
  EXPECT_LT(played, 6000);
}

}  // namespace
}  // namespace ackcheck::test
