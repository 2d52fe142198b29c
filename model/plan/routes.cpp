// Follows every message from its producer through each queue that a copy can get to, and notes the
// expectations that it stands for on the way.
#include <fmt/core.h>

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/effective.hpp>
#include <algorithm>

#include "hops.hpp"
#include "obligations.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostCopyKinds = 200'000;

// A message on its way somewhere.
struct Copy {
  const Obligation* obligation = nullptr;
  Label label;
  bool persistent = false;
  ExpectationSet expectations;
  IndexSet died_in;  // The queues that have dead-lettered it since its last rejection.
};

class RouteCompiler {
 public:
  RouteCompiler(const Design& design, const Topology& topology,
                const std::vector<PublishSteps>& publish_steps, Plan& plan)
      : design_(design),
        topology_(topology),
        publish_steps_(publish_steps),
        plan_(plan),
        flow_(design, topology),
        obligations_(design, topology, flow_, plan) {}

  void run() {
    for (Index producer = 0; producer < plan_.producers.size(); ++producer) add_producer(producer);
    for (Index copy_kind = 0; copy_kind < plan_.copy_kinds.size(); ++copy_kind)
      add_exits(copy_kind);
  }

 private:
  void add_producer(Index index) {
    const Producer& producer = design_.producers[index];
    const Publish how = {producer.exchange,  std::nullopt,     producer.persistent,
                         producer.mandatory, producer.confirm, producer.ignores};
    const auto headers = header_sets_of(producer);
    std::map<const Obligation*, Index> wrong_key_routes;
    for (const std::string& key : producer.keys) {
      for (const HeaderTable& table : headers) {
        const Obligation* owed = &*known_.insert(obligations_.of(index, {key, table})).first;
        Copy copy = {owed, {key, table}, producer.persistent, owed->expectations};
        ProducerPlan& plan = plan_.producers[index];
        plan.keys.push_back(plan.routes.size());
        plan.routes.push_back(add_route(how, index, copy, {}));
        if (!plan_.faults.contains(Fault::UnroutableKey)) continue;
        copy.label = {topology_.wrong_key()};
        const auto [route, added] = wrong_key_routes.emplace(owed, 0);
        if (added) route->second = add_route(how, index, copy, {});
        plan.wrong_key_routes.push_back(route->second);
      }
    }
  }

  void add_exits(Index index) {
    const Copy copy = copies_[index];
    const Index queue = plan_.copy_kinds[index].queue;
    if (plan_.queues[queue].bystander) return;
    for (Index step = 0; step < publish_steps_[queue].size(); ++step) {
      const Index route = add_publish(queue, step, copy);
      plan_.copy_kinds[index].published.push_back(route);
    }
    const QueuePlan& from = plan_.queues[queue];
    if (!from.has_dead_letter_exchange) return;
    if (from.has_consumer) {
      const Index route = add_dead_letter(queue, copy, true);
      plan_.copy_kinds[index].rejected = route;
    }
    if (from.has_ttl || from.has_length_limit || from.delivery_limit != kUnlimited) {
      const Index route = add_dead_letter(queue, copy, false);
      plan_.copy_kinds[index].died = route;
    }
  }

  Index add_publish(Index queue, Index step_index, Copy copy) {
    const PublishStep& step = publish_steps_[queue][step_index];
    const auto [exchange, key, headers] = onward_address(step.publish, address_of(copy));
    copy.label = {key, headers};
    copy.persistent = step.publish.persistent;
    copy.died_in = IndexSet();
    if (step.handles_failure) {
      return add_route(step.publish, step.place, copy, set_aside(copy, queue, exchange));
    }
    const ExpectationSet along =
        step.follows_processing ? ExpectationSet{} : copy.expectations - onward(copy, queue);
    copy.expectations = along | met_by(copy, exchange) | entrusted_to_step(copy, queue, step_index);
    return add_route(step.publish, step.place, copy, along);
  }

