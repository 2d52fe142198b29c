// Follows every message from its producer through each queue that a copy can get to, and notes the
// debts that it stands for on the way.
#include <fmt/core.h>

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/diagnostics.hpp>
#include <algorithm>

#include "hops.hpp"
#include "obligations.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostForms = 200'000;

// A message on its way somewhere.
struct Copy {
  const Obligation* obligation = nullptr;
  Label label;
  bool persistent = false;
  DebtSet debts;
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
        obligations_(design, topology, publish_steps, plan) {}

  void run() {
    for (Index producer = 0; producer < plan_.producers.size(); ++producer) add_producer(producer);
    for (Index form = 0; form < plan_.forms.size(); ++form) add_exits(form);
  }

 private:
  void add_producer(Index index) {
    const Producer& producer = design_.producers[index];
    const Publish how = {producer.exchange,  std::nullopt,     producer.persistent,
                         producer.mandatory, producer.confirm, producer.ignores};
    const auto headers = producer.headers.empty() ? std::vector<HeaderTable>(1) : producer.headers;
    std::map<const Obligation*, Index> wrong_key_routes;
    for (const std::string& key : producer.keys) {
      for (const HeaderTable& table : headers) {
        const Obligation* owed = &*known_.insert(obligations_.of(index, {key, table})).first;
        Copy copy = {owed, {key, table}, producer.persistent, owed->debts};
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
    const Index queue = plan_.forms[index].queue;
    if (plan_.queues[queue].bystander) return;
    for (Index step = 0; step < publish_steps_[queue].size(); ++step) {
      const Index route = add_publish(queue, step, copy);
      plan_.forms[index].published.push_back(route);
    }
    const QueuePlan& from = plan_.queues[queue];
    if (!from.has_dead_letter_exchange) return;
    if (from.has_consumer) {
      const Index route = add_dead_letter(queue, copy, {});  // D18
      plan_.forms[index].rejected = route;
    }
    if (from.has_ttl || from.has_length_limit || from.delivery_limit != kUnlimited) {
      const Index route = add_dead_letter(queue, copy, copy.died_in | IndexSet(queue));
      plan_.forms[index].died = route;
    }
  }

  Index add_publish(Index queue, Index step_index, Copy copy) {
    const PublishStep& step = publish_steps_[queue][step_index];
    const std::string& exchange = step.publish.exchange;
    copy.label = relabelled(copy.label, step.publish.key);
    copy.persistent = step.publish.persistent;
    copy.died_in = IndexSet();
    if (step.handles_failure) {
      return add_route(step.publish, step.place, copy, set_aside(copy, queue, exchange));
    }
    const DebtSet along = step.follows_processing ? DebtSet{} : copy.debts - onward(copy, queue);
    copy.debts = along | met_by(copy, exchange) | entrusted_to_step(copy, queue, step_index);
    return add_route(step.publish, step.place, copy, along);
  }

  Index add_dead_letter(Index queue, Copy copy, IndexSet died_in) {
    const Queue& declared = design_.queues[queue];
    const std::string exchange = declared.dead_letter_exchange.value_or("");
    copy.label = relabelled(copy.label, declared.dead_letter_routing_key);
    copy.died_in = std::move(died_in);
    return add_route({exchange}, plan_.queues[queue].place, copy,
                     is_delay_queue(plan_.queues[queue]) ? copy.debts - onward(copy, queue)
                                                         : set_aside(copy, queue, exchange));
  }

  // The debts that the queues behind this exchange stand for by themselves.
  [[nodiscard]] DebtSet met_by(const Copy& copy, const std::string& exchange) const {
    return standing_in(topology_.reach(exchange, copy.label.key, copy.label.headers).queues, copy);
  }

  // A copy that fails in a queue takes all its debts along, so that a parked one is kept. But an
  // onward debt stays with the copy that is routed towards it, if there is one.
  [[nodiscard]] DebtSet set_aside(const Copy& copy, Index queue,
                                  const std::string& exchange) const {
    return copy.debts - (onward(copy, queue) & met_by(copy, exchange));
  }

  // The onward debts that a publish step is meant to pass on, even if this copy has a wrong key.
  [[nodiscard]] DebtSet entrusted_to_step(const Copy& copy, Index queue, Index step) const {
    const auto made = copy.obligation->made_by_step.find({queue, step});
    if (made == copy.obligation->made_by_step.end()) return {};
    DebtSet debts = made->second;
    for (const Index debt : made->second.values()) {
      debts.merge(onward(copy, plan_.debts[debt].queue));
    }
    return debts & onward(copy, queue);
  }

  // Every target's copy takes the debts in `along`, beside those of its own queue.
  Index add_route(const Publish& how, Index place, const Copy& copy, const DebtSet& along) {
    const Topology::Reach reach = topology_.reach(how.exchange, copy.label.key, copy.label.headers);
    Route route = {.exchange = topology_.exchange_index(how.exchange),
                   .label = label_index(copy.label),
                   .place = place,
                   .persistent = copy.persistent,
                   .mandatory = how.mandatory,
                   .confirmed = how.confirm != Confirm::None,
                   .ignores = how.ignores,
                   .standing = standing_for(copy.debts),
                   .opaque = is_opaque(topology_, reach)};
    route.hops = possible_hops(topology_, plan_, route.exchange, copy.label);
    for (const Index exchange : reach.exchanges) {
      const Exchange& passed = topology_.exchanges()[exchange].declared;
      if (!passed.unknown.empty()) note_unknown("exchange", passed.name, passed.unknown);
    }
    if (route.hops.size() > kMostHops) {
      note_unknown("exchange", how.exchange, fmt::format("over {} exchanges on a path", kMostHops));
      route.hops.clear();
    }

    add_targets(route, reach.queues, true, copy, along);
    add_targets(route, reach.alternate_queues, true, copy,
                along | (copy.debts - standing_in(reach.queues, copy)));
    if (!route.hops.empty()) {
      const DebtSet rest = copy.debts - standing_in(queues_before_alternates(route.hops), copy);
      for (const Route::Hop& hop : route.hops)
        add_targets(route, hop.queues, false, copy, along | rest);
    }
    plan_.routes.push_back(std::move(route));
    return plan_.routes.size() - 1;
  }

  void add_targets(Route& route, const Indexes& queues, bool usual, const Copy& copy,
                   const DebtSet& along) {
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
      if (copy.died_in.contains(queue)) {  // D17
        route.cycles = true;
        continue;
      }
      if (!targeted.insert(queue).second) continue;
      Copy arriving = copy;
      arriving.debts = along | standing_in({queue}, copy);
      Route::Target target = {queue, form_index(queue, arriving), usual};
      for (auto [hop, end] = hops_to.equal_range(queue); hop != end; ++hop) {
        target.from_hops.push_back(hop->second);
      }
      route.targets.push_back(std::move(target));
    }
  }

  Index form_index(Index queue, const Copy& copy) {
    const Index label = label_index(copy.label);
    const auto [found, added] = forms_.emplace(
        std::tuple(queue, copy.obligation, label, copy.persistent, copy.debts, copy.died_in),
        plan_.forms.size());
    if (!added) return found->second;
    const Queue& declared = design_.queues[queue];
    if (plan_.forms.size() == kMostForms) {
      throw InputError(declared.at, fmt::format("messages can take more than {} different paths "
                                                "through this design; check it in parts",
                                                kMostForms));
    }
    QueuePlan& target = plan_.queues[queue];
    target.reached = true;
    if (!declared.unknown.empty()) note_unknown("queue", declared.name, declared.unknown);
    if (target.type == QueueType::Stream && target.has_consumer) {
      note_unknown("queue", declared.name, "a consumer of a stream");
    }
    const DebtSet pays = copy.debts - onward(copy, queue);
    const bool owed = copy.obligation->onward.contains(queue);
    plan_.forms.push_back(
        {.queue = queue,
         .label = label,
         .persistent = copy.persistent || target.type != QueueType::Classic,  // R2
         .shelved = owed && !plan_.debts[target.debt].needs_processing,
         .standing = standing_for(copy.debts),
         .pays = debt_lists_.share(pays.values())});
    copies_.push_back(copy);
    return found->second;
  }

  static DebtSet onward(const Copy& copy, Index queue) {
    const auto found = copy.obligation->onward.find(queue);
    return found == copy.obligation->onward.end() ? DebtSet{} : found->second;
  }

  // A copy in an owed queue stands for that queue's debt and those onward of it.
  [[nodiscard]] DebtSet standing_in(const Indexes& queues, const Copy& copy) const {
    DebtSet debts;
    for (const Index queue : queues) {
      if (!copy.obligation->onward.contains(queue)) continue;
      debts.insert(plan_.queues[queue].debt);
      debts.merge(onward(copy, queue));
    }
    return debts;
  }

  Standing standing_for(const DebtSet& debts) {
    Standing standing = {.debts = debt_lists_.share(debts.values())};
    if (plan_.guarantee != Guarantee::NoSilentLoss) return standing;
    Indexes kept(standing.debts.begin(), standing.debts.end());
    std::erase_if(kept, [&](Index debt) { return !plan_.debts[debt].watched; });
    standing.kept = kept_lists_.share(std::move(kept));
    return standing;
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
  Obligations obligations_;
  std::set<Obligation> known_;
  std::vector<Copy> copies_;  // One for each form.
  std::map<Label, Index> labels_;
  std::map<std::tuple<Index, const Obligation*, Index, bool, DebtSet, IndexSet>, Index> forms_;
  IndexPool debt_lists_;
  IndexPool kept_lists_;
};

}  // namespace

void compile_routes(const Design& design, const Topology& topology,
                    const std::vector<PublishSteps>& publish_steps, Plan& plan) {
  RouteCompiler(design, topology, publish_steps, plan).run();
}

}  // namespace ackcheck
