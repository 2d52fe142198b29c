// Writes each branch out as a design of its own. The other queues that its producers reach become
// bystanders, and of those that are alike only one stays. So does one of any keys that are alike.
#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/model/topology.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>
#include <numeric>
#include <utility>

#include "branches.hpp"

namespace ackcheck {
namespace {

Index header_sets(const Producer& producer) { return std::max<Index>(producer.headers.size(), 1); }

// All that decides how a bystander answers a publisher.
auto answering_of(const QueuePlan& queue) {
  const bool refuses = queue.has_length_limit && queue.overflow != Overflow::DropHead;
  return std::tuple(queue.type, queue.durable, queue.auto_delete, queue.exclusive,
                    queue.declared_by_consumer, queue.expires, queue.has_consumer, refuses);
}
using Answering = decltype(answering_of({}));

class PartWriter {
 public:
  PartWriter(const Part& whole, const Plan& plan)
      : whole_(whole),
        design_(whole.design),
        plan_(plan),
        topology_(whole.design),
        exchange_graph_(topology_.exchange_graph()) {
    for (Index producer = 0; producer < plan.producers.size(); ++producer) {
      keys_.push_back(keys_of(producer));
    }
    find_groups();
  }

  [[nodiscard]] Part write(const Branch& branch) const {
    checkpoint();
    Part part = {topology_.excerpt({}, Indexes(branch.queues.begin(), branch.queues.end()))};
    Indexes routes;
    for (const Index producer : branch.producers) add_producer(producer, branch, routes, part);
    for (const Index queue : branch.queues) {
      if (plan_.queues[queue].bystander) part.bystanders.push_back(design_.queues[queue].name);
    }
    const std::set<Index> exchanges = exchanges_used_by(part.design);
    add_bystanders(branch, routes, exchanges, part);
    part.design.exchanges = topology_.excerpt(exchanges, {}).exchanges;
    keep_bindings_if(part.design, [&](const Binding& binding) {
      return exchanges.contains(topology_.exchange_index(binding.exchange));
    });
    drop_equivalent_keys(part);
    return part;
  }

 private:
  using Siblings = std::map<Index, Indexes>;  // For each queue, the routes that reach it.
  using Likeness = std::tuple<Answering, Indexes, Indexes>;  // With its routes and its exchanges.

  // A producer's keys, by what they lead to.
  struct Keys {
    Producer without_keys;
    std::vector<Indexes> routes;
    std::map<Index, Indexes> by_queue;
    std::map<Index, Indexes> by_expectation;
    std::map<std::set<Answering>, Indexes> by_answerings;
  };

  [[nodiscard]] Keys keys_of(Index index) const {
    Keys keys = {design_.producers[index]};
    const Index count = std::exchange(keys.without_keys.keys, {}).size();
    const Index sets = header_sets(keys.without_keys);
    for (Index key = 0; key < count; ++key) {
      Indexes& routes = keys.routes.emplace_back();
      for (Index set = 0; set < sets; ++set) {
        std::ranges::copy(routes_of_key(plan_.producers[index], key * sets + set),
                          std::back_inserter(routes));
      }
      for (const Index route : routes) {
        for (const auto& target : plan_.routes[route].targets) {
          keys.by_queue[target.queue].push_back(key);
        }
        for (const Index expectation : plan_.routes[route].expected.all) {
          keys.by_expectation[expectation].push_back(key);
        }
      }
      keys.by_answerings[answerings_on(routes)].push_back(key);
    }
    return keys;
  }

  // A key that misses the branch still takes up a message, and shares its batch.
  static std::set<Index> keys_for(const Branch& branch, const Keys& keys) {
    std::set<Index> kept;
    const auto keep = [&](const std::set<Index>& wanted, const std::map<Index, Indexes>& index) {
      for (const Index each : wanted) {
        const auto found = index.find(each);
        if (found != index.end()) kept.insert(found->second.begin(), found->second.end());
      }
    };
    keep(branch.queues, keys.by_queue);
    keep(branch.expectations, keys.by_expectation);
    for (const auto& [answerings, alike] : keys.by_answerings) {
      const auto miss = std::ranges::find_if(alike, [&](Index key) { return !kept.contains(key); });
      if (miss != alike.end()) kept.insert(*miss);
    }
    return kept;
  }

  void add_producer(Index index, const Branch& branch, Indexes& routes, Part& part) const {
    checkpoint();
    const Keys& keys = keys_[index];
    Producer& added = part.design.producers.emplace_back(keys.without_keys);
    std::erase_if(added.expects, [&](const std::string& name) {
      return !branch.queues.contains(topology_.queue_index(name).value_or(kNone));
    });
    for (const Index key : keys_for(branch, keys)) {
      added.keys.push_back(design_.producers[index].keys[key]);
      part.keys[added.name].push_back(whole_.keys.at(added.name)[key]);
      routes.insert(routes.end(), keys.routes[key].begin(), keys.routes[key].end());
    }
  }

  // Queues that are alike as bystanders of any branch. With these, writing one branch of a fan-out
  // takes no look at all the others.
  void find_groups() {
    std::set<Index> routes;
    for (const Keys& keys : keys_) {
      for (const Indexes& of_key : keys.routes) routes.insert(of_key.begin(), of_key.end());
    }
    Siblings reached;
    for (const Index route : routes) {
      for (const Route::Target& target : plan_.routes[route].targets) {
        reached[target.queue].push_back(route);
      }
    }
    std::map<Likeness, Indexes> alike;
    for (const auto& [queue, ways] : reached) alike[likeness_of(queue, ways)].push_back(queue);
    groups_on_.resize(plan_.routes.size());
    for (auto& [likeness, queues] : alike) {
      for (const Index route : std::get<1>(likeness)) groups_on_[route].push_back(groups_.size());
      groups_.push_back(std::move(queues));
    }
  }