  Index add_dead_letter(Index queue, Copy copy, bool rejected) {
    const auto [exchange, key, headers] =
        dead_letter_address(design_.queues[queue], address_of(copy)).value();
    copy.label = {key, headers};
    copy.died_in = deaths_after(copy.died_in, queue, rejected);
    return add_route({exchange}, plan_.queues[queue].place, copy,
                     plan_.queues[queue].delays ? copy.expectations - onward(copy, queue)
                                                : set_aside(copy, queue, exchange));
  }

  static Address address_of(const Copy& copy, const std::string& exchange = "") {
    return {exchange, copy.label.key, copy.label.headers};
  }

  const Topology::Reach& reach_of(const std::string& exchange, const Copy& copy) {
    return flow_[flow_.send(address_of(copy, exchange))].reach;
  }

  // The expectations that the queues behind this exchange stand for by themselves.
  ExpectationSet met_by(const Copy& copy, const std::string& exchange) {
    return expected_in(reach_of(exchange, copy).queues, copy);
  }

  // A copy that fails in a queue takes all its expectations along, so that a parked one is kept.
  // But an onward expectation stays with the copy that is routed towards it, if there is one.
  ExpectationSet set_aside(const Copy& copy, Index queue, const std::string& exchange) {
    return copy.expectations - (onward(copy, queue) & met_by(copy, exchange));
  }

  // The onward expectations that a publish step is meant to pass on, even if this copy has a wrong
  // key.
  [[nodiscard]] ExpectationSet entrusted_to_step(const Copy& copy, Index queue, Index step) const {
    const auto made = copy.obligation->made_by_step.find({queue, step});
    if (made == copy.obligation->made_by_step.end()) return {};
    ExpectationSet expectations = made->second;
    for (const Index expectation : made->second.values()) {
      expectations.merge(onward(copy, plan_.expectations[expectation].queue));
    }
    return expectations & onward(copy, queue);
  }

  // Every target's copy takes the expectations in `along`, beside those of its own queue.
  Index add_route(const Publish& how, Index place, const Copy& copy, const ExpectationSet& along) {
    const Topology::Reach& reach = reach_of(how.exchange, copy);
    Route route = {{.exchange = topology_.exchange_index(how.exchange),
                    .mandatory = how.mandatory,
                    .confirmed = how.confirm != Confirm::None,
                    .opaque = topology_.is_opaque(reach)},
                   label_index(copy.label),
                   place,
                   copy.persistent,
                   how.ignores,
                   expected_for(copy.expectations)};
    route.hops = possible_hops(topology_, plan_, route.exchange, copy.label);
    for (const Index exchange : reach.exchanges) {
      const Exchange& passed = topology_.exchanges()[exchange].declared;
      if (!passed.unknown.empty()) note_unknown("exchange", passed.name, passed.unknown);
    }
    if (route.hops.size() > Route::kMostHops) {
      note_unknown("exchange", how.exchange,
                   fmt::format("over {} exchanges on a path", Route::kMostHops));
      route.hops.clear();
    }

    add_targets(route, reach.queues, true, copy, along);
    add_targets(route, reach.alternate_queues, true, copy,
                along | (copy.expectations - expected_in(reach.queues, copy)));
    if (!route.hops.empty()) {
      const ExpectationSet rest =
          copy.expectations - expected_in(queues_before_alternates(route.hops), copy);
      for (const Route::Hop& hop : route.hops)
        add_targets(route, hop.queues, false, copy, along | rest);
    }
    plan_.routes.push_back(std::move(route));
    return plan_.routes.size() - 1;
  }

  void add_targets(Route& route, const Indexes& queues, bool usual, const Copy& copy,
                   const ExpectationSet& along) {
    if (queues.empty()) return;
    std::set<Index> targeted;
    for (const Route::Target& target : route.targets) targeted.insert(target.queue);
    std::multimap<Index, Index> hops_to;
    for (Index hop = 0; hop < route.hops.size(); ++hop) {
      const Indexes& bound = route.hops[hop].queues;
      for (const Index queue : std::set(bound.begin(), bound.end())) hops_to.emplace(queue, hop);
    }
    for (const Index queue : queues) {
      checkpoint();
      if (copy.died_in.contains(queue)) {
        route.cycles = true;
        continue;
      }
      if (!targeted.insert(queue).second) continue;
      Copy arriving = copy;
      arriving.expectations = along | expected_in({queue}, copy);
      Route::Target target = {queue, kind_index(queue, arriving), usual};
      for (auto [hop, end] = hops_to.equal_range(queue); hop != end; ++hop) {
        target.from_hops.push_back(hop->second);
      }
      route.targets.push_back(std::move(target));
    }
  }

