#include "paths.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/topology.hpp>
#include <ackcheck/model/wording.hpp>
#include <set>

namespace ackcheck {
namespace {

// What every path of one design looks things up in.
struct Whole {
  explicit Whole(const Design& it) : design(it), topology(it), consumers(it.queues.size()) {
    for (const Consumer& consumer : design.consumers) {
      consumers[topology.queue_index(consumer.queue).value_or(0)].push_back(&consumer);
    }
    for (const Topology::Edge& edge : topology.edges()) {
      if (!edge.to_queue || edge.binding == nullptr) continue;
      const Queue& queue = design.queues[edge.destination];
      const bool parks = consumers[edge.destination].empty() && !queue.dead_letter_exchange;
      if (parks && parking[edge.source].size() < kMostGuesses) {
        parking[edge.source].insert(edge.destination);
      }
    }
  }

  const Design& design;
  Topology topology;
  std::vector<std::vector<const Consumer*>> consumers;  // Per queue.
  std::map<unsigned, std::set<unsigned>> parking;       // A few queues of each exchange.
};

class PathWriter {
 public:
  PathWriter(const Whole& whole, const HeaderTable& headers) : whole_(whole), headers_(headers) {}

  Design write(Producer producer, const std::string& key, const Topology::Reach& reach,
               unsigned queue) {
    const Design& design = whole_.design;
    add_exchanges(reach.exchanges);
    add_queue(queue, key);
    if (faults_of(design.check).contains(Fault::UnroutableKey)) {
      const std::string& wrong = whole_.topology.wrong_key();
      const Topology::Reach astray = whole_.topology.reach(producer.exchange, wrong);
      add_exchanges(astray.exchanges);
      for (const unsigned other : astray.alternate_queues) add_queue(other, wrong);
    }
    producer.keys = {key};
    if (!producer.headers.empty()) producer.headers = {headers_};
    std::erase_if(producer.expects,
                  [&](const std::string& name) { return name != design.queues[queue].name; });

    Design path{.broker = design.broker, .producers = {std::move(producer)}, .check = design.check};
    for (const unsigned index : exchanges_) path.exchanges.push_back(design.exchanges[index]);
    for (const unsigned index : queues_) {
      path.queues.push_back(design.queues[index]);
      for (const Consumer* consumer : whole_.consumers[index]) path.consumers.push_back(*consumer);
    }
    return path;
  }

 private:
  void add_exchanges(const std::vector<unsigned>& indexes) {
    const std::vector<Exchange>& declared = whole_.design.exchanges;
    for (const unsigned index : indexes) {
      if (index < declared.size() && exchanges_.insert(index).second) {
        add_sources(declared[index].bindings);
      }
    }
  }

  // Every binding stays, since an edit names one by its index.
  void add_sources(const std::vector<Binding>& bindings) {
    for (const Binding& it : bindings) add_exchanges({whole_.topology.exchange_index(it.exchange)});
  }

  void add_queue(unsigned index, const std::string& key) {
    if (!arrivals_.emplace(index, key).second) return;
    const Queue& queue = whole_.design.queues[index];
    if (queues_.insert(index).second) add_sources(queue.bindings);
    if (queue.dead_letter_exchange) {
      follow(*queue.dead_letter_exchange, queue.dead_letter_routing_key.value_or(key));
    }
    for (const Consumer* consumer : whole_.consumers[index]) {
      for (const OnwardPublish& step : publish_steps(*consumer)) {
        follow(step.exchange, step.key.value_or(key));
      }
    }
  }

  // Where nothing is reached, the path gets what a remedy could point the message at.
  void follow(const std::string& exchange, const std::string& key) {
    const Topology& topology = whole_.topology;
    const unsigned index = topology.exchange_index(exchange);
    if (!topology.exchanges()[index].exists) {
      const auto meant = closest(exchange, names_in(whole_.design.exchanges));
      if (meant) follow(std::string(*meant), key);
      return;
    }
    Topology::Reach reach = topology.reach(exchange, key, headers_);
    add_exchanges(reach.exchanges);
    std::ranges::copy(reach.alternate_queues, std::back_inserter(reach.queues));
    if (const auto near = whole_.parking.find(index);
        reach.queues.empty() && near != whole_.parking.end()) {
      reach.queues.assign(near->second.begin(), near->second.end());
    }
    for (const unsigned queue : reach.queues) add_queue(queue, key);
  }

  const Whole& whole_;
  const HeaderTable& headers_;
  std::set<unsigned> exchanges_;
  std::set<unsigned> queues_;
  std::set<std::pair<unsigned, std::string>> arrivals_;  // A queue, and a key that comes to it.
};

using Owner = std::pair<std::string_view, std::string_view>;

// {"queues", "billing"}, or {"broker", ""}.
Owner owner_of(const Edit& edit) {
  return {edit.path[0], edit.path[0] == "broker" ? std::string_view() : edit.path[1]};
}

bool is_addition(const Edit& edit) { return edit.path.size() == 2 && edit.path[0] != "broker"; }

}  // namespace

std::vector<Design> paths_of(const Design& design) {
  const Whole whole(design);
  std::vector<Design> paths;
  for (const Producer& producer : design.producers) {
    Producer bare = producer;
    bare.keys = {};
    for (const std::string& key : producer.keys) {
      for (const HeaderTable& headers : header_sets_of(producer)) {
        const Topology::Reach reach = whole.topology.reach(producer.exchange, key, headers);
        for (const unsigned queue : reach.queues.empty() ? reach.alternate_queues : reach.queues) {
          paths.push_back(PathWriter(whole, headers).write(bare, key, reach, queue));
        }
      }
    }
  }
  std::ranges::stable_sort(paths, {}, [](const Design& path) { return path.queues.size(); });
  return paths;
}

Design with_changes(const Design& path, const Changes& changes) {
  const Topology topology(path);  // It also has the exchanges that are named and not declared.
  std::set<Owner> owners = {{"broker", ""}};
  for (const auto& it : topology.exchanges()) owners.emplace("exchanges", it.declared.name);
  for (const Queue& it : path.queues) owners.emplace("queues", it.name);
  for (const Producer& it : path.producers) owners.emplace("producers", it.name);
  for (const Consumer& it : path.consumers) owners.emplace("consumers", it.name);
  const auto is_here = [&](const Edit& edit) { return owners.contains(owner_of(edit)); };

  Overrides overrides;
  for (const Change& change : changes) {
    if (std::ranges::none_of(change.edits, is_here)) continue;
    for (const Edit& edit : change.edits) {
      if (is_addition(edit)) owners.insert(owner_of(edit));
      if (is_here(edit)) overrides.push_back(edit.override_text());
    }
  }
  return overrides.empty() ? path : with_overrides(path, overrides);
}

bool fits(const Change& change, const Design& whole) {
  return std::ranges::none_of(change.edits, [&](const Edit& edit) {
    return is_addition(edit) && has_name(whole, edit.path[1]);
  });
}

}  // namespace ackcheck
