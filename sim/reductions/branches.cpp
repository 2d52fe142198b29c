// Branches. A run of the whole, seen from one branch, is a run of that branch with bystanders for
// the other queues of its producers, with no more faults. That is so as long as nothing outside can
// do more to it than answer a publish, in ways that do not depend on what it holds. Each join here
// names a way in which that can fail.
#include "branches.hpp"

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "independence.hpp"

namespace ackcheck {
namespace {

// Whether how it answers a publisher depends on the messages that it has had.
bool answers_by_contents(const QueuePlan& queue, const NamelessPlan& plan) {
  const auto closes = [&](Index instance) {
    return disturbs_other_deliveries(plan.consumers[plan.instances[instance].consumer], plan);
  };
  return queue.replicas > 1 || (queue.overflow != Overflow::DropHead && queue.fillable) ||
         ((queue.auto_delete || queue.exclusive) && std::ranges::any_of(queue.instances, closes));
}

// Whoever declares a vanished exchange again, for reasons of its own, opens the way to the
// exchange's alternate. A client's own publish has done that already for the exchange that it
// names.
bool anyone_can_reroute(const NamelessPlan& plan) {
  const auto can_be_rerouted = [&](const Route& route) {
    const bool is_dead_letter = route.place - plan.producers.size() < plan.queues.size();
    const auto has_alternate = [](const Route::Hop& hop) { return hop.alternate != kNone; };
    return !route.hops.empty() && std::any_of(route.hops.begin() + (is_dead_letter ? 0 : 1),
                                              route.hops.end(), has_alternate);
  };
  return plan.exchanges_may_vanish && std::ranges::any_of(plan.routes, can_be_rerouted);
}

// Places are joined into branches. A producer's place stands for its expectation to "someone".
class BranchFinder {
 public:
  explicit BranchFinder(const NamelessPlan& plan)
      : plan_(plan), sets_(plan.producers.size() + plan.queues.size()) {}

  std::vector<Branch> run() {
    for (const CopyKind& copy_kind : plan_.copy_kinds) join_along(copy_kind);
    for (Index producer = 0; producer < plan_.producers.size(); ++producer) {
      for (const Index route : plan_.producers[producer].routes) join_missed(plan_.routes[route]);
      join_siblings(producer);
    }
    if (anyone_can_reroute(plan_)) join_all();

    std::map<Index, Branch> branches;
    for (Index producer = 0; producer < plan_.producers.size(); ++producer) {
      for (const Index place : places_fed_by(producer)) {
        branches[sets_.find_set(place)].producers.insert(producer);
      }
    }
    const auto add = [&](Index place, Index queue) {
      const auto branch = branches.find(sets_.find_set(place));
      if (branch != branches.end()) branch->second.queues.insert(queue);
    };
    for (Index queue = 0; queue < plan_.queues.size(); ++queue)
      add(plan_.queues[queue].place, queue);
    for (const auto& [place, sink] : sinks_) add(place, sink);
    for (Index expectation = 0; expectation < plan_.expectations.size(); ++expectation) {
      const auto branch = branches.find(sets_.find_set(plan_.expectations[expectation].place));
      if (branch != branches.end()) branch->second.expectations.insert(expectation);
    }
    std::vector<Branch> found;
    for (auto& [place, branch] : branches) found.push_back(std::move(branch));
    return found;
  }

 private:
  // Nothing leaves it and nothing that it holds affects what it takes, so branches can share it.
  [[nodiscard]] bool is_sink(Index index) const {
    const QueuePlan& queue = plan_.queues[index];
    return !queue.has_consumer && !queue.has_dead_letter_exchange && queue.replicas == 1 &&
           !queue.fillable && !written_by_others_.contains(index);
  }

  void join_all() {
    for (Index place = 1; place < plan_.producers.size() + plan_.queues.size(); ++place) {
      sets_.union_set(place, 0U);
    }
  }

  void join_queue(Index place, Index queue) {
    if (is_sink(queue)) {
      sinks_.emplace(place, queue);
    } else {
      sets_.union_set(place, plan_.queues[queue].place);
    }
  }

  void join_along(const CopyKind& copy_kind) {
    checkpoint();
    const QueuePlan& queue = plan_.queues[copy_kind.queue];
    for (const Index expectation : copy_kind.expected.all) {
      const ExpectedDeliveryPlan& owed = plan_.expectations[expectation];
      if (owed.queue == kNone && owed.place < plan_.producers.size()) caught_.insert(owed.place);
      // A sink's expectation that another queue stands for is looked after there, sink included.
      const bool to_sink = owed.queue != kNone && is_sink(owed.queue);
      if (to_sink && owed.queue != copy_kind.queue && !is_sink(copy_kind.queue) &&
          is_onward(copy_kind, expectation)) {
        sinks_.emplace(queue.place, owed.queue);
      } else {
        join_queue(owed.place, copy_kind.queue);
      }
    }
    for (const Index route : exits_of(copy_kind)) {
      for (const Route::Target& target : plan_.routes[route].targets)
        join_queue(queue.place, target.queue);
    }
  }

  static bool is_onward(const CopyKind& copy_kind, Index expectation) {
    return !std::ranges::binary_search(copy_kind.meets, expectation);
  }

