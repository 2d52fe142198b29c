// What a message is owed to, as docs/guarantees.md defines it.
#pragma once

#include <map>
#include <set>

#include "compile.hpp"
#include "index_set.hpp"

namespace ackcheck {

using DebtSet = IndexSet;

// The debts of one kind of message.
struct Obligation {
  DebtSet debts;
  std::map<Index, DebtSet> onward;  // For each owed queue, the debts that lie beyond it.
  // For each owed queue and publish step of its handlers, the debts that the step makes.
  std::map<std::pair<Index, Index>, DebtSet> made_by_step;

  friend auto operator<=>(const Obligation&, const Obligation&) = default;
};

// Messages only wait here until their TTL sends them on.
inline bool is_delay_queue(const QueuePlan& queue) {
  return queue.has_ttl && queue.has_dead_letter_exchange && !queue.has_consumer;
}

Label relabelled(const Label& label, const std::optional<std::string>& key);
bool is_opaque(const Topology& topology, const Topology::Reach& reach);

// Works obligations out, and adds to the plan each debt that they need.
class Obligations {
 public:
  Obligations(const Design& design, const Topology& topology,
              const std::vector<PublishSteps>& publish_steps, Plan& plan);

  Obligation of(Index producer, const Label& label);

 private:
  using Visits = std::set<std::pair<Index, Label>>;

  DebtSet owe(const std::string& exchange, const Label& label, Index sender, Visits& visits,
              Obligation& obligation);
  void owe_queue(Index queue, const Label& label, DebtSet& debts, Visits& visits,
                 Obligation& obligation);
  Index debt_to_queue(Index queue);
  Index debt_to_someone(Index place);
  void close_onward(Obligation& obligation) const;

  const Design& design_;
  const Topology& topology_;
  const std::vector<PublishSteps>& publish_steps_;
  Plan& plan_;
  std::vector<bool> processed_;  // Per queue: it has a consumer that is no pure relay.
  std::map<Index, Index> someones_;
};

}  // namespace ackcheck
