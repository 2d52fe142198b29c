// A stage as a plan of its own, whose size does not depend on the rest of the design.
#pragma once

#include <ackcheck/model/plan.hpp>
#include <map>
#include <set>

namespace ackcheck {

// What a stage has of a plan with one producer, in that plan's indexes.
struct Extent {
  ProducerPlan producer;
  std::map<Index, Route> routes;  // As the stage has them.
  std::set<Index> copy_kinds;     // Those that its copies take.
  std::set<Index> holding;        // The queues of these.
  std::set<Index> answering;      // The queues that it hands over to.
};

class Excerpts {
 public:
  explicit Excerpts(const Plan& whole);

  // It has a run that breaks the guarantee if and only if the extent has, but may blame another
  // place, and has no labels.
  [[nodiscard]] Plan of(const Extent& extent) const;
  [[nodiscard]] const Indexes& consumers_of(Index queue) const { return consumers_[queue]; }

 private:
  const Plan& whole_;
  Plan empty_;                      // The settings of the whole.
  std::vector<Indexes> consumers_;  // Per queue.
};

}  // namespace ackcheck
