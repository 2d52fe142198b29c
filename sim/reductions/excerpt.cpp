// What is left out takes no part in any run of the stage: queues that no route of it touches,
// consumers of queues that hold nothing, and exchanges that nothing in it names. All that stays
// keeps its order, so stages that are alike get equal nameless plans.
#include "excerpt.hpp"

#include <algorithm>
#include <utility>

namespace ackcheck {
namespace {

// Numbers some indexes of the whole from 0, in their order.
class Renumbering {
 public:
  Renumbering() = default;
  explicit Renumbering(const std::set<Index>& kept) : kept_(kept.begin(), kept.end()) {}

  [[nodiscard]] const Indexes& kept() const { return kept_; }
  void apply(Index& index) const {
    if (index == kNone) return;
    const auto found = std::ranges::lower_bound(kept_, index);
    if (found == kept_.end() || *found != index) throw std::logic_error("a stage lacks a part");
    index = found - kept_.begin();
  }
  void apply(Indexes& indexes) const {
    for (Index& index : indexes) apply(index);
  }

 private:
  Indexes kept_;
};

// The rules treat each expectation of a list alike. So expectations of one kind that are in the
// same lists are opened, kept, paid and lost together, and one can stand for them all.
class ExpectationClasses {
 public:
  explicit ExpectationClasses(const std::vector<ExpectedDeliveryPlan>& expectations)
      : expectations_(expectations), class_of_(expectations.size(), kUnused) {}

  void split_by(std::span<const Index> list) {
    Indexes parts(std::size_t{count_} * kKinds, kNone);
    for (const Index expectation : list) {
      Index& part = parts[class_of_[expectation] * kKinds + kind_of(expectations_[expectation])];
      if (part == kNone) part = count_++;
      class_of_[expectation] = part;
    }
  }

  // After the last split. Returns the first expectation of each class.
  Indexes number() {
    Indexes numbers(count_, kNone);
    Indexes firsts;
    for (Index expectation = 0; expectation < class_of_.size(); ++expectation) {
      if (class_of_[expectation] == kUnused) continue;
      Index& number = numbers[class_of_[expectation]];
      if (number == kNone) {
        number = firsts.size();
        firsts.push_back(expectation);
      }
      class_of_[expectation] = number;
    }
    return firsts;
  }

  [[nodiscard]] Index of(Index expectation) const { return class_of_[expectation]; }
  // A list has all of a class or none of it, so the classes first come up in rising order.
  [[nodiscard]] SharedIndexes of(const SharedIndexes& list) const {
    Indexes classes;
    for (const Index expectation : list) {
      if (classes.empty() || classes.back() < of(expectation)) classes.push_back(of(expectation));
    }
    return SharedIndexes(std::move(classes));
  }

 private:
  static constexpr Index kUnused = 0;
  static constexpr Index kKinds = 4;

  static Index kind_of(const ExpectedDeliveryPlan& expectation) {
    return (expectation.watched ? 2 : 0) + (expectation.needs_processing ? 1 : 0);
  }

  const std::vector<ExpectedDeliveryPlan>& expectations_;
  Indexes class_of_;
  Index count_ = 1;
};

class ExcerptWriter {
 public:
  ExcerptWriter(const Plan& whole, const Extent& extent, const Excerpts& excerpts, Plan empty)
      : whole_(whole), extent_(extent), stage_(std::move(empty)) {
    std::set<Index> routes;
    std::set<Index> copy_kinds;
    std::set<Index> queues;
    std::set<Index> exchanges;
    for (const auto& [index, route] : extent.routes) {
      routes.insert(index);
      exchanges.insert(route.exchange);
      for (const Route::Target& target : route.targets) {
        copy_kinds.insert(target.copy_kind);
        queues.insert(target.queue);
      }
      for (const Route::Hop& hop : route.hops) {
        exchanges.insert(hop.exchange);
        queues.insert(hop.queues.begin(), hop.queues.end());
      }
    }
    std::set<Index> consumers;
    std::set<Index> instances;
    std::set<Index> places = {0};
    for (const Index index : queues) {
      const QueuePlan& queue = whole.queues[index];
      exchanges.insert(queue.exchanges.begin(), queue.exchanges.end());
      places.insert(queue.place);
      if (!extent.holding.contains(index)) continue;
      instances.insert(queue.instances.begin(), queue.instances.end());
      for (const Index consumer : excerpts.consumers_of(index)) {
        consumers.insert(consumer);
        places.insert(whole.consumers[consumer].place);
      }
    }
    routes_ = Renumbering(routes);
    copy_kinds_ = Renumbering(copy_kinds);
    queues_ = Renumbering(queues);
    exchanges_ = Renumbering(exchanges);
    consumers_ = Renumbering(consumers);
    instances_ = Renumbering(instances);
    places_ = Renumbering(places);
  }

