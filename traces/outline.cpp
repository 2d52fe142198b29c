#include "outline.hpp"

#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace ackcheck {
namespace {

constexpr std::size_t kOpeningSteps = 4;
constexpr std::size_t kClosingSteps = 12;
constexpr int kBesideThePoint = 4;  // A rank.
constexpr std::size_t kLongestRound = 24;
constexpr std::size_t kFewestStepsFolded = 6;

bool is_fault(const RunStep& step) { return row_of(step.step.action).fault.has_value(); }

bool are_alike(const RunStep& a, const RunStep& b) {
  const auto gist = [](const Event& e) { return std::tie(e.kind, e.actor, e.other, e.message); };
  return !is_fault(a) && std::ranges::equal(a.events, b.events, {}, gist, gist);
}

// For each step that only repeats an earlier round, and is not in the last, the length of a round.
std::vector<std::size_t> repeats_in(const Run& run) {
  std::vector<std::size_t> rounds(run.steps.size());
  const std::size_t end = run.loop_start.value_or(run.steps.size());
  for (std::size_t start = 0; start < end; ++start) {
    for (std::size_t round = 1; round <= kLongestRound; ++round) {
      std::size_t next = start + round;
      while (next < end && are_alike(run.steps[next], run.steps[next - round])) ++next;
      const std::size_t between = (std::max<std::size_t>((next - start) / round, 2) - 2) * round;
      if (between < std::max(kFewestStepsFolded, 2 * round)) continue;
      std::ranges::fill(std::span(rounds).subspan(start + round, between), round);
      start = next - 1;
      break;
    }
  }
  return rounds;
}

// Lower is more important.
int rank_of(const Run& run, std::size_t index) {
  const RunStep& step = run.steps[index];
  if (index < kOpeningSteps || index + kClosingSteps >= run.steps.size()) return 0;
  if (index == run.loop_start) return 0;
  const auto is_culprit = [&](const Event& event) { return event.message == run.culprit; };
  if (run.culprit != 0 && std::ranges::any_of(step.events, is_culprit))
    return is_fault(step) ? 1 : 2;
  return is_fault(step) ? 3 : kBesideThePoint;
}

std::set<std::size_t> steps_to_show(const Run& run, const std::vector<std::size_t>& rounds,
                                    std::size_t most_steps) {
  std::vector<std::pair<int, std::size_t>> ranked;
  for (std::size_t i = run.steps.size(); i-- > 0;) {
    if (rounds[i] == 0) ranked.emplace_back(rank_of(run, i), i);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  if (ranked.size() > most_steps) {
    std::erase_if(ranked, [](const auto& entry) { return entry.first == kBesideThePoint; });
  }
  ranked.resize(std::min(ranked.size(), most_steps));
  std::set<std::size_t> shown;
  for (const auto& [rank, index] : ranked) shown.insert(index);
  // A note that one step is left out would be as long as the step.
  for (const auto& [rank, index] : ranked) {
    if (shown.contains(index + 2)) shown.insert(index + 1);
  }
  return shown;
}

// `skipped` are the entries of repeats_in() for steps that are not shown, after `in_a_row` that
// are.
std::string gap_words(std::span<const std::size_t> skipped, std::size_t in_a_row) {
  const std::size_t round = skipped.front();
  if (round == 0 || round > in_a_row || std::ranges::count(skipped, round) < std::ssize(skipped)) {
    return counted(skipped.size(), "step") + " not shown";
  }
  return (round == 1 ? "the last step happens "
                     : "the last " + counted(round, "step") + " happen ") +
         counted(skipped.size() / round, "more time");
}

auto particulars(const Event& event) {
  // Each expectation of a lost message has its own event, and they are told as one.
  const Cause cause = event.kind == EventKind::Lost ? Cause::None : event.cause;
  return std::tuple(event.kind, cause, event.detail, event.step, event.key, event.count,
                    event.persistent, event.again);
}

template <class Item>
void add_new(std::vector<Item>& all, const std::vector<Item>& items) {
  for (const Item& item : items) {
    if (std::ranges::find(all, item) == all.end()) all.push_back(item);
  }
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
    add_new(merged[first->second].*list, items);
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

// One message's losses are told together, whichever places they are blamed on.
void merge_losses(std::vector<Beat>& beats, Past& past) {
  const auto is_no_loss = [](const Beat& beat) { return beat.event.kind != EventKind::Lost; };
  const auto rest = std::ranges::stable_partition(beats, is_no_loss);
  std::vector<Beat> losses;
  for (const Beat& loss : rest) {
    const auto same = std::ranges::find(losses, loss.messages, &Beat::messages);
    if (same == losses.end()) {
      losses.push_back(loss);
    } else {
      add_new(same->actors, loss.actors);
      add_new(same->others, loss.others);
    }
  }
  beats.erase(rest.begin(), rest.end());
  for (Beat& loss : losses) {
    simplify_loss(loss, past);
    beats.push_back(std::move(loss));
  }
}

// Tells the events of a step that are no news from those that are.
class Sieve {
 public:
  Sieve(const RunStep& step, const Past& past, bool ends_in_loss)
      : past_(past), is_last_(ends_in_loss) {
    for (const Event& event : step.events) {
      if (event.kind == EventKind::DeadLettered) dead_letters_.emplace(event.actor, event.message);
      if (event.kind == EventKind::Deleted) deleted_.insert(event.actor);
      if (event.message != 0) involved_.insert({event.actor, event.other});
    }
  }

  [[nodiscard]] bool is_news(const Event& event) const {
    // What befalls a bystander in the step of the loss can have no consequence.
    const bool may_matter = !is_last_ || involved_.contains(event.actor);
    switch (event.kind) {
      case EventKind::ChannelClosed:
        return may_matter && past_.actors.contains(event.actor);
      case EventKind::Removed:
        return !dead_letters_.contains({event.actor, event.message});
      case EventKind::QueueDown:
        return may_matter && !deleted_.contains(event.actor);
      case EventKind::Deleted:
        return event.actor.kind == ActorKind::Exchange ? !is_last_ : may_matter;
      default:
        return true;
    }
  }

 private:
  const Past& past_;
  bool is_last_;
  std::set<std::pair<Actor, MessageNumber>> dead_letters_;
  std::set<Actor> deleted_;
  std::set<Actor> involved_;
};

std::vector<Beat> beats_of(const RunStep& step, Past& past, bool ends_in_loss) {
  const Sieve sieve(step, past, ends_in_loss);
  const bool is_confirm = step.events.front().kind == EventKind::Confirmed;
  std::vector<Beat> beats;
  for (const Event& event : step.events) {
    if (!beats.empty() && !sieve.is_news(event)) continue;
    Beat& beat =
        beats.emplace_back(Beat{event, step.step.action, {}, {event.actor}, {}, is_confirm});
    if (event.message != 0) beat.messages.push_back(event.message);
    if (event.other.kind != ActorKind::Nobody) beat.others.push_back(event.other);
  }
  merge(beats, &Beat::messages);
  merge(beats, &Beat::others);
  merge(beats, &Beat::actors);
  merge_losses(beats, past);
  return beats;
}

}  // namespace

std::vector<Scene> outline_of(const Run& run, std::size_t most_steps) {
  const std::vector<std::size_t> rounds =
      most_steps == kEveryStep ? std::vector<std::size_t>(run.steps.size()) : repeats_in(run);
  std::vector<Scene> scenes;
  Past past;
  std::size_t next = 0;
  std::size_t in_a_row = 0;
  for (const std::size_t index : steps_to_show(run, rounds, most_steps)) {
    Scene& scene = scenes.emplace_back(Scene{index});
    if (index > next) {
      scene.gap = gap_words(std::span(rounds).subspan(next, index - next), in_a_row);
      in_a_row = 0;
    }
    ++in_a_row;
    for (; next <= index; ++next) past.add(run.steps[next]);
    const RunStep& step = run.steps[index];
    const bool is_loss = std::ranges::count(step.events, EventKind::Lost, &Event::kind) > 0;
    scene.beats = beats_of(step, past, is_loss && next == run.steps.size());
  }
  return scenes;
}

}  // namespace ackcheck
