#include "explorer.hpp"

#include <algorithm>
#include <cstring>

namespace ackcheck {

Explorer::Explorer(const Plan& plan, const Capacities& capacities, const Tree& tree,
                   bool reductions)
    : plan_(plan),
      tree_(tree),
      reductions_(reductions),
      world_(make_packed_world(plan, capacities)),
      state_(world_->state()),
      ancestors_{{0, 0}} {
  reduce(0, nullptr);
  saved_.assign(state_.begin(), state_.end());
}

std::uint64_t Explorer::first_fingerprint() {
  visit(0, 0);
  return fingerprint();
}

PackedWorld& Explorer::visit(Index state, Index depth) {
  if (ancestors_.size() <= depth) {
    ancestors_.resize(depth + 1);
    saved_.resize(ancestors_.size() * state_.size());
  }
  Index known = depth;
  for (; ancestors_[known].state != state; --known) {
    ancestors_[known].state = state;
    state = tree_[state].parent;
  }
  std::memcpy(state_.data(), saved(known), state_.size());
  Index faults = ancestors_[known].faults;
  while (known++ < depth) {
    follow(tree_[ancestors_[known].state], faults, nullptr);
    ancestors_[known].faults = faults;
    std::memcpy(saved(known), state_.data(), state_.size());
  }
  changed_ = false;
  return *world_;
}

void Explorer::expand(Chunk& chunk) {
  const bool maps_graph = plan_.needs_way_out() && !chunk.by_faults;
  for (Index state = chunk.states.begin; state < chunk.states.end; ++state) {
    visit(state, chunk.states.depth);
    if (maps_graph && world_->at_goal()) chunk.exits.push_back(state);
    for (const Action action :
         chunk.by_faults ? world_->fault_actions() : world_->ordinary_actions()) {
      expand_by(action, state, chunk);
    }
  }
}

void Explorer::expand_by(Action action, Index state, Chunk& chunk) {
  const bool is_way_out = plan_.needs_way_out() && !chunk.by_faults && !action.is_timeout();
  do {
    const std::uint64_t next = take(action, state, chunk);
    if (!is_way_out) continue;
    if (next == 0) {
      chunk.exits.push_back(state);
    } else {
      chunk.edges.push_back({state, next});
    }
  } while (!chunk.too_many_choices && choices_.next());
  if (chunk.too_many_choices) choices_ = {};
}

std::uint64_t Explorer::take(Action action, Index state, Chunk& chunk) {
  if (changed_) std::memcpy(state_.data(), saved(chunk.states.depth), state_.size());
  changed_ = true;
  ++chunk.transitions;
  breaches_.clear();
  try {
    note_breaches(world_->apply(action, choices_));
    reduce(chunk.states.faults + (chunk.by_faults ? 1 : 0), nullptr);
  } catch (const ContainerFull& full) {
    chunk.overflows.push_back(full);
    return 0;
  }
  const std::uint64_t code = choices_.code();
  if (code >= Link::kMostCodes) {
    chunk.too_many_choices = true;
    return 0;
  }
  const Link link(state, action, code);
  for (const Breach& breach : breaches_) {
    const auto is_like = [&](const Breach& other) { return other.is_like(breach); };
    if (std::ranges::any_of(reported_, is_like)) continue;
    reported_.push_back(breach);
    chunk.breaches.emplace_back(breach, link);
  }
  if (reductions_ && world_->is_decided()) return 0;

  const std::uint64_t next = fingerprint();
  chunk.shares[table_for(next, chunk.shares.size())].candidates.push_back(
      {next, static_cast<Index>(chunk.links.size())});
  chunk.links.push_back(link);
  return next;
}

void Explorer::follow(const Link& link, Index& faults, Steps* steps) {
  const Action action = link.action();
  CodedChooser coded(link.code);
  if (steps == nullptr) {
    world_->apply(action, coded);
  } else {
    NotingChooser noting(coded, steps->emplace_back(Step{action}).answers);
    world_->apply(action, noting);
  }
  faults += action.is_fault() ? 1 : 0;
  reduce(faults, steps);
}

void Explorer::reduce(Index faults, Steps* steps) {
  if (!reductions_) return;
  const bool faults_remain = faults < plan_.max_faults;
  CodedChooser plainest(0);
  while (const std::optional<Action> action = world_->eager_action(faults_remain)) {
    note_breaches(world_->apply(*action, plainest));
    if (steps != nullptr) steps->push_back({*action});
  }
  world_->forget(faults_remain);
}

void Explorer::note_breaches(std::span<const Breach> breaches) {
  if (!breaches.empty()) breaches_.insert(breaches_.end(), breaches.begin(), breaches.end());
}

std::uint64_t Explorer::fingerprint() {
  const std::uint64_t hash = reductions_ ? world_->symmetric_fingerprint() : world_->fingerprint();
  return hash == 0 ? 1 : hash;
}

Steps Explorer::steps_to(Index state, std::optional<Link> last) {
  std::vector<Link> links;
  if (last) links.push_back(*last);
  for (; state != 0; state = tree_[state].parent) links.push_back(tree_[state]);
  std::ranges::reverse(links);
  Steps steps;
  Index faults = 0;
  world_->reset();
  reduce(0, &steps);
  for (const Link& link : links) follow(link, faults, &steps);
  return steps;
}

}  // namespace ackcheck
