// Runs that are written out by hand, so that these tests need no search.
#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck::sample {

struct Names {
  std::string producer = "station";
  std::string exchange = "forecasts";
  std::string queue = "alder";
  std::string consumer = "display";
};

struct Sample {
  explicit Sample(const Names& names = {})
      : producer{ActorKind::Producer, names.producer},
        exchange{ActorKind::Exchange, names.exchange},
        queue{ActorKind::Queue, names.queue},
        consumer{ActorKind::Consumer, names.consumer, 1} {
    trace.design = std::make_shared<const Design>(Design{
        .exchanges = {{.name = names.exchange, .durable = true}},
        .queues = {{.name = names.queue, .durable = true, .bindings = {{names.exchange, "k"}}}},
        .producers = {{.name = names.producer, .exchange = names.exchange, .keys = {"k"}}},
        .consumers = {{.name = names.consumer, .queue = names.queue}}});
    trace.violation = {Cause::TransientMessage, queue};
  }

  void add(ActionKind action, const Actor& actor, std::vector<Event> events) {
    trace.steps.push_back({action, actor});
    run.steps.push_back({trace.steps.back(), std::move(events)});
  }

  void publish(MessageNumber message) {
    add(ActionKind::Send, producer,
        {{.kind = EventKind::Published,
          .actor = producer,
          .other = exchange,
          .message = message,
          .key = "k"}});
  }

  // A confirmed message that is not persistent meets a crash.
  Sample& lose_in_crash() {
    using enum EventKind;
    publish(1);
    add(ActionKind::Route, producer, {{Enqueued, exchange, queue, 1}});
    run.steps.back().changed = {{.queue = queue.name, .size = 1, .head = {{1}}}};
    add(ActionKind::Answer, producer,
        {{Confirmed, exchange, producer, 1}, {Forgotten, producer, {}, 1}});
    add(ActionKind::BrokerCrash, node,
        {{FaultStruck, node},
         {Removed, queue, {}, 1, Cause::TransientMessage},
         {Lost, queue, queue, 1, Cause::TransientMessage}});
    run.culprit = 1;
    return *this;
  }

  Actor producer;
  Actor exchange;
  Actor queue;
  Actor consumer;
  Actor node{ActorKind::Node, "", 1};
  Trace trace;
  Run run;
};

}  // namespace ackcheck::sample
