#include "obligations.hpp"

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck {

Label relabelled(const Label& label, const std::optional<std::string>& key) {
  return {key.value_or(label.key), label.headers};
}

bool is_opaque(const Topology& topology, const Topology::Reach& reach) {
  return std::ranges::any_of(reach.exchanges, [&](unsigned exchange) {
    return !topology.exchanges()[exchange].declared.unknown.empty();
  });
}

Obligations::Obligations(const Design& design, const Topology& topology,
                         const std::vector<PublishSteps>& publish_steps, Plan& plan)
    : design_(design),
      topology_(topology),
      publish_steps_(publish_steps),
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
  Obligation obligation;
  Visits visits;
  DebtSet debts = owe(sender.exchange, label, producer, visits, obligation);
  if (!is_opaque(topology_, topology_.reach(sender.exchange, label.key, label.headers))) {
    for (const std::string& name : sender.expects) {
      owe_queue(topology_.queue_index(name).value(), label, debts, visits, obligation);
    }
  }
  obligation.debts.merge(debts);
  close_onward(obligation);
  return obligation;
}

// Returns the debts that arise from this one publish; those further on go into the obligation.
DebtSet Obligations::owe(const std::string& exchange, const Label& label, Index sender,
                         Visits& visits, Obligation& obligation) {
  const Topology::Reach reach = topology_.reach(exchange, label.key, label.headers);
  DebtSet debts;
  if (reach.queues.empty() && !is_opaque(topology_, reach)) debts.insert(debt_to_someone(sender));
  for (const Index queue : reach.queues) owe_queue(queue, label, debts, visits, obligation);
  return debts;
}

void Obligations::owe_queue(Index queue, const Label& label, DebtSet& debts, Visits& visits,
                            Obligation& obligation) {
  const QueuePlan& owed = plan_.queues[queue];
  if (owed.bystander) return;
  debts.insert(debt_to_queue(queue));
  if (!visits.emplace(queue, label).second) return;
  DebtSet onward;
  for (Index index = 0; index < publish_steps_[queue].size(); ++index) {
    const PublishStep& step = publish_steps_[queue][index];
    if (step.handles_failure) continue;
    const DebtSet made = owe(step.publish.exchange, relabelled(label, step.publish.key), owed.place,
                             visits, obligation);
    obligation.made_by_step[{queue, index}].merge(made);
    onward.merge(made);
  }
  if (is_delay_queue(owed)) {
    const Queue& declared = design_.queues[queue];
    onward.merge(owe(declared.dead_letter_exchange.value_or(""),
                     relabelled(label, declared.dead_letter_routing_key), owed.place, visits,
                     obligation));
  }
  obligation.debts.merge(onward);
  obligation.onward[queue].merge(onward);
}

Index Obligations::debt_to_queue(Index queue) {
  QueuePlan& owed = plan_.queues[queue];
  if (owed.debt == kNone) {
    owed.debt = plan_.debts.size();
    plan_.debts.push_back({queue, owed.place, owed.watched, processed_[queue]});
  }
  return owed.debt;
}

Index Obligations::debt_to_someone(Index place) {
  const auto [found, added] = someones_.emplace(place, plan_.debts.size());
  if (added) {
    const std::size_t producers = plan_.producers.size();
    const bool watched =
        place < producers ? plan_.watches_producers : plan_.queues[place - producers].watched;
    plan_.debts.push_back({kNone, place, watched, true});
  }
  return found->second;
}

// What is onward of an onward queue is onward too, but no queue is onward of itself.
void Obligations::close_onward(Obligation& obligation) const {
  // Debts are numbered along the way, so from the last to the first, one pass does all but loops.
  std::map<Index, Indexes, std::greater<>> next;
  for (const auto& [queue, onward] : obligation.onward) {
    next[plan_.queues[queue].debt] = onward.values();
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const auto& [debt, next_debts] : next) {
      checkpoint();
      DebtSet& onward = obligation.onward[plan_.debts[debt].queue];
      const DebtSet before = onward;
      for (const Index next_debt : next_debts) {
        const auto beyond = obligation.onward.find(plan_.debts[next_debt].queue);
        if (beyond != obligation.onward.end()) onward.merge(beyond->second);
      }
      has_grown |= onward != before;
    }
  }
  for (auto& [queue, onward] : obligation.onward) {
    onward = onward - DebtSet(plan_.queues[queue].debt);
  }
}

}  // namespace ackcheck
