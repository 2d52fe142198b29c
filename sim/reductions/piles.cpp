// Follows each key along the way that it takes without faults, to where it might get stuck.
#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

// The routes on which the handler passes a copy on, if it is sure to be done with it then.
std::optional<Indexes> plain_exits(const ConsumerPlan& consumer, const CopyKind& copy_kind,
                                   const NamelessPlan& plan) {
  Indexes exits;
  bool settled = consumer.auto_ack;
  for (const Instruction& step : consumer.program) {
    if (step.kind == Instruction::Kind::End) break;
    if (step.kind != Instruction::Kind::Step || step.is(StepKind::Process)) continue;
    if (step.is(StepKind::Publish)) {
      const Route& route = plan.routes[exits.emplace_back(copy_kind.published[step.publish])];
      if (route.confirmed && route.targets.empty()) return std::nullopt;
    } else if (step.is(StepKind::Ack) || step.is(StepKind::AckMultiple)) {
      settled = true;
    } else {
      return std::nullopt;
    }
  }
  return settled ? std::optional(exits) : std::nullopt;
}

class PileFinder {
 public:
  explicit PileFinder(const NamelessPlan& plan) : plan_(plan), seen_(plan.copy_kinds.size()) {}

  void follow(Index producer, Index key) {
    for (Indexes waiting = {plan_.producers[producer].routes[key]}; !waiting.empty();) {
      const Route& route = plan_.routes[waiting.back()];
      waiting.pop_back();
      for (const Route::Target& target : route.targets) {
        if (!target.usual || seen_[target.copy_kind]) continue;
        seen_[target.copy_kind] = true;
        if (may_stay(plan_.copy_kinds[target.copy_kind], waiting)) {
          piles.push_back({target.queue, producer, key});
        } else if (plan_.faults.contains(Fault::PoisonMessage) &&
                   !plan_.queues[target.queue].instances.empty()) {
          piles.push_back({target.queue, producer, key, true});
        }
      }
    }
  }

  std::vector<Pile> piles;

 private:
  // Adds the routes on which the copy may leave.
  bool may_stay(const CopyKind& copy_kind, Indexes& exits) const {
    const QueuePlan& queue = plan_.queues[copy_kind.queue];
    const bool is_limited = queue.max_length != kUnlimited;
    // Someone outside the design may read a queue that has no consumer in it.
    if (queue.instances.empty()) {
      if (queue.has_ttl && copy_kind.died != kNone) exits.push_back(copy_kind.died);
      return is_limited && queue.has_ttl && queue.holds_dead_letters;
    }
    bool stays = false;
    for (const Index instance : queue.instances) {
      if (plan_.instances[instance].number > 1) continue;
      const ConsumerPlan& consumer = plan_.consumers[plan_.instances[instance].consumer];
      const std::optional<Indexes> plain = plain_exits(consumer, copy_kind, plan_);
      std::ranges::copy(plain.value_or(exits_of(copy_kind)), std::back_inserter(exits));
      stays |= !plain && (is_limited || consumer.prefetch != kUnlimited);
    }
    return stays;
  }

  const NamelessPlan& plan_;
  std::vector<bool> seen_;
};

}  // namespace

std::vector<Pile> possible_piles(const NamelessPlan& plan) {
  PileFinder finder(plan);
  for (Index producer = 0; producer < plan.producers.size(); ++producer) {
    for (const Index key : plan.producers[producer].keys) finder.follow(producer, key);
  }
  return std::move(finder.piles);
}

}  // namespace ackcheck
