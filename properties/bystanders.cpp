#include "bystanders.hpp"

#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

constexpr std::size_t kSmallestCrowd = 32;

// The place of the violation, whoever takes a step or is asked about, and the queues that they
// read.
class Participants {
 public:
  Participants(const Run& run, const Violation& violation) : place_(violation.place) {
    add(place_);
    for (const RunStep& step : run.steps) {
      add(step.step.actor);
      for (const NamedAnswer& answer : step.step.answers) add(answer.about);
      for (const Event& event : step.events) {
        if (event.kind == EventKind::Subscribed) add(event.other);
      }
    }
  }

  [[nodiscard]] bool lacks(const Actor& actor) const {
    const bool is_place = actor.kind == ActorKind::Producer || actor.kind == ActorKind::Queue ||
                          actor.kind == ActorKind::Consumer;
    return is_place && !members_.contains({actor.kind, actor.name});
  }
  [[nodiscard]] bool lacks(const Event& event) const {
    if (event.kind == EventKind::Lost && event.actor == place_) return false;
    return lacks(event.actor) || lacks(event.other);
  }

 private:
  void add(const Actor& actor) { members_.insert({actor.kind, actor.name}); }

  Actor place_;
  std::set<Actor> members_;
};

void thin_events(std::vector<Event>& events, const Participants& participants) {
  if (events.size() < kSmallestCrowd) return;
  const auto gist = [](const Event& event) {
    return std::tuple(event.kind, event.cause, event.detail);
  };
  std::map<decltype(gist({})), std::size_t> alike;
  for (const Event& event : events) alike[gist(event)] += participants.lacks(event) ? 1 : 0;
  std::vector<Event> kept;
  std::set<MessageNumber> elsewhere;
  for (const Event& event : events) {
    // One other copy stays, or the story would say of a message lost here that it is gone.
    if (alike[gist(event)] < kSmallestCrowd || !participants.lacks(event) ||
        (event.kind == EventKind::Enqueued && elsewhere.insert(event.message).second)) {
      kept.push_back(event);
    }
  }
  if (kept.empty()) kept.push_back(events.front());
  events = std::move(kept);
}

void thin_changes(std::vector<QueueContents>& changed, const Participants& participants) {
  if (changed.size() < kSmallestCrowd) return;
  std::erase_if(changed, [&](const QueueContents& contents) {
    return participants.lacks(Actor{ActorKind::Queue, contents.queue});
  });
  changed.shrink_to_fit();
}

}  // namespace

void leave_out_bystanders(Run& run, const Violation& violation) {
  const Participants participants(run, violation);
  for (RunStep& step : run.steps) {
    thin_events(step.events, participants);
    thin_changes(step.changed, participants);
  }
}

}  // namespace ackcheck
