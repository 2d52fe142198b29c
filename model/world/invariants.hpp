// What is true of the clients and the ledger between any two steps.
#pragma once

#include "../broker/invariants.hpp"
#include "host.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline void check_invariants(System& sys, const Producer& producer) {
  const auto& unsettled = producer.unsettled;
  const Index waiting = std::ranges::count(unsettled, Unsettled::Answer::None, &Unsettled::answer);
  require(producer.state->answered == unsettled.size() - waiting,
          "a producer's count of answers matches its batch");
  const auto is_awaited = [](const PendingPublish& publish) { return publish.awaited != 0; };
  require(waiting == std::ranges::count_if(channel_of(sys, producer).publishes, is_awaited),
          "a producer waits for just the confirms that its channel owes it");
  require(std::ranges::is_sorted(producer.failed), "failed messages go again in their order");
}

inline void check_invariants(System& sys, Instance& instance) {
  require(sys.is_subscribed(instance) || instance.deliveries.empty(),
          "the deliveries of a closed channel are stale");
  if (instance.publisher == kNone) return;
  Index waiting = 0;
  for (Index at = 0; at < count_running(instance); ++at) {
    waiting += handler_at(instance, at).delivery().waiting != 0 ? 1 : 0;
  }
  require(waiting ==
              sys.channels[instance.publisher].publishes.size() -
                  std::ranges::count_if(sys.channels[instance.publisher].publishes,
                                        [](const PendingPublish& each) { return !each.awaited; }),
          "one handler waits for each confirm");
}

// Calls visit(message, expected deliveries) for each copy that anyone has.
void for_each_holder(System& sys, auto visit) {
  const auto visit_copy = [&](Copy copy) { visit(copy.message, sys.kind_of(copy).expected); };
  for (const Queue& queue : sys.queues) {
    for (const Entry& entry : queue.entries) {
      if (entry.status != Status::Removed) visit_copy(entry.copy);
    }
    for (const DeadLetter& letter : queue.leaving) visit_copy(letter.copy);
  }
  for (const Channel& channel : sys.publishers()) {
    for (const PendingPublish& publish : channel.publishes) {
      if (publish.status != PublishStatus::InFlight && publish.status != PublishStatus::Returned)
        continue;
      visit(publish.message, sys.route(publish.route).expected);
    }
  }
  for (const Producer& producer : sys.producers) {
    for (const Unsettled& each : producer.unsettled)
      visit(each.message, route_of(sys, each.message).expected);
    for (const Small message : producer.failed) visit(message, route_of(sys, message).expected);
  }
  for (const Instance& instance : sys.instances) {
    for (const Delivery& delivery : instance.deliveries) visit_copy(delivery.copy);
    for (const Delivery& delivery : instance.stale) visit_copy(delivery.copy);
  }
}

// It takes each holder off the ledger's count, and puts it back.
inline void check_ledger(System& sys) {
  if (sys.expectation_columns == 0) return;
  const auto count = [&](int change) {
    for_each_holder(sys, [&](Index message, const ExpectedDeliveries& expected) {
      for (const Index index : expected.tracked) {
        ExpectedDelivery& expectation = expectation_of(sys, message, index);
        if (expectation.open) expectation.holders += change;
      }
    });
  };
  count(-1);
  require(std::ranges::all_of(sys.expectations,
                              [](const ExpectedDelivery& each) { return each.holders == 0; }),
          "the ledger counts each copy once");
  count(+1);
}

inline void check_all_invariants(System& sys) {
  check_invariants(sys);
  for (const Producer& producer : sys.producers) check_invariants(sys, producer);
  for (Instance& instance : sys.instances) check_invariants(sys, instance);
  check_ledger(sys);
}

}  // namespace ackcheck::ACKCHECK_HOST
