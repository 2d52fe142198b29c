// Cuts a plan at its publishes. The stage before a cut must keep a message until the publish is
// confirmed, or reaches the broker if it asks for no confirm. The stage after it starts from the
// same publish, and must look after whatever was confirmed. Take any run of the whole, and the last
// publish of an expectation that got that far: with all other copies left out, what follows it is a
// run of one stage. No cut lies on a cycle, so stages that each come to rest do so together.
#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>
#include <queue>
#include <set>
#include <utility>

#include "excerpt.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostVariants = 32;

// How a copy enters a stage.
struct Entrance {
  Index route = 0;
  Index target = 0;
  Confirm confirm = Confirm::None;

  friend auto operator<=>(const Entrance&, const Entrance&) = default;
};

Indexes routes_of(const ProducerPlan& producer) {
  Indexes routes = producer.routes;
  routes.insert(routes.end(), producer.wrong_key_routes.begin(), producer.wrong_key_routes.end());
  return routes;
}

class Cutter {
 public:
  explicit Cutter(const Plan& plan)
      : plan_(plan), source_(plan.producers.front()), components_(plan), excerpts_(plan) {
    for (const Index route : routes_of(source_)) cut_if_possible(route, source_.confirm);
    for (const CopyKind& copy_kind : plan.copy_kinds) cut_handlers_of(copy_kind);
  }

  std::vector<PipelineStage> run() {
    if (cuts_.empty()) return {};
    add_stage({source_});
    for (; !waiting_.empty(); waiting_.pop()) add_stage(entered_by(waiting_.front()));
    const auto is_shared = [&](Index consumer) { return stages_by_marker_.count(consumer) > 1; };
    if (too_many_variants_ || std::ranges::any_of(markers_past_poison_, is_shared)) return {};
    return std::move(stages_);
  }

 private:
  // What failure steps publish stays in the stage, since only a run can tell whether it is owed.
  void cut_handlers_of(const CopyKind& copy_kind) {
    if (copy_kind.published.empty()) return;
    for (const Index consumer : excerpts_.consumers_of(copy_kind.queue)) {
      for (const Instruction& step : plan_.consumers[consumer].program) {
        if (!step.is(StepKind::Publish) || step.handles_failure) continue;
        const Index route = copy_kind.published[step.publish];
        cut_if_possible(route, plan_.routes[route].confirmed ? Confirm::Single : Confirm::None);
      }
    }
  }

  // Its targets must be the same in every run, and do nothing with a message that they refuse.
  void cut_if_possible(Index index, Confirm confirm) {
    const Route& route = plan_.routes[index];
    const auto passes_refusals_on = [&](const Route::Target& target) {
      return plan_.queues[target.queue].overflow == Overflow::RejectPublishDlx;
    };
    if (route.targets.empty() || !route.hops.empty() || route.opaque ||
        std::ranges::any_of(route.targets, passes_refusals_on) || components_.comes_round(index)) {
      return;
    }
    cuts_[index] = confirm;
  }

  [[nodiscard]] Extent entered_by(Entrance entrance) const {
    const Index added = plan_.routes.size();
    Extent extent = {{.confirm = entrance.confirm,
                      .window = 1,
                      .stands_in = true,
                      .routes = {added},
                      .keys = {0}}};
    Route& route = extent.routes[added] = plan_.routes[entrance.route];
    route.targets = {route.targets[entrance.target]};
    route.expected = plan_.copy_kinds[route.targets.front().copy_kind].expected;
    route.place = 0;
    return extent;
  }

  // Follows the producer's routes up to the cuts.
  void complete(Extent& extent) {
    Indexes waiting = routes_of(extent.producer);
    while (!waiting.empty()) {
      checkpoint();
      const Index index = waiting.back();
      waiting.pop_back();
      if (!extent.routes.contains(index)) extent.routes[index] = plan_.routes[index];
      Route& route = extent.routes[index];
      route.hands_over = cuts_.contains(index);
      for (Index at = 0; at < route.targets.size(); ++at) {
        const Route::Target& target = route.targets[at];
        (route.hands_over ? extent.answering : extent.holding).insert(target.queue);
        if (route.hands_over) {
          add_entrance({index, at, cuts_.at(index)});
        } else if (extent.copy_kinds.insert(target.copy_kind).second) {
          std::ranges::copy(exits_of(plan_.copy_kinds[target.copy_kind]),
                            std::back_inserter(waiting));
        }
      }
    }
  }

  void add_stage(Extent extent) {
    complete(extent);
    note_markers(extent);
    Plan stage = excerpts_.of(extent);
    if (extent.producer.stands_in) {
      stage.messages = 1;
      for (const Fault fault :
           {Fault::UnroutableKey, Fault::ProducerCrash, Fault::ConfirmTimeout}) {
        stage.faults.erase(fault);
      }
    }
    if (messages_are_independent(stage)) stage.messages = std::min(stage.messages, 1U);
    add_variants(stage);
  }

  // A marker that another stage has set takes a message past this consumer, even if it is poison at
  // the next. No run of one stage shows that.
  void note_markers(const Extent& extent) {
    std::set<Index> consumers;
    for (const Index queue : extent.holding) {
      for (const Index instance : plan_.queues[queue].instances) {
        consumers.insert(plan_.instances[instance].consumer);
      }
    }
    for (const Index consumer : consumers) {
      if (plan_.consumers[consumer].deduplicate == Deduplicate::None) continue;
      stages_by_marker_.insert(consumer);
      if (consumers.size() > 1 && plan_.faults.contains(Fault::PoisonMessage)) {
        markers_past_poison_.insert(consumer);
      }
    }
  }

  void add_entrance(const Entrance& entrance) {
    const Index queue = plan_.routes[entrance.route].targets[entrance.target].queue;
    const bool exempt = plan_.guarantee == Guarantee::AtLeastOnce &&
                        std::ranges::count(source_.wrong_key_routes, entrance.route) > 0;
    if (exempt || plan_.queues[queue].bystander || !known_.insert(entrance).second) return;
    waiting_.push(entrance);
  }

  // The copies that are left out use up attempts too, which comes to having fewer of them.
  void add_variants(const Plan& stage) {
    const std::size_t first = stages_.size();
    stages_.push_back({stage});
    for (Index index = 0; index < stage.consumers.size(); ++index) {
      const ConsumerPlan& consumer = stage.consumers[index];
      if (consumer.max_attempts == kUnlimited) continue;
      const std::size_t end = stages_.size();
      too_many_variants_ |= (end - first) * consumer.max_attempts > kMostVariants;
      for (Index fewer = 1; !too_many_variants_ && fewer < consumer.max_attempts; ++fewer) {
        for (std::size_t at = first; at < end; ++at) {
          stages_.push_back({stages_[at].plan, true});
          stages_.back().plan.consumers[index].max_attempts = fewer;
        }
      }
    }
  }

  const Plan& plan_;
  const ProducerPlan& source_;
  RouteComponents components_;
  Excerpts excerpts_;
  std::map<Index, Confirm> cuts_;
  std::set<Entrance> known_;
  std::queue<Entrance> waiting_;
  std::vector<PipelineStage> stages_;
  std::multiset<Index> stages_by_marker_;  // A consumer, once for each stage that it is in.
  std::set<Index> markers_past_poison_;
  bool too_many_variants_ = false;
};

}  // namespace

std::vector<PipelineStage> stages_of(const Plan& plan) { return Cutter(plan).run(); }

}  // namespace ackcheck
