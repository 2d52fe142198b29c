#include <gmock/gmock.h>

#include "toy_world.hpp"

namespace ackcheck::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Toy {
  ToyGraph graph;
  Index max_faults = 0;
  Index goal = kNone;  // With one, every state must be able to get there.
  unsigned threads = 1;
  std::uint64_t most_states = kNone / 2;
};

ToyGraph listed(std::map<Index, std::vector<ToyEdge>> edges) {
  return [edges = std::move(edges)](Index state) {
    return edges.contains(state) ? edges.at(state) : std::vector<ToyEdge>{};
  };
}

SearchResult search_toy(const Toy& toy) {
  Plan plan;
  plan.guarantee = toy.goal == kNone ? Guarantee::NoSilentLoss : Guarantee::Progress;
  plan.max_faults = toy.max_faults;
  Budget budget({.threads = toy.threads});
  const auto make_world = [&](const Plan& /*plan*/, const Capacities& /*capacities*/) {
    return std::make_unique<ToyWorld>(toy.graph, toy.goal);
  };
  return search(plan, {.most_states = toy.most_states, .make_world = make_world}, budget);
}

Indexes edges_of_only_finding(const SearchResult& result, Cause cause = Cause::LostInFlight) {
  EXPECT_EQ(result.found.size(), 1);
  EXPECT_EQ(result.found.at(0).breach.cause, cause);
  Indexes edges;
  for (const Step& step : result.found.at(0).steps) edges.push_back(step.action.subject);
  return edges;
}

// From one corner of a square to the other, whose last step breaks the guarantee.
constexpr Index kSide = 400;
std::vector<ToyEdge> grid(Index state) {
  std::vector<ToyEdge> edges;
  const auto add = [&](Index to) {
    edges.push_back({.to = to, .breaks = to + 1 == kSide * kSide});
  };
  if (state % kSide + 1 < kSide) add(state + 1);
  if (state / kSide + 1 < kSide) add(state + kSide);
  return edges;
}

TEST(Search, VisitsEachStateOnce) {
  const SearchResult result = search_toy({grid});
  EXPECT_EQ(result.states, kSide * kSide);
  EXPECT_EQ(result.transitions, 2 * kSide * (kSide - 1));
  EXPECT_THAT(result.gaps, IsEmpty());
}

TEST(Search, FindsTheSameWayOnAnyNumberOfThreads) {
  // Its levels are wide enough to be shared.
  const ToyGraph tangle = [](Index state) {
    std::vector<ToyEdge> edges;
    for (const Index step : {1, 2, 3})
      edges.push_back({.to = (state * 3 + step) % 50'021, .breaks = state == 40'000});
    return edges;
  };
  const SearchResult alone = search_toy({tangle});
  for (const unsigned threads : {2, 5}) {
    const SearchResult shared = search_toy({.graph = tangle, .threads = threads});
    EXPECT_EQ(shared.states, alone.states);
    EXPECT_EQ(edges_of_only_finding(shared), edges_of_only_finding(alone));
  }
}

TEST(Search, PrefersFewerFaultsToFewerSteps) {
  const ToyGraph graph =
      listed({{0, {{3, true, true}, {1}}}, {1, {{2}}}, {2, {{0}, {3, false, true}}}});
  EXPECT_THAT(edges_of_only_finding(search_toy({graph, 1})), ElementsAre(1, 0, 1));
}

TEST(Search, SpendsNoMoreFaultsThanItMay) {
  const ToyGraph graph = listed({{0, {{1, true}}}, {1, {{2, true, true}}}});
  const SearchResult one = search_toy({graph, 1});
  EXPECT_THAT(one.found, IsEmpty());
  EXPECT_EQ(one.faults_covered, 1);
  EXPECT_THAT(edges_of_only_finding(search_toy({graph, 2})), ElementsAre(0, 0));
}

TEST(Search, CoversAnyNumberOfFaultsOnceTheyAddNoState) {
  EXPECT_EQ(search_toy({listed({{0, {{1, true}}}, {1, {{0, true}}}}), kUnlimited}).faults_covered,
            kUnlimited);
}

TEST(Search, SaysWhenItIsCutShort) {
  const SearchResult result = search_toy({.graph = grid, .most_states = 1000});
  EXPECT_THAT(result.gaps, ElementsAre("it has more than 1000 states"));
  EXPECT_EQ(result.faults_covered, std::nullopt);
}

TEST(Search, TellsALoopWithAWayOutFromOneWithout) {
  EXPECT_THAT(search_toy({listed({{0, {{1}}}, {1, {{0}, {2}}}}), 0, 2}).found, IsEmpty());
  const ToyGraph closed = listed({{0, {{3}, {1}}}, {1, {{2}}}, {2, {{1}}}});
  EXPECT_THAT(edges_of_only_finding(search_toy({closed, 0, 3}), Cause::EndlessResend),
              ElementsAre(1));
}

TEST(Search, TakesNoFaultForAWayOut) {
  const ToyGraph graph = listed({{0, {{1}}}, {1, {{2, true}}}});
  EXPECT_THAT(edges_of_only_finding(search_toy({graph, 1, 2}), Cause::LeftWaiting), ElementsAre(0));
}

}  // namespace
}  // namespace ackcheck::test
