#include "explorer.hpp"

#include <algorithm>
#include <cstring>

#include "seen.hpp"

namespace ackcheck {

Explorer::Explorer(const Plan& plan, std::unique_ptr<PackedWorld> world, const Tree& tree)
    : plan_(plan),
      tree_(tree),
      reductions_(!plan.reductions.empty()),
      maps_graph_(plan.needs_way_out()),
      world_(std::move(world)),
      state_(world_->state()),
      timer_(plan),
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
    timer_.step();
    const Link& link = tree_[ancestors_[known].state];
    follow(link, faults += link.action().is_fault() ? 1 : 0, nullptr);
    ancestors_[known].faults = faults;
    std::memcpy(saved(known), state_.data(), state_.size());
  }
  return *world_;
}

void Explorer::work_out_states(Chunk& chunk, const Parents& parents) {
  const Level& level = chunk.states;
  chunk.bytes.resize((level.end - level.begin) * state_.size());
  std::byte* to = chunk.bytes.data();
  std::uint64_t parent = chunk.first_parent.value_or(0);
  for (Index state = level.begin; state < level.end; ++state, to += state_.size()) {
    if (chunk.first_parent) {
      const Link& link = tree_[state];
      parent += state > level.begin && link.parent != tree_[state - 1].parent ? 1 : 0;
      std::memcpy(state_.data(), parents[parent], state_.size());
      follow(link, level.faults, nullptr);
    } else {
      visit(state, level.depth);
    }
    std::memcpy(to, state_.data(), state_.size());
  }
}

void Explorer::expand(Chunk& chunk, const Parents& parents) {
  chunk.clear_results();
  work_out_states(chunk, parents);
  const std::byte* bytes = chunk.bytes.data();
  for (Index state = chunk.states.begin; state < chunk.states.end;
       ++state, bytes += state_.size()) {
    std::memcpy(state_.data(), bytes, state_.size());
    if (maps_graph_ && !chunk.by_faults && world_->at_goal()) chunk.exits.push_back(state);
    for (const Action action :
         chunk.by_faults ? world_->fault_actions() : world_->ordinary_actions()) {
      expand_by(action, state, bytes, chunk);
    }
  }
  // Only now, so that no step has to wait for the hash of the one before.
  for (Index position = 0; position < chunk.fingerprints.size(); ++position) {
    const std::uint64_t fingerprint = chunk.fingerprints[position];
    Candidate& candidate =
        chunk.shares[table_for(fingerprint, chunk.shares.size())].candidates.emplace_back();
    candidate.fingerprint = fingerprint;
    candidate.position = position;
  }
}

inline void Explorer::expand_by(Action action, Index state, const std::byte* bytes, Chunk& chunk) {
  Index way = 0;
  do {
    const std::uint64_t next = take(action, way++, state, chunk);
    std::memcpy(state_.data(), bytes, state_.size());
    if (!maps_graph_ || chunk.by_faults || action.is_timeout()) continue;
    if (next == 0) {
      chunk.exits.push_back(state);
    } else {
      chunk.edges.push_back({state, next});
    }
  } while (choices_.next());
}

inline std::uint64_t Explorer::take(Action action, Index way, Index state, Chunk& chunk) {
  ++chunk.transitions;
  timer_.step();
  breaches_.clear();
  try {
    note_breaches(world_->apply(action, choices_));
    if (reductions_) reduce(chunk.states.faults + (chunk.by_faults ? 1 : 0), nullptr);
  } catch (const ContainerFull& full) {
    chunk.overflows.push_back(full);
    return 0;
  }
  if (way >= Link::kMostWays) [[unlikely]] {
    chunk.too_many_choices = true;
    choices_ = {};
    return 0;
  }
  const std::uint64_t code = choices_.code();
  const Link link(state, action, code < Link::kMostWays ? code : Link::kMostWays + way);
  if (!breaches_.empty()) report_breaches(link, chunk);
  if (reductions_ && world_->can_be_skipped()) return 0;

  const std::uint64_t next = fingerprint();
  chunk.fingerprints.push_back(next);
  chunk.links.push_back(link);
  return next;
}

void Explorer::report_breaches(const Link& link, Chunk& chunk) {
  for (const Breach& breach : breaches_) {
    if (breach.is_among(reported_)) continue;
    reported_.push_back(breach);
    chunk.breaches.emplace_back(breach, link);
  }
}

void Explorer::follow(const Link& link, Index faults, Steps* steps) {
  if (link.code < Link::kMostWays) [[likely]] {
    CodedChooser coded(link.code);
    apply(link.action(), coded, steps);
  } else {
    EveryChoice choices = skip_ways(link.action(), link.code - Link::kMostWays);
    apply(link.action(), choices, steps);
  }
  if (reductions_) reduce(faults, steps);
}

EveryChoice Explorer::skip_ways(Action action, Index count) {
  const std::vector<std::byte> before(state_.begin(), state_.end());
  EveryChoice choices;
  for (; count > 0; --count, choices.next()) {
    timer_.step();
    try {
      world_->apply(action, choices);
    } catch (const ContainerFull&) {  // NOLINT(bugprone-empty-catch): take() has reported it.
    }
    std::ranges::copy(before, state_.begin());
  }
  return choices;
}

inline std::span<const Breach> Explorer::apply(Action action, Chooser& chooser, Steps* steps) {
  if (steps == nullptr) return world_->apply(action, chooser);
  NotingChooser noting(chooser, steps->emplace_back(Step{action}).answers);
  return world_->apply(action, noting);
}

void Explorer::reduce(Index faults, Steps* steps) {
  if (!reductions_) return;
  const bool faults_remain = faults < plan_.max_faults;
  CodedChooser plainest(0);
  while (const std::optional<Action> action = world_->eager_action(faults_remain)) {
    note_breaches(apply(*action, plainest, steps));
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
  for (const Link& link : links) follow(link, faults += link.action().is_fault() ? 1 : 0, &steps);
  return steps;
}

}  // namespace ackcheck
