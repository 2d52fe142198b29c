#include "probes.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/map.hpp>

namespace ackcheck {
namespace {

// Each queue has a probe of its own, so a path need only show what dead letters meet on the way.
constexpr std::size_t kMostTermini = 2;
constexpr std::size_t kLongestCircle = 6;

// The queue as the end of a path: it still refuses messages and can go down, but gives none up.
Queue as_terminus(Queue queue) {
  queue.message_ttl = queue.expires = queue.delivery_limit = std::nullopt;
  queue.dead_letter_exchange = queue.dead_letter_routing_key = std::nullopt;
  queue.dead_letter_strategy = DeadLetterStrategy::AtMostOnce;
  if (overflow_of(queue) == Overflow::DropHead) {
    queue.max_length = queue.max_length_bytes = std::nullopt;
    queue.overflow = Overflow::DropHead;
  }
  return queue;
}

// Without its names, and with one value for all numbers that the bounds cannot tell apart.
Queue anonymous(const Queue& named, const Check& check) {
  Queue queue = named;
  queue.name = "q";
  queue.bindings = {};
  queue.origins = {};
  queue.hidden_policies = {};
  queue.at = {};
  queue.durable = is_durable(queue);
  if (!queue.unknown.empty()) queue.unknown = "?";
  if (queue.dead_letter_exchange) queue.dead_letter_exchange = "";
  queue.dead_letter_routing_key.reset();
  const std::int64_t far = (std::int64_t{check.max_faults} + 1) * check.messages + 1;
  for (auto* number : {&queue.max_length, &queue.max_length_bytes, &queue.delivery_limit}) {
    if (*number) *number = std::min(**number, far);
  }
  for (auto* time : {&queue.message_ttl, &queue.expires}) {
    if (*time) *time = std::min<std::int64_t>(**time, 1);
  }
  return queue;
}

}  // namespace

Probes::Probes(const Design& topology, QueueRoles& roles)
    : topology_(&topology), queue_roles_(&roles), kinds_(2 * topology.queues.size()) {
  for (unsigned queue = 0; queue < topology.queues.size(); ++queue) {
    for (const Address& way : roles.ways_into(queue)) add(path_from(queue, way));
  }
  for (const auto& [index, exchange] : ranges::views::enumerate(topology.exchanges)) {
    if (exchange.durable) continue;
    for (const Binding& binding : exchange.bindings) {
      for (const Address& way : roles.ways_through(index, binding)) {
        if (std::optional<Path> fork = fork_at(exchange, way)) add(std::move(*fork));
      }
    }
  }
  note_unknown_sources();
}

void Probes::add(Path path) {
  const auto [found, is_new] = probe_indexes_.emplace(path.shape, probes_.size());
  if (is_new) probes_.push_back({.design = design_of(path), .dead_ends = path.dead_ends});
  auto& paths = probes_[found->second].paths;
  if (paths.empty() || paths.back() != path.queues) paths.push_back(std::move(path.queues));
}

const Exchange& Probes::exchange_at(unsigned index) const {
  return queue_roles_->topology().exchanges()[index].declared;
}

// The queues through which a dead letter comes back to this one with no client's doing, if it does.
std::vector<unsigned> Probes::circle_from(unsigned queue, const Address& way) {
  std::vector<unsigned> circle = {queue};
  for (auto dead = queue_roles_->dead_letter_of(queue, way);
       dead && circle.size() <= kLongestCircle;
       dead = queue_roles_->dead_letter_of(circle.back(), *dead)) {
    const std::vector<unsigned>& targets = queue_roles_->route_of(*dead).queues;
    if (std::ranges::count(targets, queue) > 0) return circle;
    const auto next = std::ranges::find_if(targets, [&](unsigned target) {
      return topology_->queues[target].message_ttl && std::ranges::count(circle, target) == 0;
    });
    if (next == targets.end()) break;
    circle.push_back(*next);
  }
  return {queue};
}

unsigned Probes::kind_of(unsigned queue, bool is_terminus) {
  std::optional<unsigned>& kind = kinds_[(2 * std::size_t{queue}) + (is_terminus ? 1 : 0)];
  if (!kind) {
    const Queue plain = anonymous(topology_->queues[queue], topology_->check);
    const std::string text =
        to_json_line(formats::tree_of({.queues = {is_terminus ? as_terminus(plain) : plain}}));
    kind = kind_numbers_.emplace(text, kind_numbers_.size()).first->second;
  }
  return *kind;
}

void Probes::note_exchanges(Path& path, const std::vector<unsigned>& exchanges) {
  char state = exchanges.empty() ? 'm' : 'd';  // Missing, durable, transient or unknown.
  for (const unsigned index : exchanges) {
    const Exchange& exchange = exchange_at(index);
    if (!exchange.durable && state == 'd') state = 't';
    if (exchange.unknown.empty()) continue;
    state = 'u';
    unknowns_.emplace(path.queues.front(), exchange.unknown);
  }
  path.shape += state;
}

Probes::Path Probes::path_from(unsigned queue, const Address& way) {
  Path path{.queues = circle_from(queue, way), .publish = way};
  path.followed = path.queues.size();
  Address arrived = way;
  for (std::size_t position = 0; position < path.queues.size(); ++position) {
    const unsigned at = path.queues[position];
    const std::string& unknown = topology_->queues[at].unknown;
    if (!unknown.empty()) unknowns_.emplace(queue, unknown);
    const bool followed = position < path.followed;
    path.shape += fmt::format(" {}{}", kind_of(at, !followed),
                              followed && queue_roles_->is_read(at) ? "r" : "");
    const std::optional<Address> dead = queue_roles_->dead_letter_of(at, arrived);
    if (!dead || !followed) continue;
    arrived = path.routed.emplace_back(*dead);
    const QueueRoles::Route& route = queue_roles_->route_of(*dead);
    note_exchanges(path, route.exchanges);
    if (route.queues.empty()) path.dead_ends.insert(position);
    for (const unsigned target : route.queues) {
      const auto place = std::ranges::find(path.queues, target) - path.queues.begin();
      if (place == std::ssize(path.queues)) {
        if (path.queues.size() == path.followed + kMostTermini) continue;
        path.queues.push_back(target);
      }
      path.shape += fmt::format(">{}", place);
    }
  }
  return path;
}

// A restart takes a transient exchange away. If a queue beside it still takes the message, nothing
// is returned (P7). A queue that vanishes does the same, but its own probe finds that it can.
std::optional<Probes::Path> Probes::fork_at(const Exchange& exchange, const Address& way) {
  if (exchange_at(queue_roles_->topology().exchange_index(way.exchange)).internal)
    return std::nullopt;
  const QueueRoles::Route& route = queue_roles_->route_of(way);
  const auto& behind = queue_roles_->route_of({exchange.name, way.key, way.headers}).queues;
  const auto is_behind = [&](unsigned queue) { return std::ranges::count(behind, queue) > 0; };
  const auto cut_off = std::ranges::find_if(route.queues, is_behind);
  const auto beside = std::ranges::find_if_not(route.queues, is_behind);
  if (cut_off == route.queues.end() || beside == route.queues.end()) return std::nullopt;
  return Path{.queues = {*cut_off, *beside},
              .publish = way,
              .routed = {way},
              .shape = fmt::format("{} {} by {}", kind_of(*cut_off, true), kind_of(*beside, true),
                                   fmt::join(route.exchanges, " "))};
}

Design Probes::design_of(const Path& path) {
  const Topology& routing = queue_roles_->topology();
  // Only the exchanges that the path passes, and the bindings that it uses.
  const auto terms_of = [](const Binding& it) {
    return std::tie(it.exchange, it.key, it.match, it.headers);
  };
  std::set<unsigned> exchanges;
  std::set<decltype(terms_of({}))> used;
  for (const Address& way : path.routed) {
    for (const unsigned exchange : queue_roles_->route_of(way).exchanges) {
      exchanges.insert(exchange);
      for (const unsigned edge : routing.matching_edges(exchange, way.key, way.headers)) {
        if (const Binding* binding = routing.edges()[edge].binding) used.insert(terms_of(*binding));
      }
    }
  }
  Design design = routing.excerpt(exchanges, path.queues);
  keep_bindings_if(design, [&](const Binding& it) { return used.contains(terms_of(it)); });
  std::erase_if(design.check.accept, [](const Acceptance& risk) { return !risk.fault; });
  design.consumers.clear();
  for (std::size_t position = 0; position < path.queues.size(); ++position) {
    const bool followed = position < path.followed;
    if (!followed) design.queues[position] = as_terminus(design.queues[position]);
    if (!followed || !queue_roles_->is_read(path.queues[position])) continue;
    Consumer& consumer =
        design.consumers.emplace_back(queue_roles_->best_consumer(path.queues[position]));
    if (position > 0) consumer.name += fmt::format("-{}", position + 1);
  }
  if (path.followed == 0) {
    design.producers = {QueueRoles::best_producer(path.publish)};
  } else {
    add_producer(path.publish, design);
  }
  return design;
}

// The producer reaches the first queue and no other. Where the real exchange would not do for
// that, a stand-in does.
void Probes::add_producer(Address publish, Design& design) const {
  Queue& queue = design.queues.front();
  if (!publish.exchange.empty()) {
    const Topology& routing = queue_roles_->topology();
    const Exchange& real = exchange_at(routing.exchange_index(publish.exchange));
    const bool is_taken =
        std::ranges::count(design.exchanges, real.name, &Exchange::name) > 0 ||
        std::ranges::count(design.queues, real.name, &Queue::dead_letter_exchange) > 0;
    if (is_taken || real.internal || !real.unknown.empty()) publish.exchange = "(stand-in)";
    design.exchanges.push_back(
        {.name = publish.exchange, .type = real.type, .durable = true, .at = real.at});
    queue.bindings.push_back({publish.exchange, publish.key});
  }
  design.producers = {QueueRoles::best_producer(publish)};
}

// A probe starts at the last exchange before its queue, so it cannot tell what lies further up.
void Probes::note_unknown_sources() {
  const Topology& routing = queue_roles_->topology();
  std::vector<Digraph::Edge> bindings;
  std::map<Index, std::string_view> behind_unknown;
  for (const auto& [index, exchange] : ranges::views::enumerate(topology_->exchanges)) {
    for (const Binding& binding : exchange.bindings) {
      bindings.emplace_back(routing.exchange_index(binding.exchange), index);
    }
    if (!exchange.unknown.empty()) behind_unknown.emplace(index, exchange.unknown);
  }
  std::ranges::sort(bindings);
  Digraph(routing.exchanges().size(), bindings)
      .search(behind_unknown | ranges::views::keys | ranges::to<Indexes>,
              [&](Index /*edge*/, Index from, Index to) {
                behind_unknown.emplace(to, behind_unknown.at(from));
              });
  for (const auto& [index, queue] : ranges::views::enumerate(topology_->queues)) {
    for (const Binding& binding : queue.bindings) {
      const auto found = behind_unknown.find(routing.exchange_index(binding.exchange));
      if (found != behind_unknown.end()) unknowns_.emplace(index, found->second);
    }
  }
}

}  // namespace ackcheck
