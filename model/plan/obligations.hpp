// What a message is owed to, as docs/guarantees.md defines it.
#pragma once

#include <ackcheck/model/message_flow.hpp>
#include <map>
#include <set>

#include "compile.hpp"
#include "index_set.hpp"

namespace ackcheck {

using ExpectationSet = IndexSet;

// The expectations of one kind of message.
struct Obligation {
  ExpectationSet expectations;
  std::map<Index, ExpectationSet>
      onward;  // For each owed queue, the expectations that lie beyond it.
  // For each owed queue and publish step of its handlers, the expectations that the step makes.
  std::map<std::pair<Index, Index>, ExpectationSet> made_by_step;

  friend auto operator<=>(const Obligation&, const Obligation&) = default;
};

// Works obligations out, and adds to the plan each expectation that they need.
class Obligations {
 public:
  Obligations(const Design& design, const Topology& topology, MessageFlow& flow, Plan& plan);

  Obligation of(Index producer, const Label& label);

 private:
  [[nodiscard]] bool is_owed(const MessageFlow::Step& step) const;
  [[nodiscard]] bool reaches_nothing(const MessageFlow::Vertex& sent) const;
  ExpectationSet made_by(const MessageFlow::Vertex& sent, Index sender);
  Index expectation_to_queue(Index queue);
  Index expectation_to_someone(Index place);
  void close_onward(Obligation& obligation) const;

  const Design& design_;
  const Topology& topology_;
  MessageFlow& flow_;
  Plan& plan_;
  std::vector<bool> processed_;  // Per queue: it has a consumer that is no pure relay.
  std::map<Index, Index> someones_;
};

}  // namespace ackcheck