  // The expectations of a publish, less those that are onward of a queue that it usually reaches.
  [[nodiscard]] std::set<Index> expectations_not_passed_on(const Route& route) const {
    std::set<Index> expectations(route.expected.all.begin(), route.expected.all.end());
    for (const Route::Target& target : route.targets) {
      if (!target.usual) continue;
      const CopyKind& copy_kind = plan_.copy_kinds[target.copy_kind];
      for (const Index expectation : copy_kind.expected.all) {
        if (is_onward(copy_kind, expectation)) expectations.erase(expectation);
      }
    }
    return expectations;
  }

  // What is onward of an expected queue is owed even if no copy goes that way. A part owes it only
  // if it has all the queues in between.
  void join_missed(const Route& route) {
    std::set<Index> missed = expectations_not_passed_on(route);
    for (const Route::Target& target : route.targets) {
      if (target.usual) missed.erase(plan_.queues[target.queue].expectation);
    }
    const auto may_pass_on = [&](Index expectation) {
      const Index queue = plan_.expectations[expectation].queue;
      return queue != kNone && !is_sink(queue);
    };
    if (missed.size() < 2 || std::ranges::none_of(missed, may_pass_on)) return;
    for (const Index expectation : route.expected.all) {
      sets_.union_set(plan_.expectations[expectation].place,
                      plan_.expectations[*missed.begin()].place);
    }
  }

  // Reconciliation waits for the whole system to rest, and so joins all of it.
  void join_siblings(Index producer) {
    const std::set<Index> places = places_fed_by(producer);
    const bool together =
        caught_.contains(producer) || std::ranges::any_of(places, [&](Index place) {
          const Index queues_from = plan_.producers.size();
          return place >= queues_from &&
                 answers_by_contents(plan_.queues[place - queues_from], plan_);
        });
    for (const Index place : places) {
      if (together || plan_.reconciles) sets_.union_set(place, plan_.reconciles ? 0 : producer);
    }
  }

  // The queues that it publishes to, and the places of the expectations that no such queue stands
  // for.
  [[nodiscard]] std::set<Index> places_fed_by(Index producer) const {
    std::set<Index> places;
    const ProducerPlan& sender = plan_.producers[producer];
    for (Index key = 0; key < sender.routes.size(); ++key) {
      for (const Index route : routes_of_key(sender, key)) {
        for (const Route::Target& target : plan_.routes[route].targets) {
          if (!plan_.queues[target.queue].bystander)
            places.insert(plan_.queues[target.queue].place);
        }
      }
      for (const Index expectation : expectations_not_passed_on(plan_.routes[sender.routes[key]])) {
        places.insert(plan_.expectations[expectation].place);
      }
    }
    return places;
  }

  const NamelessPlan& plan_;
  boost::disjoint_sets_with_storage<> sets_;
  std::set<Index> written_by_others_ = queues_that_others_write(plan_);
  std::set<std::pair<Index, Index>> sinks_;  // A place, and a sink that its branch needs.
  std::set<Index> caught_;  // Producers whose expectation to "someone" an alternate exchange takes.
};

}  // namespace

Indexes routes_of_key(const ProducerPlan& producer, Index key) {
  if (producer.wrong_key_routes.empty()) return {producer.routes[key]};
  return {producer.routes[key], producer.wrong_key_routes[key]};
}

std::vector<Branch> find_branches(const NamelessPlan& plan) { return BranchFinder(plan).run(); }

Index place_of(const NamelessPlan& plan, Action action) {
  Index instance = action.subject;
  switch (row_of(action.kind).subject) {
    case Subject::Queue:
      return plan.queues[action.subject].place;
    case Subject::Producer:
      return action.subject;
    case Subject::Publisher:
      instance = plan.publishers[action.subject].instance;
      if (instance == kNone) return action.subject;
      [[fallthrough]];
    case Subject::Instance:
      return plan.consumers[plan.instances[instance].consumer].place;
    default:
      return kNone;
  }
}

bool Focus::has(const NamelessPlan& plan, Action action) const {
  const Index place = place_of(plan, action);
  return place == kNone || places[place];
}

std::vector<Focus> foci_of(const NamelessPlan& plan) {
  std::vector<Focus> foci;
  const Indexes freeing = places_where_messages_free_others(plan);
  for (const Branch& branch : find_branches(plan)) {
    checkpoint();
    std::vector<bool>& places = foci.emplace_back().places;
    places.resize(plan.producers.size() + plan.queues.size() + plan.consumers.size());
    for (const Index producer : branch.producers) places[producer] = true;
    for (const Index queue : branch.queues) places[plan.queues[queue].place] = true;
    for (const ConsumerPlan& consumer : plan.consumers) {
      places[consumer.place] = branch.queues.contains(consumer.queue);
    }
    // Reconciliation waits even for a consumer that no message reaches.
    if (plan.reconciles) places.assign(places.size(), true);
    foci.back().stays_stuck = !plan.reconciles && std::ranges::none_of(freeing, [&](Index place) {
      return places[place];
    });
  }
  return foci;
}

}  // namespace ackcheck
