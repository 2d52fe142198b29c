#include "chart_plan.hpp"

#include <fmt/format.h>

#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {
namespace {

// Past this many queues, those that only stand by share one lane.
constexpr std::size_t kMostQueueLanes = 4;
constexpr std::size_t kMostQueueLines = 4;

int side_of(const Actor& actor) {
  return actor.kind == ActorKind::Producer ? 0 : actor.kind == ActorKind::Consumer ? 2 : 1;
}

bool is_whole_broker(const Actor& actor) {
  return actor.kind == ActorKind::Node || actor.kind == ActorKind::Nobody;
}

// An actor without an instance number, such as a dead connection's, is drawn as the first.
Actor lane_owner(Actor actor) {
  if (actor.kind == ActorKind::Consumer) actor.number = std::max(actor.number, 1U);
  return actor;
}

// In the order in which messages reach them. Those that no message reaches come last.
std::vector<Actor> actors_in(const std::vector<Scene>& scenes) {
  std::vector<Actor> actors;
  std::set<Actor> seen;
  for (const bool with_message : {true, false}) {
    for (const Scene& scene : scenes) {
      for (const Beat& beat : scene.beats) {
        if (beat.messages.empty() == with_message) continue;
        for (const auto* list : {&beat.actors, &beat.others}) {
          for (const Actor& actor : *list) {
            if (is_whole_broker(actor) || !seen.insert(lane_owner(actor)).second) continue;
            actors.push_back(lane_owner(actor));
          }
        }
      }
    }
  }
  std::ranges::stable_sort(actors, {}, side_of);
  return actors;
}

std::set<Actor> leading_actors(const Violation& violation, const std::vector<Scene>& scenes) {
  std::set<Actor> leading = {violation.place};
  for (const Scene& scene : scenes) {
    for (const Beat& beat : scene.beats) {
      if (beat.actors.size() == 1) leading.insert(beat.actors.front());
      if (beat.others.size() == 1) leading.insert(beat.others.front());
    }
  }
  return leading;
}

std::string contents_words(const QueueContents& contents) {
  if (!contents.exists) return "deleted";
  constexpr auto kStatuses = std::to_array({"ready", "unacked", "dead letter"});
  std::vector<std::string> parts;
  for (const QueuedMessage& copy : contents.head) {
    const bool is_ready = copy.status == QueuedMessage::Status::Ready;
    parts.push_back(fmt::format("m{} {}{}", copy.message,
                                kStatuses.at(static_cast<std::size_t>(copy.status)),
                                !is_ready      ? ""
                                : copy.written ? " (written)"
                                               : " (memory)"));
  }
  if (contents.size > parts.size())
    parts.push_back(grouped(contents.size - parts.size()) + " more");
  return (contents.available ? "" : "down; ") + (parts.empty() ? "empty" : joined(parts));
}

// A frame is known by its kind, its sender, its receiver and its message.
using Frame = std::tuple<Detail, std::size_t, std::size_t, MessageNumber>;

Detail frame_of(const Event& event) {
  if (event.kind == EventKind::Published) return Detail::PublishFrame;
  if (event.kind == EventKind::Delivered) return Detail::DeliveryFrame;
  if (event.kind == EventKind::SettlementSent) return Detail::SettlementFrame;
  return event.kind == EventKind::FrameLost ? event.detail : Detail::None;
}

class Planner {
 public:
  Planner(const Violation& violation, const Run& run, const Participants& participants)
      : violation_(violation),
        run_(run),
        participants_(participants),
        scenes_(outline_of(run, kStepsShown)) {}

  ChartPlan plan() && {
    add_lanes();
    for (const Scene& scene : scenes_) {
      // A step that is not shown may have sent the same frame again.
      if (!scene.gap.empty()) sent_.clear();
      plan_.steps.push_back({scene.index, scene.gap, {}, queue_lines(run_.steps[scene.index])});
      for (const Beat& beat : scene.beats) add(beat);
    }
    const bool is_at_last_step = row_of(violation_.cause).guarantee == Guarantee::NoDuplicates ||
                                 row_of(violation_.cause).guarantee == Guarantee::InOrder;
    if (is_at_last_step && !scenes_.empty() && !plan_.steps.back().rows.empty()) {
      plan_.steps.back().rows.front().mark = Mark::Violation;
    }
    return std::move(plan_);
  }