  Plan write() && {
    for (const Index place : places_.kept()) stage_.places.push_back(whole_.places[place]);
    for (const Index exchange : exchanges_.kept()) {
      stage_.exchanges.push_back(whole_.exchanges[exchange]);
      stage_.exchange_names.push_back(whole_.exchange_names[exchange]);
    }
    ProducerPlan& producer = stage_.producers.emplace_back(extent_.producer);
    routes_.apply(producer.routes);
    routes_.apply(producer.wrong_key_routes);
    stage_.publishers.emplace_back();
    for (const Index queue : queues_.kept()) add_queue(queue);
    for (const Index consumer : consumers_.kept()) add_consumer(consumer);
    for (const Index instance : instances_.kept()) add_instance(instance);
    for (const Index copy_kind : copy_kinds_.kept()) add_copy_kind(copy_kind);
    for (const auto& [index, route] : extent_.routes) add_route(route);
    add_expectations();
    return std::move(stage_);
  }

 private:
  void add_queue(Index index) {
    QueuePlan& queue = stage_.queues.emplace_back(whole_.queues[index]);
    if (!extent_.holding.contains(index)) {
      queue.reached = extent_.answering.contains(index);
      queue.bystander = true;
      queue.instances.clear();
    }
    instances_.apply(queue.instances);
    exchanges_.apply(queue.exchanges);
    places_.apply(queue.place);
  }

  void add_consumer(Index index) {
    ConsumerPlan& consumer = stage_.consumers.emplace_back(whole_.consumers[index]);
    queues_.apply(consumer.queue);
    places_.apply(consumer.place);
    if (consumer.marks != kNone) consumer.marks = stage_.mark_columns++;
  }

  void add_instance(Index index) {
    InstancePlan& instance = stage_.instances.emplace_back(whole_.instances[index]);
    consumers_.apply(instance.consumer);
    if (instance.publisher == kNone) return;
    instance.publisher = stage_.publishers.size();
    stage_.publishers.push_back({static_cast<Index>(stage_.instances.size() - 1)});
  }

  void add_copy_kind(Index index) {
    CopyKind& copy_kind = stage_.copy_kinds.emplace_back(whole_.copy_kinds[index]);
    if (!extent_.copy_kinds.contains(index)) {  // It is only handed over.
      copy_kind.rejected = copy_kind.died = kNone;
      copy_kind.published.clear();
    }
    copy_kind.label = 0;
    queues_.apply(copy_kind.queue);
    routes_.apply(copy_kind.rejected);
    routes_.apply(copy_kind.died);
    routes_.apply(copy_kind.published);
  }

  void add_route(const Route& original) {
    Route& route = stage_.routes.emplace_back(original);
    route.label = 0;
    exchanges_.apply(route.exchange);
    places_.apply(route.place);
    for (Route::Target& target : route.targets) {
      queues_.apply(target.queue);
      copy_kinds_.apply(target.copy_kind);
    }
    for (Route::Hop& hop : route.hops) {
      exchanges_.apply(hop.exchange);
      queues_.apply(hop.queues);
    }
  }

  // An expectation to a queue that is left out becomes one to "someone", in the producer's place.
  void add_expectations() {
    std::vector<SharedIndexes*> lists;
    for (CopyKind& copy_kind : stage_.copy_kinds) {
      lists.insert(lists.end(),
                   {&copy_kind.expected.all, &copy_kind.expected.tracked, &copy_kind.meets});
    }
    for (Route& route : stage_.routes) {
      lists.insert(lists.end(), {&route.expected.all, &route.expected.tracked});
    }
    ExpectationClasses classes(whole_.expectations);
    for (const SharedIndexes* list : lists) classes.split_by(*list);
    for (const QueuePlan& queue : stage_.queues) {
      if (queue.expectation != kNone) classes.split_by({&queue.expectation, 1});
    }
    for (const Index first : classes.number()) {
      const ExpectedDeliveryPlan& expectation = whole_.expectations[first];
      stage_.expectations.push_back({kNone, 0, expectation.watched, expectation.needs_processing});
    }
    for (SharedIndexes* list : lists) *list = classes.of(*list);
    for (Index index = 0; index < stage_.queues.size(); ++index) {
      QueuePlan& queue = stage_.queues[index];
      if (queue.expectation == kNone) continue;
      queue.expectation = classes.of(queue.expectation);
      stage_.expectations[queue.expectation].queue = index;
      stage_.expectations[queue.expectation].place = queue.place;
    }
  }

  const Plan& whole_;
  const Extent& extent_;
  Plan stage_;
  Renumbering routes_;
  Renumbering copy_kinds_;
  Renumbering queues_;
  Renumbering exchanges_;
  Renumbering consumers_;
  Renumbering instances_;
  Renumbering places_;
};

}  // namespace

Excerpts::Excerpts(const Plan& whole) : whole_(whole), consumers_(whole.queues.size()) {
  const PlanSettings& settings = whole;
  static_cast<PlanSettings&>(empty_) = settings;
  empty_.labels.resize(1);
  for (Index consumer = 0; consumer < whole.consumers.size(); ++consumer) {
    consumers_[whole.consumers[consumer].queue].push_back(consumer);
  }
}

Plan Excerpts::of(const Extent& extent) const {
  return ExcerptWriter(whole_, extent, *this, empty_).write();
}

}  // namespace ackcheck
