#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/message_flow.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/graph/filtered_graph.hpp>
#include <deque>

namespace ackcheck {

std::optional<Address> dead_letter_address(const Queue& queue, const Address& arrived) {
  if (!queue.dead_letter_exchange || queue.type == QueueType::Stream) return std::nullopt;
  return Address{*queue.dead_letter_exchange, queue.dead_letter_routing_key.value_or(arrived.key),
                 arrived.headers};
}

Address onward_address(const Publish& step, const Address& arrived) {
  return {step.exchange, step.key.value_or(arrived.key), arrived.headers};
}

struct MessageFlow::Graph {
  using Edges = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS,
                                      boost::no_property, MessageFlow::Edge>;

  [[nodiscard]] Step step_of(Edges::edge_descriptor edge) const {
    return {vertices[source(edge, edges)], edges[edge], vertices[target(edge, edges)]};
  }

  Edges edges;
  std::deque<Vertex> vertices;
  std::map<std::pair<Index, Address>, Index> numbers;
  std::map<Index, Index> keys_in;  // Per queue.
  Index complete = 0;              // The vertices before this one have their edges.
};

MessageFlow::MessageFlow(const Design& design, const Topology& topology, Index most_keys)
    : design_(&design),
      topology_(&topology),
      most_keys_(most_keys),
      graph_(std::make_unique<Graph>()) {}

MessageFlow::~MessageFlow() = default;

Index MessageFlow::send(const Address& address) { return completed(find_or_add(kNone, address)); }

Index MessageFlow::arrive(Index queue, const Address& address) {
  return completed(find_or_add(queue, address));
}

const MessageFlow::Vertex& MessageFlow::operator[](Index vertex) const {
  return graph_->vertices[vertex];
}

Index MessageFlow::find_or_add(Index queue, Address address) {
  if (queue != kNone) address.exchange.clear();
  const auto [found, is_new] =
      graph_->numbers.try_emplace({queue, address}, graph_->vertices.size());
  if (!is_new) return found->second;
  add_vertex(graph_->edges);
  graph_->vertices.push_back({queue, std::move(address)});
  if (queue != kNone) ++graph_->keys_in[queue];
  return found->second;
}

Index MessageFlow::completed(Index vertex) {
  while (graph_->complete < graph_->vertices.size()) add_edges_from(graph_->complete++);
  return vertex;
}

void MessageFlow::add_edges_from(Index vertex) {
  checkpoint();
  auto& [queue, address, reach] = graph_->vertices[vertex];
  const auto link = [&](Edge edge, Index next_queue, const Address& next) {
    if (next_queue != kNone && graph_->keys_in[next_queue] >= most_keys_) return;
    add_edge(vertex, find_or_add(next_queue, next), edge, graph_->edges);
  };
  if (queue == kNone) {
    reach = topology_->reach(address.exchange, address.key, address.headers);
    for (const Index target : reach.queues) link({By::Binding}, target, address);
    for (const Index target : reach.alternate_queues)
      link({By::AlternateExchange}, target, address);
    return;
  }
  Index publish = 0;
  for (const Consumer* consumer : topology_->consumers_of(queue)) {
    By by = By::Handler;  // Its list comes first.
    for (const HandlerSteps& steps : step_lists_of(*consumer)) {
      for (const HandlerStep& step : steps) {
        if (step.kind != StepKind::Publish) continue;
        link({by, publish++}, kNone, onward_address(step.publish, address));
      }
      by = By::FailureSteps;
    }
  }
  if (const auto dead = dead_letter_address(design_->queues[queue], address)) {
    link({By::DeadLetter}, kNone, *dead);
  }
}

void MessageFlow::walk(std::span<const Index> starts,
                       const std::function<bool(const Step&)>& follows,
                       const std::function<void(const Step&)>& visit) const {
  using EdgeId = Graph::Edges::edge_descriptor;
  const std::function<bool(EdgeId)> is_followed = [&](EdgeId edge) {
    return follows(graph_->step_of(edge));
  };
  const boost::filtered_graph followed(graph_->edges, is_followed);
  struct Visitor : boost::default_dfs_visitor {
    const Graph* graph;
    const std::function<void(const Step&)>* visit;

    void examine_edge(EdgeId edge, decltype(followed)& /*followed*/) const {
      checkpoint();
      (*visit)(graph->step_of(edge));
    }
  };
  // Only for the vertices that it gets to, since a large design has many short walks.
  std::unordered_map<std::size_t, boost::default_color_type> colours;
  for (const Index start : starts) {
    visit({(*this)[start], {}, (*this)[start]});
    if (colours.contains(start)) continue;
    boost::depth_first_visit(followed, start, Visitor{{}, graph_.get(), &visit},
                             boost::make_assoc_property_map(colours));
  }
}

}  // namespace ackcheck
