#include "made_up_clients.hpp"

#include <fmt/format.h>

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>

#include "queue_roles.hpp"

namespace ackcheck {
namespace {

// A producer with more is hard to read, and each part of a check looks at all of them.
constexpr std::size_t kMostKeys = 50;

// "sender", "sender-2", ...
std::string numbered(const std::string& name, std::size_t earlier) {
  return earlier == 0 ? name : fmt::format("{}-{}", name, earlier + 1);
}

class ClientWriter {
 public:
  ClientWriter(Design& design, const QueueRoles& roles, const Clients* pattern)
      : design_(&design), queue_roles_(&roles), pattern_(pattern) {}

  // One producer for each exchange and set of headers. Returns false if no client may use the way.
  bool send_by(const Address& way) {
    const auto is_closed = [&](const Exchange& it) {
      return it.internal && it.name == way.exchange;
    };
    if (std::ranges::any_of(design_->exchanges, is_closed)) return false;
    if (!ways_.insert(way).second) return true;
    std::vector<Producer>& producers = design_->producers;
    const auto [found, is_new] =
        indexes_.try_emplace({way.exchange, "", way.headers}, producers.size());
    if (is_new || producers[found->second].keys.size() == kMostKeys) {
      found->second = producers.size();
      const Producer best = QueueRoles::best_producer(way);
      Producer& added = producers.emplace_back(pattern_ != nullptr ? pattern_->producer : best);
      added.name = numbered("sender", found->second);
      added.exchange = best.exchange;
      added.headers = best.headers;
      added.keys = {};
    }
    producers[found->second].keys.push_back(way.key);
    return true;
  }

  void send_to(unsigned queue) {
    bool is_reached = false;
    for (const Address& way : queue_roles_->ways_into(queue)) is_reached |= send_by(way);
    if (!is_reached) send_by({"", design_->queues[queue].name});
  }

  void listen_to(unsigned index) {
    const Queue& queue = design_->queues[index];
    if (queue.type == QueueType::Stream) return;
    Consumer consumer =
        pattern_ != nullptr ? pattern_->consumer : queue_roles_->best_consumer(index);
    consumer.name = numbered("listener", design_->consumers.size());
    consumer.queue = queue.name;
    if (queue.exclusive) consumer.instances = 1;
    design_->consumers.push_back(std::move(consumer));
  }

 private:
  Design* design_;
  const QueueRoles* queue_roles_;
  const Clients* pattern_;
  std::set<Address> ways_;
  std::map<Address, std::size_t> indexes_;  // Of the producers, by their address less its key.
};

}  // namespace

void add_clients(Design& design, const std::vector<std::string>& chosen, const Clients* pattern,
                 const Location& at) {
  const QueueRoles roles(design);
  ClientWriter writer(design, roles, pattern);
  if (pattern != nullptr && pattern->has_address) {
    writer.send_by({pattern->producer.exchange, pattern->producer.keys.front()});
  }
  for (const std::string& name : std::set(chosen.begin(), chosen.end())) {
    const std::optional<unsigned> queue = roles.topology().queue_index(name);
    if (!queue) {
      throw InputError(at, "--queue: unknown queue " + in_quotes(name) +
                               did_you_mean(name, names_in(design.queues)));
    }
    writer.send_to(*queue);
    writer.listen_to(*queue);
  }
  for (unsigned queue = 0; chosen.empty() && queue < design.queues.size(); ++queue) {
    if (roles.role_of(queue) == Role::Work || !roles.is_fed_by_broker(queue)) writer.send_to(queue);
    if (roles.is_read(queue)) writer.listen_to(queue);
  }
}

}  // namespace ackcheck