  Index kind_index(Index queue, const Copy& copy) {
    const Index label = label_index(copy.label);
    const auto [found, added] = copy_kinds_.emplace(
        std::tuple(queue, copy.obligation, label, copy.persistent, copy.expectations, copy.died_in),
        plan_.copy_kinds.size());
    if (!added) return found->second;
    const Queue& declared = design_.queues[queue];
    if (plan_.copy_kinds.size() == kMostCopyKinds) {
      throw InputError(declared.at, fmt::format("messages can take more than {} different paths "
                                                "through this design; check it in parts",
                                                kMostCopyKinds));
    }
    QueuePlan& target = plan_.queues[queue];
    target.reached = true;
    if (!declared.unknown.empty()) note_unknown("queue", declared.name, declared.unknown);
    if (target.type == QueueType::Stream && target.has_consumer) {
      note_unknown("queue", declared.name, "a consumer of a stream");
    }
    const ExpectationSet meets = copy.expectations - onward(copy, queue);
    const bool owed = copy.obligation->onward.contains(queue);
    plan_.copy_kinds.push_back(
        {.queue = queue,
         .label = label,
         .persistent = target.writes(copy.persistent),
         .unread = owed && !plan_.expectations[target.expectation].needs_processing,
         .expected = expected_for(copy.expectations),
         .meets = expectation_lists_.share(meets.values())});
    copies_.push_back(copy);
    return found->second;
  }

  static ExpectationSet onward(const Copy& copy, Index queue) {
    const auto found = copy.obligation->onward.find(queue);
    return found == copy.obligation->onward.end() ? ExpectationSet{} : found->second;
  }

  // A copy in an owed queue stands for that queue's expectation and those onward of it.
  [[nodiscard]] ExpectationSet expected_in(const Indexes& queues, const Copy& copy) const {
    ExpectationSet expectations;
    for (const Index queue : queues) {
      if (!copy.obligation->onward.contains(queue)) continue;
      expectations.insert(plan_.queues[queue].expectation);
      expectations.merge(onward(copy, queue));
    }
    return expectations;
  }

  ExpectedDeliveries expected_for(const ExpectationSet& expectations) {
    ExpectedDeliveries expected = {.all = expectation_lists_.share(expectations.values())};
    if (plan_.guarantee != Guarantee::NoSilentLoss) return expected;
    Indexes tracked(expected.all.begin(), expected.all.end());
    std::erase_if(tracked,
                  [&](Index expectation) { return !plan_.expectations[expectation].watched; });
    expected.tracked = tracked_lists_.share(std::move(tracked));
    return expected;
  }

  Index label_index(const Label& label) {
    const auto [found, added] = labels_.emplace(label, plan_.labels.size());
    if (added) plan_.labels.push_back(label);
    return found->second;
  }

  void note_unknown(std::string_view kind, const std::string& name, const std::string& what) {
    const std::string note = fmt::format("{} {}: {} is not modelled", kind, name, what);
    if (std::ranges::count(plan_.unknowns, note) == 0) plan_.unknowns.push_back(note);
  }

  const Design& design_;
  const Topology& topology_;
  const std::vector<PublishSteps>& publish_steps_;
  Plan& plan_;
  MessageFlow flow_;
  Obligations obligations_;
  std::set<Obligation> known_;
  std::vector<Copy> copies_;  // One for each copy kind.
  std::map<Label, Index> labels_;
  std::map<std::tuple<Index, const Obligation*, Index, bool, ExpectationSet, IndexSet>, Index>
      copy_kinds_;
  IndexPool expectation_lists_;
  IndexPool tracked_lists_;
};

}  // namespace

void compile_routes(const Design& design, const Topology& topology,
                    const std::vector<PublishSteps>& publish_steps, Plan& plan) {
  RouteCompiler(design, topology, publish_steps, plan).run();
}

}  // namespace ackcheck
