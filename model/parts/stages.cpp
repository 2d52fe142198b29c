// Cuts a plan at its publishes. The stage before a cut must keep a message until the publish is
// confirmed, or reaches the broker if it asks for no confirm. The stage after it starts from the
// same publish, and must look after whatever was confirmed. Take any run of the whole, and the last
// publish of a debt that got that far: with all other copies left out, what follows it is a run of
// one stage. No cut lies on a cycle, so stages that each come to rest do so together.
#include <ackcheck/model/parts.hpp>
#include <algorithm>
#include <queue>
#include <set>
#include <utility>

#include "../plan/flow.hpp"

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

void keep_instances_of(const std::set<Index>& queues, Plan& stage) {
  for (QueuePlan& queue : stage.queues) queue.instances.clear();
  stage.publishers.resize(1);
  for (InstancePlan instance : std::exchange(stage.instances, {})) {
    const Index queue = stage.consumers[instance.consumer].queue;
    if (!queues.contains(queue)) continue;
    stage.queues[queue].instances.push_back(stage.instances.size());
    if (instance.publisher != kNone) {
      instance.publisher = stage.publishers.size();
      stage.publishers.push_back({static_cast<Index>(stage.instances.size())});
    }
    stage.instances.push_back(instance);
  }
}

class Cutter {
 public:
  explicit Cutter(const Plan& plan) : plan_(plan), source_(plan.producers.front()), components_(plan) {
    for (const Index route : routes_of(source_)) cut_if_possible(route, source_.confirm);
    for (const Form& form : plan.forms) cut_handlers_of(form);
  }

  std::vector<Stage> run() {
    if (cuts_.empty()) return {};
    add_stage(plan_);
    for (; !waiting_.empty(); waiting_.pop()) add_stage(entered_by(waiting_.front()));
    const auto is_shared = [&](Index consumer) { return stages_by_marker_.count(consumer) > 1; };
    if (too_many_variants_ || std::ranges::any_of(markers_past_poison_, is_shared)) return {};
    return std::move(stages_);
  }

 private:
  // What failure steps publish stays in the stage, since only a run can tell whether it is owed.
  void cut_handlers_of(const Form& form) {
    if (form.published.empty()) return;
    for (const ConsumerPlan& consumer : plan_.consumers) {
      if (consumer.queue != form.queue) continue;
      for (const Instruction& step : consumer.program) {
        if (!step.is(StepKind::Publish) || step.handles_failure) continue;
        const Index route = form.published[step.publish];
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

  [[nodiscard]] Plan entered_by(Entrance entrance) const {
    Plan stage = plan_;
    Route& route = stage.routes.emplace_back(plan_.routes[entrance.route]);
    route.targets = {route.targets[entrance.target]};
    route.standing = plan_.forms[route.targets.front().form].standing;
    route.place = 0;
    stage.producers = {{.confirm = entrance.confirm,
                        .window = 1,
                        .stands_in = true,
                        .routes = {static_cast<Index>(plan_.routes.size())},
                        .keys = {0}}};
    stage.messages = 1;
    for (const Fault fault : {Fault::UnroutableKey, Fault::ProducerCrash, Fault::ConfirmTimeout}) {
      stage.faults.erase(fault);
    }
    return stage;
  }

  void add_stage(Plan stage) {
    Indexes waiting = routes_of(stage.producers.front());
    std::set<Index> forms;
    std::set<Index> holding;
    std::set<Index> answering;
    while (!waiting.empty()) {
      const Index index = waiting.back();
      waiting.pop_back();
      Route& route = stage.routes[index];
      route.hands_over = cuts_.contains(index);
      for (Index at = 0; at < route.targets.size(); ++at) {
        const Route::Target& target = route.targets[at];
        (route.hands_over ? answering : holding).insert(target.queue);
        if (route.hands_over) {
          add_entrance({index, at, cuts_.at(index)});
        } else if (forms.insert(target.form).second) {
          std::ranges::copy(exits_of(stage.forms[target.form]), std::back_inserter(waiting));
        }
      }
    }
    for (Index index = 0; index < stage.queues.size(); ++index) {
      if (holding.contains(index)) continue;
      stage.queues[index].reached = answering.contains(index);
      stage.queues[index].bystander = true;
    }
    keep_instances_of(holding, stage);
    note_markers(stage);
    if (messages_are_independent(stage)) stage.messages = std::min(stage.messages, 1U);
    add_variants(std::move(stage), holding);
  }

  // A marker that another stage has set takes a message past this consumer, even if it is poison at
  // the next. No run of one stage shows that.
  void note_markers(const Plan& stage) {
    std::set<Index> consumers;
    for (const InstancePlan& instance : stage.instances) consumers.insert(instance.consumer);
    for (const Index consumer : consumers) {
      if (stage.consumers[consumer].deduplicate == Deduplicate::None) continue;
      stages_by_marker_.insert(consumer);
      if (consumers.size() > 1 && stage.faults.contains(Fault::PoisonMessage)) {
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
  void add_variants(Plan stage, const std::set<Index>& holding) {
    const std::size_t first = stages_.size();
    stages_.push_back({std::move(stage)});
    for (Index index = 0; index < plan_.consumers.size(); ++index) {
      const ConsumerPlan& consumer = plan_.consumers[index];
      if (consumer.max_attempts == kUnlimited || !holding.contains(consumer.queue)) continue;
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
  std::map<Index, Confirm> cuts_;
  std::set<Entrance> known_;
  std::queue<Entrance> waiting_;
  std::vector<Stage> stages_;
  std::multiset<Index> stages_by_marker_;  // A consumer, once for each stage that it is in.
  std::set<Index> markers_past_poison_;
  bool too_many_variants_ = false;
};

}  // namespace

std::vector<Stage> stages_of(const Plan& plan) { return Cutter(plan).run(); }

}  // namespace ackcheck
