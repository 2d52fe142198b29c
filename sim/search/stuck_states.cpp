#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/graph.hpp>
#include <ackcheck/sim/stuck_states.hpp>
#include <algorithm>
#include <unordered_map>

#include "state_graph.hpp"

namespace ackcheck {
namespace {

void pass_state(const StuckSearch& search) {
  checkpoint();
  if (search.states_passed != nullptr) ++*search.states_passed;
}

bool is_mere_connect(const Plan& plan, Action action) {
  if (action.kind != ActionKind::Connect) return false;
  const ConsumerPlan& consumer = plan.consumers[plan.instances[action.subject].consumer];
  return !plan.queues[consumer.queue].counts_subscribers();
}

std::vector<Action> actions_to_take(const Plan& plan, GrowableWorld& world, const Focus& focus,
                                    const StuckSearch& search) {
  std::vector<Action> actions;
  for (const Action action : world.ordinary_actions()) {
    if (action.is_timeout() || !focus.has(plan, action)) continue;
    if (!search.sends_new_messages) {
      if (action.kind == ActionKind::Send && !world.would_resend(action.subject)) continue;
      // Otherwise each idle consumer would double the states.
      if (is_mere_connect(plan, action)) return {action};
    }
    actions.push_back(action);
  }
  return actions;
}

// All that can be reached from one state, with the step behind each edge.
class ReachableStates {
 public:
  ReachableStates(const Plan& plan, const GrowableWorld& from, const Focus& focus,
                  const StuckSearch& search)
      : plan_(plan), focus_(focus), search_(search), world_(from.clone()) {
    world_->bound_repeats();
    add_state();
  }

  bool explore() {
    for (Index state = 0; state < states_.size(); ++state) {
      first_edges_.push_back(steps_.size());
      for (const Action action : actions_to_take(plan_, visit(state), focus_, search_)) {
        EveryChoice choices;
        do {
          NotingChooser chooser(choices, steps_.emplace_back(Step{action}).answers);
          if (!visit(state).apply(action, chooser).empty()) graph_.has_exit[state] = true;
          graph_.edges.emplace_back(state, add_state());
          if (states_.size() > search_.most_states) return false;
        } while (choices.next());
      }
    }
    first_edges_.push_back(steps_.size());
    return true;
  }

  std::vector<StuckStates> stuck_sets() {
    std::vector<StuckStates> stuck_sets;
    const Indexes tree = shortest_ways(0);
    for (const Indexes& states : closed_components(graph_)) {
      stuck_sets.push_back({way_to(states.front(), tree), harms_in(states)});
    }
    return stuck_sets;
  }

 private:
  GrowableWorld& visit(Index state) {
    world_->restore(states_[state]);
    return *world_;
  }

  // Returns the number of the state that the world is in.
  Index add_state() {
    pass_state(search_);
    const auto [found, added] = numbers_.emplace(world_->fingerprint(), states_.size());
    if (added) {
      world_->save(states_.emplace_back());
      graph_.has_exit.push_back(false);
    }
    return found->second;
  }

  std::vector<StuckStates::Harm> harms_in(const Indexes& states) {
    const auto is_goal = [&](Index state) { return visit(state).at_goal(); };
    if (!plan_.needs_way_out() || std::ranges::any_of(states, is_goal)) return {};
    std::vector<Action> actions;
    Indexes edges;  // The first for each of the actions.
    for (const Index state : states) {
      for (Index edge = first_edges_[state]; edge < first_edges_[state + 1]; ++edge) {
        if (std::ranges::count(actions, steps_[edge].action) > 0) continue;
        actions.push_back(steps_[edge].action);
        edges.push_back(edge);
      }
    }
    GrowableWorld& world = visit(states.front());
    std::vector<StuckStates::Harm> harms;
    for (const Breach& breach : world.diagnose(actions)) {
      checkpoint();
      if (!focus_.places[breach.place] || breach.is_among(harms, &StuckStates::Harm::breach))
        continue;
      StuckStates::Harm& harm = harms.emplace_back(StuckStates::Harm{breach});
      if (edges.empty()) continue;
      // Of several loops, show one that is to blame.
      const auto blamed = std::ranges::find_if(edges, [&](Index edge) {
        return breach.is_among(world.diagnose({&steps_[edge].action, 1}));
      });
      harm.loop = loop_through(states.front(), blamed == edges.end() ? edges.front() : *blamed);
    }
    return harms;
  }

  [[nodiscard]] Steps loop_through(Index state, Index edge) const {
    Steps loop = way_to(graph_.edges[edge].first, shortest_ways(state));
    loop.push_back(steps_[edge]);
    const Steps back = way_to(state, shortest_ways(graph_.edges[edge].second));
    loop.insert(loop.end(), back.begin(), back.end());
    return loop;
  }

  // For each state, the last edge of a shortest way to it.
  [[nodiscard]] Indexes shortest_ways(Index start) const {
    Indexes last_edges(states_.size(), kNone);
    Digraph(states_.size(), graph_.edges)
        .search({&start, 1}, [&](Index edge, Index /*from*/, Index to) { last_edges[to] = edge; });
    return last_edges;
  }

  [[nodiscard]] Steps way_to(Index state, const Indexes& last_edges) const {
    Steps way;
    for (; last_edges[state] != kNone; state = graph_.edges[last_edges[state]].first) {
      way.push_back(steps_[last_edges[state]]);
    }
    std::ranges::reverse(way);
    return way;
  }

  const Plan& plan_;
  const Focus& focus_;
  StuckSearch search_;
  std::unique_ptr<GrowableWorld> world_;
  std::vector<std::vector<std::byte>> states_;
  std::unordered_map<std::uint64_t, Index> numbers_;  // By fingerprint.
  StateGraph graph_;
  Steps steps_;          // Per edge.
  Indexes first_edges_;  // Per state.
};

}  // namespace

std::optional<std::vector<StuckStates>> find_stuck_states(const Plan& plan,
                                                          const GrowableWorld& from,
                                                          const Focus& focus,
                                                          const StuckSearch& search) {
  ReachableStates reachable(plan, from, focus, search);
  if (!reachable.explore()) return std::nullopt;
  return reachable.stuck_sets();
}

Steps walk_until_repeat(const Plan& plan, GrowableWorld& world, const Focus& focus,
                        const StuckSearch& search) {
  Steps steps;
  std::unordered_map<std::uint64_t, std::size_t> steps_to_state;
  CodedChooser plainest(0);
  world.bound_repeats();
  while (steps.size() < search.most_states) {
    pass_state(search);
    const auto [first_visit, is_new] = steps_to_state.emplace(world.fingerprint(), steps.size());
    if (!is_new) {
      steps.resize(first_visit->second);
      break;
    }
    const std::vector<Action> actions = actions_to_take(plan, world, focus, search);
    if (actions.empty()) break;
    // Taking turns keeps one loop from holding up the rest.
    steps.push_back({actions[steps.size() % actions.size()]});
    NotingChooser chooser(plainest, steps.back().answers);
    world.apply(steps.back().action, chooser);
  }
  return steps;
}

std::size_t most_states_held(const Plan& plan) {
  constexpr std::size_t kMostRecords = 4'000'000;
  const std::size_t records =
      plan.total_messages() + 10 * (plan.places.size() + plan.instances.size());
  return std::max<std::size_t>(kMostRecords / std::max<std::size_t>(records, 1), 4);
}

}  // namespace ackcheck
