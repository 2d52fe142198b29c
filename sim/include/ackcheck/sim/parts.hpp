// Which actors and messages of a design cannot affect each other, so that they can be checked
// apart.
#pragma once

#include <ackcheck/model/world.hpp>
#include <functional>

namespace ackcheck {

// A smaller design, each run of which is meant to be a run of the whole one.
struct Part {
  Design design;
  std::vector<std::string> bystanders;  // See PlanOptions.
  // Per producer: the index in the whole design of each key that it has here.
  std::map<std::string, Indexes> keys;

  static Part whole(const Design& design);
  [[nodiscard]] Plan compile(Guarantee guarantee) const;
  [[nodiscard]] NamedStep in_whole(NamedStep step) const;
};

// Divides a part into branches. Whatever goes wrong in it goes wrong in one of them. Each has its
// own copy of the producers, so they are written one at a time. Returns how many there are.
std::size_t for_each_branch(const Part& part, const Plan& plan,
                            const std::function<void(Part)>& visit);

// Whether one message can do nothing to another but hold it up.
bool messages_are_independent(const NamelessPlan& plan);

// What happens to one copy between two publishes. If every stage keeps a guarantee, the plan does.
struct PipelineStage {
  Plan plan;
  bool is_hypothetical = false;  // Some of its numbers are not the design's.
};

// Whether stages can prove the plan's guarantee, and do so with less work than one message takes.
bool is_worth_staging(const NamelessPlan& plan);

// For a plan with one producer. None if it cannot be cut.
std::vector<PipelineStage> stages_of(const Plan& plan);

// What a design makes use of: each setting that is not at its default, such as "queues.max-length"
// or "queues.type=quorum", each "step.ack" and each "fault.backlog".
std::vector<std::string> features_of(const Design& design);

// The reductions that list the guarantee and every one of the features.
Reductions admitted_for(const std::vector<std::string>& features, Guarantee guarantee);

// The one pass that makes a plan other than exact. It switches on each of the admitted reductions
// whose conditions the plan meets.
void reduce(NamelessPlan& plan, Reductions admitted);

// How many findings there can be at most, where the plan alone tells.
std::optional<std::size_t> most_findings(const NamelessPlan& plan);

// Of the client or the queue that takes the action. None for a node.
Index place_of(const NamelessPlan& plan, Action action);

// A queue in which a producer's messages might stay for good.
struct Pile {
  Index queue = 0;
  Index producer = 0;
  Index key = 0;
  bool takes_poison = false;  // Otherwise it takes no fault at all.
};
std::vector<Pile> possible_piles(const NamelessPlan& plan);

// A branch within the plan of the whole. The rest can stand still without changing its fate.
struct Focus {
  std::vector<bool> places;
  bool stays_stuck = false;  // No message gets one that is stuck out again.

  [[nodiscard]] bool has(const NamelessPlan& plan, Action action) const;
};

// Each place that can be blamed for anything is in at least one.
std::vector<Focus> foci_of(const NamelessPlan& plan);

}  // namespace ackcheck
