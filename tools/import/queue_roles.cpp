#include "queue_roles.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/tree.hpp>
#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cctype>

namespace ackcheck {
namespace {

// A queue that is bound more widely than this is followed to its sturdiest targets only.
constexpr std::size_t kMostTargets = 1000;

std::string key_matching(const std::string& pattern) {
  std::vector<std::string> words;
  boost::split(words, pattern, boost::is_any_of("."));
  for (std::string& word : words) {
    if (word == "*" || word == "#") word = "x";
  }
  return boost::join(words, ".");
}

// Whether one of the name's words, as in "orders.dlq" or "retryQueue", is among these.
bool has_word(const std::string& name, std::initializer_list<std::string_view> wanted) {
  std::string spaced = " ";
  for (std::size_t at = 0; at < name.size(); ++at) {
    const auto c = static_cast<unsigned char>(name[at]);
    if (at > 0 && std::isupper(c) != 0 &&
        std::islower(static_cast<unsigned char>(name[at - 1])) != 0)
      spaced += ' ';
    spaced += std::isalpha(c) != 0 ? static_cast<char>(std::tolower(c)) : ' ';
  }
  spaced += ' ';
  return std::ranges::any_of(wanted, [&](std::string_view word) {
    return spaced.find(" " + std::string(word) + " ") != std::string::npos;
  });
}

bool is_named_parking(const Queue& queue) {
  return has_word(queue.name, {"dlq", "dead", "deadletter", "deadletters", "parked", "parking",
                               "parkinglot", "poison", "quarantine", "unroutable", "unrouted"});
}

int frailty_of(const Queue& queue) {
  return (is_durable(queue) ? 0 : 4) + (queue.type == QueueType::Quorum ? 0 : 2) +
         (queue.max_length || queue.max_length_bytes || queue.expires ? 1 : 0);
}

}  // namespace

QueueRoles::QueueRoles(const Design& design)
    : design_(&design),
      topology_(design),
      bindings_from_(topology_.exchanges().size()),
      ways_(design.queues.size()),
      roles_(design.queues.size(), Role::Work) {
  for (const Topology::Edge& edge : topology_.edges()) {
    if (edge.binding != nullptr) bindings_from_[edge.source].push_back(edge.binding);
  }
  for (unsigned queue = 0; queue < ways_.size(); ++queue) make_up_ways(queue);
  assign_roles();
  follow_dead_letters();
}

const Exchange& QueueRoles::exchange_named(const std::string& name) const {
  return topology_.exchanges()[topology_.exchange_index(name)].declared;
}

bool QueueRoles::is_read(unsigned queue) const {
  const Queue& it = design_->queues[queue];
  return it.type != QueueType::Stream &&
         (roles_[queue] == Role::Work || it.auto_delete || it.exclusive);
}

std::optional<Address> QueueRoles::dead_letter_of(unsigned queue, const Address& arrived) const {
  return dead_letter_address(design_->queues[queue], arrived);
}

const QueueRoles::Route& QueueRoles::route_of(const Address& address) {
  const auto [found, is_new] = routes_.try_emplace(address);
  Route& route = found->second;
  if (!is_new) return route;
  Topology::Reach reach = topology_.reach(address.exchange, address.key, address.headers);
  reach.queues = reach.all_queues();
  std::ranges::stable_sort(reach.queues, {},
                           [&](unsigned queue) { return frailty_of(design_->queues[queue]); });
  std::copy_n(reach.queues.begin(), std::min(reach.queues.size(), kMostTargets),
              std::back_inserter(route.queues));
  route.exchanges = std::move(reach.exchanges);
  return route;
}

Address QueueRoles::address_for(const Binding& binding) const {
  const ExchangeType type = exchange_named(binding.exchange).type;
  Address address{binding.exchange,
                  type == ExchangeType::Topic ? key_matching(binding.key) : binding.key};
  if (type == ExchangeType::Headers) address.headers = binding.headers;
  std::erase_if(address.headers,
                [](const auto& header) { return header.first == "CC" || header.first == "BCC"; });
  return address;
}

std::vector<Address> QueueRoles::ways_through(unsigned exchange, const Binding& binding) const {
  std::vector<Address> ways = {address_for(binding)};
  for (const Binding* onward : bindings_from_[exchange]) {
    ways.emplace_back(address_for(*onward)).exchange = binding.exchange;
  }
  return ways;
}

void QueueRoles::make_up_ways(unsigned queue) {
  const Queue& it = design_->queues[queue];
  std::set<Address> seen;
  for (const Binding& binding : it.bindings) {
    Address way = address_for(binding);
    fit_to_dead_letter_exchange(queue, way, binding);
    if (seen.insert(way).second) ways_[queue].push_back(std::move(way));
  }
  if (ways_[queue].empty()) {
    fit_to_dead_letter_exchange(queue, ways_[queue].emplace_back(Address{"", it.name}),
                                {"", it.name});
  }
}

// Where the binding leaves the key or the headers open, good clients pick some that a dead letter
// can be routed by. A work queue's wildcard is not open: any key that matches it may come.
void QueueRoles::fit_to_dead_letter_exchange(unsigned queue, Address& way, const Binding& binding) {
  const std::optional<Address> dead = dead_letter_of(queue, way);
  if (!dead || !route_of(*dead).queues.empty()) return;
  const ExchangeType type = exchange_named(binding.exchange).type;
  const auto fits = [&](const std::string& key) {
    if (type == ExchangeType::Topic) {
      return is_delay_queue(design_->queues[queue], false) && topic_matches(binding.key, key);
    }
    return type != ExchangeType::Direct;
  };
  if (dead->exchange.empty()) {
    const auto reader =
        std::ranges::find_if(design_->queues, [](const Queue& it) { return !it.message_ttl; });
    if (reader != design_->queues.end() && fits(reader->name)) way.key = reader->name;
    return;
  }
  const auto& onward = bindings_from_[topology_.exchange_index(dead->exchange)];
  for (std::size_t index = 0; index < std::min(onward.size(), kMostTargets); ++index) {
    const Address wanted = address_for(*onward[index]);
    if (!wanted.headers.empty()) {
      way.headers.insert(wanted.headers.begin(), wanted.headers.end());
      return;
    }
    if (design_->queues[queue].dead_letter_routing_key || type == ExchangeType::Direct) return;
    if (fits(wanted.key)) {
      way.key = wanted.key;
      return;
    }
  }
}

std::set<unsigned> QueueRoles::targets_of(unsigned queue) {
  std::set<unsigned> targets;
  for (const Address& way : ways_[queue]) {
    const std::optional<Address> dead = dead_letter_of(queue, way);
    if (!dead) break;
    const Route& route = route_of(*dead);
    targets.insert(route.queues.begin(), route.queues.end());
  }
  targets.erase(queue);
  return targets;
}

// A work queue may have a TTL too, but its dead letters do not go back to work.
bool QueueRoles::looks_like_delay_queue(unsigned queue) {
  const Queue& it = design_->queues[queue];
  if (!is_delay_queue(it, false)) return false;
  if (has_word(it.name, {"backoff", "defer", "deferred", "delay", "delayed", "retries", "retry",
                         "scheduled", "ttl", "wait", "waiting"})) {
    return true;
  }
  return std::ranges::any_of(targets_of(queue), [&](unsigned index) {
    const Queue& target = design_->queues[index];
    const bool is_fed_otherwise = std::ranges::any_of(target.bindings, [&](const Binding& binding) {
      return binding.exchange != it.dead_letter_exchange;
    });
    return !is_named_parking(target) && !target.message_ttl &&
           (target.dead_letter_exchange || is_fed_otherwise);
  });
}

void QueueRoles::assign_roles() {
  const auto park = [&](unsigned queue) {
    fed_.insert(queue);
    if (!design_->queues[queue].dead_letter_exchange) roles_[queue] = Role::Parking;
  };
  for (unsigned queue = 0; queue < roles_.size(); ++queue) {
    if (looks_like_delay_queue(queue)) {
      roles_[queue] = Role::Delay;
      continue;
    }
    if (is_named_parking(design_->queues[queue])) roles_[queue] = Role::Parking;
    for (const unsigned target : targets_of(queue)) park(target);
  }
  std::set<unsigned> alternates;
  for (const Topology::ExchangeNode& exchange : topology_.exchanges()) {
    if (exchange.alternate) alternates.insert(*exchange.alternate);
  }
  for (const Topology::Edge& edge : topology_.edges()) {
    if (edge.to_queue && alternates.contains(edge.source)) park(edge.destination);
  }
}

// A delay or parking queue that keeps the keys of its messages is tried with those of the dead
// letters that it really gets.
void QueueRoles::follow_dead_letters() {
  std::map<unsigned, std::set<Address>> arrivals;
  for (unsigned queue = 0; queue < roles_.size(); ++queue) {
    if (roles_[queue] != Role::Work) continue;
    for (const Address& way : ways_[queue]) {
      const std::optional<Address> dead = dead_letter_of(queue, way);
      if (!dead) break;
      for (const unsigned target : route_of(*dead).queues) {
        const Queue& it = design_->queues[target];
        if (roles_[target] != Role::Work && it.dead_letter_exchange &&
            !it.dead_letter_routing_key) {
          arrivals[target].insert(*dead);
        }
      }
    }
  }
  for (const auto& [queue, addresses] : arrivals)
    ways_[queue].assign(addresses.begin(), addresses.end());
}

Producer QueueRoles::best_producer(const Address& address) {
  Producer producer{.name = "producer", .exchange = address.exchange, .keys = {address.key}};
  if (!address.headers.empty()) producer.headers = {address.headers};
  producer.persistent = producer.mandatory = producer.outbox = true;
  producer.confirm = Confirm::Single;
  return producer;
}

Consumer QueueRoles::best_consumer(unsigned queue) const {
  const Queue& it = design_->queues[queue];
  return {.name = "consumer",
          .queue = it.name,
          .ack = AckMode::Manual,
          .prefetch = 1,
          .on_failure = {{it.dead_letter_exchange ? StepKind::Reject : StepKind::Requeue}}};
}

}  // namespace ackcheck
