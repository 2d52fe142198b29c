#include "obligations.hpp"

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck {

Obligations::Obligations(const Design& design, const Topology& topology, MessageFlow& flow,
                         Plan& plan)
    : design_(design),
      topology_(topology),
      flow_(flow),
      plan_(plan),
      processed_(plan.queues.size()) {
  for (const InstancePlan& instance : plan.instances) {
    if (instance.number == 1 && !is_pure_relay(design.consumers[instance.consumer])) {
      processed_[plan.consumers[instance.consumer].queue] = true;
    }
  }
}

Obligation Obligations::of(Index producer, const Label& label) {
  const Producer& sender = design_.producers[producer];
  const Address address = {sender.exchange, label.key, label.headers};
  Indexes starts = {flow_.send(address)};
  const MessageFlow::Vertex& sent = flow_[starts.front()];
  for (const std::string& name : sender.expects) {
    const Index queue = topology_.queue_index(name).value();
    if (topology_.is_opaque(sent.reach) || plan_.queues[queue].bystander) continue;
    starts.push_back(flow_.arrive(queue, address));
  }
  const auto sender_of = [&](const MessageFlow::Step& step) {
    return step.from.queue == kNone ? producer : plan_.queues[step.from.queue].place;
  };

  // Numbered in the order of the walk, those onward of a queue mostly follow each other.
  Obligation obligation;
  std::vector<MessageFlow::Step> exits;
  const auto owe = [&](const MessageFlow::Step& step) {
    if (step.to.queue != kNone) {
      obligation.expectations.insert(expectation_to_queue(step.to.queue));
      obligation.onward.try_emplace(step.to.queue);
      return;
    }
    if (reaches_nothing(step.to))
      obligation.expectations.insert(expectation_to_someone(sender_of(step)));
    if (step.from.queue != kNone) exits.push_back(step);
  };
  flow_.walk(starts, [&](const MessageFlow::Step& step) { return is_owed(step); }, owe);
  for (const MessageFlow::Step& exit : exits) {
    const ExpectationSet made = made_by(exit.to, sender_of(exit));
    obligation.onward[exit.from.queue].merge(made);
    if (exit.edge.publish == kNone) continue;
    obligation.made_by_step[{exit.from.queue, exit.edge.publish}].merge(made);
  }
  close_onward(obligation);
  return obligation;
}

// A message is owed to where it goes when all is well.
bool Obligations::is_owed(const MessageFlow::Step& step) const {
  switch (step.edge.by) {
    case MessageFlow::By::Binding:
      return !plan_.queues[step.to.queue].bystander;
    case MessageFlow::By::Handler:
      return !plan_.queues[step.from.queue].instances.empty();
    case MessageFlow::By::DeadLetter:
      return plan_.queues[step.from.queue].delays;
    default:
      return false;
  }
}

bool Obligations::reaches_nothing(const MessageFlow::Vertex& sent) const {
  return sent.reach.queues.empty() && !topology_.is_opaque(sent.reach);
}

// The expectations that arise from this one publish.
ExpectationSet Obligations::made_by(const MessageFlow::Vertex& sent, Index sender) {
  if (reaches_nothing(sent)) return ExpectationSet(expectation_to_someone(sender));
  ExpectationSet made;
  for (const Index queue : sent.reach.queues) {
    if (!plan_.queues[queue].bystander) made.insert(expectation_to_queue(queue));
  }
  return made;
}

Index Obligations::expectation_to_queue(Index queue) {
  QueuePlan& owed = plan_.queues[queue];
  if (owed.expectation == kNone) {
    owed.expectation = plan_.expectations.size();
    plan_.expectations.push_back({queue, owed.place, owed.watched, processed_[queue]});
  }
  return owed.expectation;
}

Index Obligations::expectation_to_someone(Index place) {
  const auto [found, added] = someones_.emplace(place, plan_.expectations.size());
  if (added) {
    const std::size_t producers = plan_.producers.size();
    const bool watched =
        place < producers ? plan_.watches_producers : plan_.queues[place - producers].watched;
    plan_.expectations.push_back({kNone, place, watched, true});
  }
  return found->second;
}

// What is onward of an onward queue is onward too, but no queue is onward of itself.
void Obligations::close_onward(Obligation& obligation) const {
  std::map<Index, Index> vertex_of;  // By queue.
  for (const auto& [queue, onward] : obligation.onward) vertex_of.emplace(queue, vertex_of.size());
  std::vector<Digraph::Edge> edges;
  for (const auto& [queue, onward] : obligation.onward) {
    for (const Index next : onward.values()) {
      const Index next_queue = plan_.expectations[next].queue;
      if (next_queue != kNone) edges.emplace_back(vertex_of[queue], vertex_of[next_queue]);
    }
  }
  if (edges.empty()) return;
  // The queues of a loop have the same ones onward, and a component leads only to lower ones.
  const Digraph::Components components = Digraph(vertex_of.size(), edges).components();
  const Indexes& component_of = components.of_vertex;
  std::vector<ExpectationSet> beyond(components.count);
  for (const auto& [queue, onward] : obligation.onward) {
    beyond[component_of[vertex_of[queue]]].merge(onward);
  }
  std::ranges::sort(edges, {}, [&](const Digraph::Edge& edge) { return component_of[edge.first]; });
  for (const auto& [from, to] : edges) {
    checkpoint();
    beyond[component_of[from]].merge(beyond[component_of[to]]);
  }
  for (auto& [queue, onward] : obligation.onward) {
    onward =
        beyond[component_of[vertex_of[queue]]] - ExpectationSet(plan_.queues[queue].expectation);
  }
}

}  // namespace ackcheck