 private:
  void add_lanes() {
    const std::vector<Actor> actors = actors_in(scenes_);
    const std::set<Actor> leading = leading_actors(violation_, scenes_);
    queues_ = std::ranges::count(actors, ActorKind::Queue, &Actor::kind);
    for (const Actor& actor : actors) {
      const bool stands_by =
          actor.kind == ActorKind::Queue && queues_ > kMostQueueLanes && !leading.contains(actor);
      if (stands_by && !bystanders_.empty()) {
        lanes_[actor] = lanes_.at(*bystanders_.begin());
        plan_.lanes[lanes_[actor]] = {counted(bystanders_.size() + 1, "other queue"), ""};
      } else {
        lanes_[actor] = plan_.lanes.size();
        plan_.lanes.push_back({participants_.title(actor), participants_.settings(actor)});
      }
      if (stands_by) bystanders_.insert(actor);
      if (side_of(actor) == 1) broker_.insert(lanes_[actor]);
    }
    if (broker_.empty()) {
      broker_.insert(plan_.lanes.size());
      plan_.lanes.push_back({"the broker", ""});
    }
  }

  [[nodiscard]] std::vector<std::string> queue_lines(const RunStep& step) const {
    std::vector<std::string> lines;
    for (const QueueContents& contents : step.changed) {
      const Actor queue{ActorKind::Queue, contents.queue};
      if (!lanes_.contains(queue) || bystanders_.contains(queue)) continue;
      const std::string name = queues_ > 1 ? printable(contents.queue) + ": " : "";
      if (lines.size() < kMostQueueLines) lines.push_back(name + contents_words(contents));
    }
    return lines;
  }

  [[nodiscard]] std::set<std::size_t> lanes_of(const std::vector<Actor>& actors) const {
    if (actors.empty() || is_whole_broker(actors.front())) return {*broker_.begin()};
    std::set<std::size_t> lanes;
    for (const Actor& actor : actors) lanes.insert(lanes_.at(lane_owner(actor)));
    return lanes;
  }

  void add(const Beat& beat) {
    const Wording wording = wording_of(beat, participants_);
    std::vector<ChartRow>& rows = plan_.steps.back().rows;
    if (wording.mark == Mark::None) return;
    if (is_arrow(wording.mark)) {
      for (const std::size_t from : lanes_of(beat.actors)) {
        for (const std::size_t to : lanes_of(beat.others)) {
          add_arrow(beat, {wording.mark, from, to, wording.label});
        }
      }
    } else if (is_whole_broker(beat.event.actor)) {
      rows.push_back({wording.mark, *broker_.begin(), *broker_.rbegin(), wording.label});
    } else {
      const bool is_on_other = wording.mark == Mark::OtherBox;
      for (const std::size_t lane : lanes_of(is_on_other ? beat.others : beat.actors)) {
        rows.push_back({wording.mark, lane, lane, wording.label});
      }
    }
  }

  // A frame that is lost later is drawn where it was sent, as an arrow that stops midway.
  void add_arrow(const Beat& beat, const ChartRow& row) {
    std::vector<ChartRow>& rows = plan_.steps.back().rows;
    const bool is_loss = beat.event.kind == EventKind::FrameLost;
    bool is_drawn = is_loss && !beat.messages.empty();
    for (const MessageNumber message : beat.messages) {
      const Frame frame{frame_of(beat.event), row.from, row.to, message};
      if (!is_loss) {
        sent_[frame] = {plan_.steps.size() - 1, rows.size()};
      } else if (const auto sent = sent_.extract(frame)) {
        ChartRow& earlier = plan_.steps[sent.mapped().first].rows[sent.mapped().second];
        if (earlier.mark == Mark::LostArrow) continue;
        earlier.mark = Mark::LostArrow;
        earlier.label += fmt::format(": lost in step {}", plan_.steps.back().index + 1);
      } else {
        is_drawn = false;
      }
    }
    if (!is_drawn) rows.push_back(row);
  }

  const Violation& violation_;
  const Run& run_;
  const Participants& participants_;
  std::vector<Scene> scenes_;
  ChartPlan plan_;
  std::size_t queues_ = 0;
  std::map<Actor, std::size_t> lanes_;
  std::set<Actor> bystanders_;
  std::set<std::size_t> broker_;                               // Its lanes.
  std::map<Frame, std::pair<std::size_t, std::size_t>> sent_;  // The step and the row.
};

}  // namespace

ChartPlan plan_chart(const Violation& violation, const Run& run, const Participants& participants) {
  return Planner(violation, run, participants).plan();
}

}  // namespace ackcheck
