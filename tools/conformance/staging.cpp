#include "staging.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck::conformance {
namespace {

constexpr std::int64_t kDay = 86'400'000;
constexpr std::int64_t kShortQueue = 20;

class Scaler {
 public:
  Scaler(const Design& design, const Run& run, Duration tick) : tick_(tick), staging_{{design}} {
    for (const RunStep& taken : run.steps) {
      const NamedStep& step = taken.step;
      if (is_timer(step.action)) staging_.timers.emplace(step.action, step.actor.name);
      if (step.action == ActionKind::BacklogFill) filled_.insert(step.actor.name);
      const auto is_enqueued = [](const Event& event) { return event.kind == EventKind::Enqueued; };
      copies_ += std::ranges::count_if(taken.events, is_enqueued);
    }
  }

  Staging scale() && {
    for (Queue& queue : staging_.setup.design.queues) scale(queue);
    for (const auto& [action, name] : staging_.timers) {
      if (action != ActionKind::ConsumerTimeout) continue;
      const std::string& queue = named(staging_.setup.design.consumers, name).queue;
      staging_.setup.more_arguments[queue]["x-consumer-timeout"] = std::int64_t{tick_.count()};
      staging_.liberties.push_back(
          fmt::format("the consumer timeout of {} is {} ms", name, tick_.count()));
    }
    return std::move(staging_);
  }

 private:
  void scale(Queue& queue) {
    using enum ActionKind;
    const auto time = [&](std::string_view key, std::optional<std::int64_t>& setting,
                          ActionKind plain, ActionKind by_backlog) {
      if (setting.value_or(0) == 0) return;
      const bool runs_out = staging_.timers.contains({plain, queue.name}) ||
                            staging_.timers.contains({by_backlog, queue.name});
      change(queue, key, setting, runs_out ? tick_.count() : kDay);
    };
    time("message-ttl", queue.message_ttl, ExpireMessage, BacklogExpireMessage);
    time("expires", queue.expires, ExpireQueue, BacklogExpireQueue);
    // To the model, only other traffic reaches a limit in bytes.
    const std::int64_t length = kShortQueue + copies_;
    if (queue.max_length_bytes) {
      change(queue, "max-length-bytes", queue.max_length_bytes, length * kBodyBytes);
    }
    if (filled_.contains(queue.name) && queue.max_length > length) {
      change(queue, "max-length", queue.max_length, length);
    }
  }

  void change(const Queue& queue, std::string_view key, std::optional<std::int64_t>& setting,
              std::int64_t value) {
    staging_.liberties.push_back(
        fmt::format("{} of {} is {}, not {}", key, queue.name, value, setting.value_or(0)));
    setting = value;
  }

  Duration tick_;
  Staging staging_;
  std::set<std::string> filled_;
  std::int64_t copies_ = 0;
};

unsigned answer_about(const NamedStep& step, Question question, const Actor& actor) {
  for (const NamedAnswer& answer : step.answers) {
    if (answer.question == question && answer.about == actor) return answer.value;
  }
  return 0;
}

}  // namespace

Staging scale(const Design& design, const Run& run, Duration tick) {
  return Scaler(design, run, tick).scale();
}

NodeList place(const Design& design, const Run& run, std::size_t step, const Actor& actor,
               bool publishing, NodeList nodes) {
  const bool is_queue = actor.kind == ActorKind::Queue;
  const bool is_mirrored =
      is_queue && replicas_of(named(design.queues, actor.name), design.broker) > 1;
  for (; step < run.steps.size() && nodes.size() > 1; ++step) {
    const RunStep& ahead = run.steps[step];
    const auto end = std::ranges::find_if(ahead.events, [&](const Event& event) {
      return event.actor == actor && event.publishing == publishing &&
             (event.kind == EventKind::ChannelClosed || event.kind == EventKind::Deleted);
    });
    const bool ends = end != ahead.events.end();
    if (downs_a_node(ahead.step.action)) {
      if (is_mirrored) return {nodes.at(answer_about(ahead.step, Question::Leader, actor))};
      const unsigned victim = ahead.step.actor.number;
      const bool was_there = is_queue ? answer_about(ahead.step, Question::QueueWasHere, actor) == 1
                                      : ends && end->detail == Detail::NodeDown;
      if (std::erase(nodes, victim) > 0 && was_there) return {victim};
    }
    if (ends) break;
  }
  return nodes;
}

}  // namespace ackcheck::conformance
