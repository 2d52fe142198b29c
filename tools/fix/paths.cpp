#include "paths.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/message_flow.hpp>
#include <ackcheck/model/wording.hpp>
#include <set>

namespace ackcheck {
namespace {

// What every path of one design looks things up in.
struct Whole {
  explicit Whole(const Design& it) : design(it), topology(it), flow(it, topology) {
    for (const Topology::Edge& edge : topology.edges()) {
      if (!edge.to_queue || edge.binding == nullptr) continue;
      const Queue& queue = design.queues[edge.destination];
      const bool parks =
          topology.consumers_of(edge.destination).empty() && !queue.dead_letter_exchange;
      if (parks && parking[edge.source].size() < kMostGuesses) {
        parking[edge.source].insert(edge.destination);
      }
    }
  }

  const Design& design;
  Topology topology;
  MessageFlow flow;
  std::map<unsigned, std::set<unsigned>> parking;  // A few queues of each exchange.
};

class PathWriter {
 public:
  PathWriter(Whole& whole, const HeaderTable& headers) : whole_(whole), headers_(headers) {}

  Design write(Producer producer, const std::string& key, const Topology::Reach& reach,
               unsigned queue) {
    const Design& design = whole_.design;
    add_exchanges(reach.exchanges);
    Indexes starts = {whole_.flow.arrive(queue, {"", key, headers_})};
    if (faults_of(design.check).contains(Fault::UnroutableKey)) {
      const std::string& wrong = whole_.topology.wrong_key();
      const Topology::Reach astray = whole_.topology.reach(producer.exchange, wrong);
      add_exchanges(astray.exchanges);
      for (const unsigned other : astray.alternate_queues) {
        starts.push_back(whole_.flow.arrive(other, {"", wrong, headers_}));
      }
    }
    while (!starts.empty()) starts = add_downstream(starts);
    producer.keys = {key};
    if (!producer.headers.empty()) producer.headers = {headers_};
    std::erase_if(producer.expects,
                  [&](const std::string& name) { return name != design.queues[queue].name; });

    Design path = whole_.topology.excerpt(exchanges_, Indexes(queues_.begin(), queues_.end()));
    path.producers = {std::move(producer)};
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

  // Returns where else to look.
  Indexes add_downstream(const Indexes& starts) {
    std::vector<const MessageFlow::Vertex*> dead_ends;
    const auto add = [&](const MessageFlow::Step& step) {
      const auto& [queue, address, reach] = step.to;
      if (queue == kNone) {
        add_exchanges(reach.exchanges);
        const bool is_dead_end = reach.queues.empty() && reach.alternate_queues.empty();
        if (is_dead_end && dead_ends_.insert(&step.to).second) dead_ends.push_back(&step.to);
      } else if (queues_.insert(queue).second) {
        add_sources(whole_.design.queues[queue].bindings);
      }
    };
    whole_.flow.walk(starts, [](const MessageFlow::Step& /*step*/) { return true; }, add);
    Indexes guesses;
    for (const MessageFlow::Vertex* sent : dead_ends) add_guesses(sent->address, guesses);
    return guesses;
  }

  // Where nothing is reached, the path gets what a remedy could point the message at.
  void add_guesses(const Address& address, Indexes& guesses) {
    const unsigned index = whole_.topology.exchange_index(address.exchange);
    if (!whole_.topology.exchanges()[index].exists) {
      const auto meant = closest(address.exchange, names_in(whole_.design.exchanges));
      if (meant) guesses.push_back(whole_.flow.send({std::string(*meant), address.key, headers_}));
    } else if (const auto near = whole_.parking.find(index); near != whole_.parking.end()) {
      for (const unsigned queue : near->second)
        guesses.push_back(whole_.flow.arrive(queue, address));
    }
  }

  Whole& whole_;
  const HeaderTable& headers_;
  std::set<unsigned> exchanges_;
  std::set<unsigned> queues_;
  std::set<const MessageFlow::Vertex*> dead_ends_;
};

using Owner = std::pair<std::string_view, std::string_view>;

// {"queues", "billing"}, or {"broker", ""}.
Owner owner_of(const Edit& edit) {
  return {edit.path[0], edit.path[0] == "broker" ? std::string_view() : edit.path[1]};
}

bool is_addition(const Edit& edit) { return edit.path.size() == 2 && edit.path[0] != "broker"; }

}  // namespace

std::vector<Design> paths_of(const Design& design) {
  Whole whole(design);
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
