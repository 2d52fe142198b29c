#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/traps.hpp>
#include <algorithm>
#include <unordered_map>

#include "graph.hpp"

namespace ackcheck {
namespace {

void pass_state(const TrapSearch& search) {
  checkpoint();
  if (search.states_passed != nullptr) ++*search.states_passed;
}

bool is_mere_connect(const Plan& plan, Action action) {
  if (action.kind != ActionKind::Connect) return false;
  const ConsumerPlan& consumer = plan.consumers[plan.instances[action.subject].consumer];
  return !plan.queues[consumer.queue].counts_subscribers();
}

std::vector<Action> actions_to_take(const Plan& plan, RoomyWorld& world, const Focus& focus,
                                    const TrapSearch& search) {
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
class Basin {
 public:
  Basin(const Plan& plan, const RoomyWorld& from, const Focus& focus, const TrapSearch& search)
      : plan_(plan), focus_(focus), search_(search) {
    std::unique_ptr<RoomyWorld> first = from.clone();
    first->bound_repeats();
    add(std::move(first));
  }

  bool explore() {
    for (Index state = 0; state < worlds_.size(); ++state) {
      first_edges_.push_back(steps_.size());
      for (const Action action : actions_to_take(plan_, *worlds_[state], focus_, search_)) {
        EveryChoice choices;
        do {
          std::unique_ptr<RoomyWorld> next = worlds_[state]->clone();
          NotingChooser chooser(choices, steps_.emplace_back(Step{action}).answers);
          if (!next->apply(action, chooser).empty()) graph_.has_exit[state] = true;
          graph_.edges.emplace_back(state, add(std::move(next)));
          if (worlds_.size() > search_.most_states) return false;
        } while (choices.next());
      }
    }
    first_edges_.push_back(steps_.size());
    return true;
  }

  std::vector<Trap> traps() {
    std::vector<Trap> traps;
    const Indexes tree = shortest_ways(0);
    for (const Indexes& states : closed_components(graph_)) {
      traps.push_back({way_to(states.front(), tree), harms_in(states)});
    }
    return traps;
  }

 private:
  Index add(std::unique_ptr<RoomyWorld> world) {
    pass_state(search_);
    const auto [found, added] = states_.emplace(world->fingerprint(), worlds_.size());
    if (added) {
      worlds_.push_back(std::move(world));
      graph_.has_exit.push_back(false);
    }
    return found->second;
  }

  std::vector<Trap::Harm> harms_in(const Indexes& states) {
    const auto is_goal = [&](Index state) { return worlds_[state]->at_goal(); };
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
    RoomyWorld& world = *worlds_[states.front()];
    std::vector<Trap::Harm> harms;
    for (const Breach& breach : world.diagnose(actions)) {
      checkpoint();
      if (!focus_.places[breach.place] || breach.is_among(harms, &Trap::Harm::breach)) continue;
      Trap::Harm& harm = harms.emplace_back(Trap::Harm{breach});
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
    Indexes last_edges(worlds_.size(), kNone);
    Indexes reached = {start};
    for (std::size_t at = 0; at < reached.size(); ++at) {
      for (Index edge = first_edges_[reached[at]]; edge < first_edges_[reached[at] + 1]; ++edge) {
        const Index to = graph_.edges[edge].second;
        if (to == start || last_edges[to] != kNone) continue;
        last_edges[to] = edge;
        reached.push_back(to);
      }
    }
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
  TrapSearch search_;
  std::vector<std::unique_ptr<RoomyWorld>> worlds_;
  std::unordered_map<std::uint64_t, Index> states_;
  StateGraph graph_;
  Steps steps_;          // Per edge.
  Indexes first_edges_;  // Per state.
};

}  // namespace

std::optional<std::vector<Trap>> find_traps(const Plan& plan, const RoomyWorld& from,
                                            const Focus& focus, const TrapSearch& search) {
  Basin basin(plan, from, focus, search);
  if (!basin.explore()) return std::nullopt;
  return basin.traps();
}

Steps wander(const Plan& plan, RoomyWorld& world, const Focus& focus, const TrapSearch& search) {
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

std::size_t most_trap_states(const Plan& plan) {
  constexpr std::size_t kMostRecords = 4'000'000;
  const std::size_t records =
      plan.total_messages() + 10 * (plan.places.size() + plan.instances.size());
  return std::max<std::size_t>(kMostRecords / std::max<std::size_t>(records, 1), 4);
}

}  // namespace ackcheck
