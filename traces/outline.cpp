#include "outline.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace ackcheck {
namespace {

constexpr std::size_t kOpeningSteps = 4;
constexpr std::size_t kClosingSteps = 12;

// Lower is more important.
int rank_of(const Run& run, std::size_t index) {
  const RunStep& step = run.steps[index];
  if (index < kOpeningSteps || index + kClosingSteps >= run.steps.size()) return 0;
  if (index == run.loop_start) return 0;
  const bool is_fault = row_of(step.step.action).fault.has_value();
  const auto is_culprit = [&](const Event& event) { return event.message == run.culprit; };
  if (run.culprit != 0 && std::ranges::any_of(step.events, is_culprit)) return is_fault ? 1 : 2;
  return is_fault ? 3 : 4;
}

std::vector<std::size_t> steps_to_show(const Run& run, std::size_t most_steps) {
  std::vector<int> ranks(run.steps.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = rank_of(run, i);
  std::vector<std::size_t> shown(run.steps.size());
  std::iota(shown.rbegin(), shown.rend(), 0);
  std::ranges::stable_sort(shown, {}, [&](std::size_t i) { return ranks[i]; });
  shown.resize(std::min(shown.size(), most_steps));
  std::ranges::sort(shown);
  return shown;
}

auto particulars(const Event& event) {
  // Each debt of a lost message has its own event, and they are told as one.
  const Cause cause = event.kind == EventKind::Lost ? Cause::None : event.cause;
  return std::tuple(event.kind, cause, event.detail, event.step, event.key, event.count,
                    event.persistent, event.again, event.publishing);
}

// Merges the beats that differ in `list` alone into the first of them.
template <class List>
void merge(std::vector<Beat>& beats, List Beat::* list) {
  using Key = std::tuple<decltype(particulars({})), std::vector<MessageNumber>, std::vector<Actor>,
                         std::vector<Actor>>;
  std::map<Key, std::size_t> firsts;
  std::vector<Beat> merged;
  for (Beat& beat : beats) {
    const List items = std::exchange(beat.*list, {});
    const auto [first, is_new] = firsts.try_emplace(
        {particulars(beat.event), beat.messages, beat.actors, beat.others}, merged.size());
    if (is_new) merged.push_back(std::move(beat));
    List& all = merged[first->second].*list;
    for (const auto& item : items) {
      if (std::ranges::find(all, item) == all.end()) all.push_back(item);
    }
  }
  beats = std::move(merged);
}

// What the steps so far have shown.
struct Past {
  std::set<Actor> actors;
  std::map<MessageNumber, std::set<Actor>> queues;  // Those that a message has been in.

  void add(const RunStep& step) {
    actors.insert(step.step.actor);
    for (const Event& event : step.events) {
      if (event.kind == EventKind::Enqueued) queues[event.message].insert(event.other);
    }
  }
};

// A message that no other queue ever had is simply gone, so its loss names no queue.
void simplify_loss(Beat& loss, Past& past) {
  const std::set<Actor> owed(loss.others.begin(), loss.others.end());
  const auto is_gone = [&](MessageNumber m) { return std::ranges::includes(owed, past.queues[m]); };
  if (std::ranges::all_of(loss.messages, is_gone)) loss.others.clear();
}

std::vector<Beat> beats_of(const RunStep& step, Past& past) {
  std::set<std::pair<Actor, MessageNumber>> dead_letters;
  for (const Event& event : step.events) {
    if (event.kind == EventKind::DeadLettered) dead_letters.emplace(event.actor, event.message);
  }
  std::vector<Beat> beats;
  for (const Event& event : step.events) {
    // It is no news that an idle client is cut off, or that a dead letter has left its queue.
    const bool is_idle =
        event.kind == EventKind::ChannelClosed && !past.actors.contains(event.actor);
    if (is_idle && !beats.empty()) continue;
    if (event.kind == EventKind::Removed && dead_letters.contains({event.actor, event.message}))
      continue;
    Beat& beat = beats.emplace_back(Beat{event, step.step.action, {}, {event.actor}, {}});
    if (event.message != 0) beat.messages.push_back(event.message);
    if (event.other.kind != ActorKind::Nobody) beat.others.push_back(event.other);
  }
  merge(beats, &Beat::messages);
  merge(beats, &Beat::others);
  merge(beats, &Beat::actors);
  const auto is_no_loss = [](const Beat& beat) { return beat.event.kind != EventKind::Lost; };
  for (Beat& loss : std::ranges::stable_partition(beats, is_no_loss)) simplify_loss(loss, past);
  return beats;
}

}  // namespace

std::vector<Scene> outline_of(const Run& run, std::size_t most_steps) {
  std::vector<Scene> scenes;
  Past past;
  std::size_t next = 0;
  for (const std::size_t index : steps_to_show(run, most_steps)) {
    const std::size_t left_out = index - next;
    for (; next <= index; ++next) past.add(run.steps[next]);
    scenes.push_back({index, left_out, beats_of(run.steps[index], past)});
  }
  return scenes;
}

}  // namespace ackcheck
