// The whole state of a design's model, part by part.
#pragma once

#include "../guarantees/ledger.hpp"

namespace ackcheck::ACKCHECK_HOST {

struct FaultHistory {
  Small touched : 3;  // For node symmetry: nodes from this number on have never been down.
  Small node_lost : 1;
  Small spare : kSmallBits - 4;
};

struct System : Observed {
  using Observed::Observed;

  Cell<FaultHistory> history;
  bool bounds_repeats = kPacked;  // As a search does, to come to an end.
  Indexes open_tags;              // Scratch space.
};

// The broker and the clients are always parts of a System.
inline System& system_of(Broker& broker) { return static_cast<System&>(broker); }
inline const System& system_of(const Broker& broker) { return static_cast<const System&>(broker); }

// Calls table(part, columns) for each table that has a row per message.
void for_each_message_table(System& sys, auto table) {
  table(sys.messages, 1);
  table(sys.expectations, sys.expectation_columns);
  table(sys.unread, sys.unread_columns);
  table(sys.reported, sys.reported_columns);
  table(sys.marks, sys.plan.mark_columns);
  table(sys.processed, sys.processed_columns);
}

// Visits all other parts of the state: cell(part), table(part, size), list(part, container, place).
// Each instance's parts come together, and last, beginning with its subscription.
void for_each_fixed_part(System& sys, auto cell, auto table, auto list) {
  const Plan& plan = sys.plan;
  const bool mirrored = row_of(plan.version).has_mirrors && plan.nodes > 1;
  cell(sys.cluster);
  cell(sys.history);
  table(sys.latest,
        plan.guarantee == Guarantee::InOrder ? plan.queues.size() * sys.producer_count : 0);
  table(sys.exchanges, plan.exchanges_may_vanish ? plan.exchanges.size() : 0);
  table(sys.mirrors, mirrored ? plan.queues.size() : 0);
  for (Queue& queue : sys.queues) {
    const Index place = plan_of(queue).place;
    cell(queue.state);
    list(queue.entries, Container::Entries, place);
    list(queue.leaving, Container::Leaving, place);
    list(queue.dead, Container::Dead, place);
  }
  // The other list of each channel stays empty.
  const auto visit_publisher = [&](Index index, Index place) {
    cell(sys.channels[index].state);
    list(sys.channels[index].publishes, Container::Publishes, place);
  };
  for (Producer& producer : sys.producers) {
    cell(producer.state);
    list(producer.unsettled, Container::Unsettled, producer.index);
    list(producer.failed, Container::Failed, producer.index);
    visit_publisher(producer.index, producer.index);
  }
  for (Instance& instance : sys.instances) {
    const Index place = instance.plan->place;
    cell(sys.subscriptions[instance.index].state);
    cell(sys.channels[instance.channel].state);
    list(sys.channels[instance.channel].settlements, Container::Settlements, place);
    list(instance.deliveries, Container::Deliveries, place);
    list(instance.stale, Container::Stale, place);
    if (instance.publisher != kNone) visit_publisher(instance.publisher, place);
  }
}

}  // namespace ackcheck::ACKCHECK_HOST