  [[nodiscard]] Likeness likeness_of(Index queue, const Indexes& routes) const {
    return {answering_of(plan_.queues[queue]), routes, plan_.queues[queue].exchanges};
  }

  // The queues outside the branch that the routes reach, but only the first `most` of each group.
  [[nodiscard]] Siblings siblings_of(const Branch& branch, const Indexes& routes,
                                     Index most) const {
    Siblings siblings;
    for (const Index route : routes) {
      for (const Index group : groups_on_[route]) {
        Index taken = 0;
        for (const Index queue : groups_[group]) {
          if (branch.queues.contains(queue)) continue;
          if (taken++ == most) break;
          siblings[queue].push_back(route);
        }
      }
    }
    return siblings;
  }

  [[nodiscard]] std::set<Answering> answerings_on(const Indexes& routes) const {
    std::set<Answering> answerings;
    for (const Index route : routes) {
      for (const Route::Target& target : plan_.routes[route].targets) {
        answerings.insert(answering_of(plan_.queues[target.queue]));
      }
    }
    return answerings;
  }

  void add_bystanders(const Branch& branch, const Indexes& all_routes,
                      const std::set<Index>& exchanges, Part& part) const {
    // Any one binding can keep a message from an alternate exchange.
    const bool keeps_all = std::ranges::any_of(exchanges, [&](Index exchange) {
      return topology_.exchanges()[exchange].alternate.has_value();
    });
    std::map<Likeness, Index> kept;
    for (const auto& [index, routes] :
         siblings_of(branch, all_routes, keeps_all ? kNone : plan_.nodes)) {
      const QueuePlan& queue = plan_.queues[index];
      // Each fault at a node may find a different classic queue there.
      const Index enough = queue.type == QueueType::Classic
                               ? std::clamp<Index>(plan_.max_faults, 1, plan_.nodes)
                               : 1;
      if (++kept[likeness_of(index, routes)] > enough && !keeps_all) continue;
      Queue& added = part.design.queues.emplace_back(design_.queues[index]);
      part.bystanders.push_back(added.name);
      added.dead_letter_exchange.reset();
      if (!queue.has_consumer || !may_vanish(queue, plan_) || queue.instances.empty()) continue;
      const Consumer& first = *topology_.consumers_of(index).front();
      part.design.consumers.push_back({.name = first.name, .queue = first.queue});
    }
  }

  [[nodiscard]] std::set<Index> exchanges_used_by(const Design& design) const {
    Indexes named;
    const auto use = [&](const std::string& name) {
      named.push_back(topology_.exchange_index(name));
    };
    for (const Producer& producer : design.producers) use(producer.exchange);
    for (const Queue& queue : design.queues) use(queue.dead_letter_exchange.value_or(""));
    for (const Consumer& consumer : design.consumers) {
      for (const HandlerSteps& steps : step_lists_of(consumer)) {
        for (const HandlerStep& step : steps) use(step.publish.exchange);
      }
    }
    std::set<Index> used(named.begin(), named.end());
    exchange_graph_.search(Indexes(used.begin(), used.end()),
                           [&](Index /*edge*/, Index /*from*/, Index to) { used.insert(to); });
    return used;
  }

  // Keys that match the same bindings, at every exchange, go the same way wherever they are used.
  static void drop_equivalent_keys(Part& part) {
    const Topology topology(part.design);
    for (Producer& producer : part.design.producers) {
      const auto headers = header_sets_of(producer);
      std::set<std::vector<Indexes>> seen;
      const std::vector<std::string> keys = std::exchange(producer.keys, {});
      const Indexes indexes = std::exchange(part.keys[producer.name], {});
      for (Index key = 0; key < keys.size(); ++key) {
        std::vector<Indexes> matches;
        for (Index exchange = 0; keys.size() > 1 && exchange < topology.exchanges().size();
             ++exchange) {
          matches.push_back(topology.matching_edges(exchange, keys[key], headers.front()));
        }
        if (!seen.insert(matches).second) continue;
        producer.keys.push_back(keys[key]);
        part.keys[producer.name].push_back(indexes[key]);
      }
    }
  }

  const Part& whole_;
  const Design& design_;
  const Plan& plan_;
  Topology topology_;
  Digraph exchange_graph_;
  std::vector<Keys> keys_;  // Per producer.
  std::vector<Indexes> groups_;
  std::vector<Indexes> groups_on_;  // Per route.
};

}  // namespace

Part Part::whole(const Design& design) {
  Part part = {design};
  for (const Producer& producer : design.producers) {
    Indexes& indexes = part.keys[producer.name];
    indexes.resize(producer.keys.size());
    std::iota(indexes.begin(), indexes.end(), 0);
  }
  return part;
}

Plan Part::compile(Guarantee guarantee) const {
  return ackcheck::compile(design, {.guarantee = guarantee, .bystanders = bystanders});
}

NamedStep Part::in_whole(NamedStep step) const {
  if (step.action != ActionKind::Send && step.action != ActionKind::SendUnroutable) return step;
  const Index sets =
      header_sets(*std::ranges::find(design.producers, step.actor.name, &Producer::name));
  const Index here = step.answers.empty() ? 0 : step.answers.front().value;
  step.answers.resize(1);
  step.answers.front().value = keys.at(step.actor.name)[here / sets] * sets + here % sets;
  return step;
}

std::size_t for_each_branch(const Part& part, const Plan& plan,
                            const std::function<void(Part)>& visit) {
  const PartWriter writer(part, plan);
  const std::vector<Branch> branches = find_branches(plan);
  for (const Branch& branch : branches) visit(writer.write(branch));
  return branches.size();
}

}  // namespace ackcheck
