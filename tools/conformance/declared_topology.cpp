#include "declared_topology.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck::conformance {
namespace {

constexpr Duration kPatience = std::chrono::minutes(1);

Reply next_heard(Connection& connection) {
  const auto has_come = [&] {
    connection.catch_up();
    return !connection.heard().empty();
  };
  if (!wait_until(kPatience, has_come)) throw StagingError("the broker does not answer");
  const Reply heard = connection.heard().front();
  connection.heard().pop_front();
  return heard;
}

// Returns whether the queue took it.
bool send_other_traffic(Connection& connection, const Queue& queue) {
  connection.publish({.message = kOtherTraffic, .key = queue.name, .persistent = true});
  return next_heard(connection).kind == EventKind::Confirmed;
}

// A quorum queue with a single active consumer does not count those that wait. So each subscribes
// to this empty queue as well, on the same channel.
std::optional<Queue> roll_of(const Queue& queue) {
  if (queue.type != QueueType::Quorum || !queue.single_active_consumer) return std::nullopt;
  const std::string name = fmt::format("ackcheck: roll {:x}", std::hash<std::string>{}(queue.name));
  return Queue{.name = name, .type = QueueType::Quorum};
}

}  // namespace

DeclaredTopology::DeclaredTopology(Cluster& cluster, const Setup& setup)
    : cluster_(&cluster), setup_(&setup) {
  const Design& design = setup.design;
  for (const Exchange& exchange : design.exchanges)
    declare_exchange(probe(), design, exchange.name);
  for (const Exchange& exchange : design.exchanges) bind_exchange(probe(), design, exchange);
  for (const Queue& declared : design.queues) {
    if (declared.type == QueueType::Stream && cluster.shape().nodes > 1) {
      throw StagingError("the replicas of a stream would listen on more than loopback");
    }
    if (!declared.declared_by_consumer && !declared.exclusive) declare(declared);
  }
}

const Queue& DeclaredTopology::queue(const std::string& name) const {
  return named(setup_->design.queues, name);
}

Connection& DeclaredTopology::probe() { return probe_at(cluster_->nodes_up().back()); }

void DeclaredTopology::forget_probes() {
  probes_.clear();
  marker_.reset();
}

void DeclaredTopology::await_quorum_log() {
  const bool has_log =
      std::ranges::count(setup_->design.queues, QueueType::Quorum, &Queue::type) > 0;
  if (!has_log || cluster_->nodes_up().empty()) return;
  const Queue marks{.name = "ackcheck: marks", .type = QueueType::Quorum, .max_length = 1};
  if (!marker_) {
    marker_ = open_confirming();
    declare_on(*marker_, marks);
  }
  send_other_traffic(*marker_, marks);
}

Connection& DeclaredTopology::probe_at(unsigned node) {
  auto& connection = probes_[node];
  if (!connection) {
    connection = std::make_unique<Connection>(cluster_->endpoint(node), Connection::Path::Direct);
  }
  return *connection;
}

Connection& DeclaredTopology::reader_of(const Queue& queue) {
  const auto owner = owners_[queue.name].lock();
  return owner ? *owner : probe();
}

void DeclaredTopology::declare(const Queue& queue) {
  const unsigned home = setup_->placement({ActorKind::Queue, queue.name}, false).front();
  if (const unsigned replicas = replicas_of(queue, setup_->design.broker); replicas > 1) {
    NodeList nodes = cluster_->nodes_up();
    std::ranges::stable_partition(nodes, [&](unsigned node) { return node == home; });
    nodes.resize(std::min<std::size_t>(replicas, nodes.size()));
    mirror_queue(*cluster_, queue, nodes);
  } else if (queue.type == QueueType::Classic) {
    homes_[queue.name] = home;
  }
  declare_on(probe_at(home), queue);
}

void DeclaredTopology::declare_on(Connection& connection, const Queue& queue) const {
  const auto more = setup_->more_arguments.find(queue.name);
  declare_queue(connection, setup_->design, queue,
                more == setup_->more_arguments.end() ? HeaderTable{} : more->second);
  if (queue.type == QueueType::Quorum) cluster_->note_new_quorum_queue();
}

void DeclaredTopology::ensure(const Queue& queue, const std::shared_ptr<Connection>& client,
                              unsigned node) {
  if (exists(queue)) return;
  if (!queue.exclusive) {
    declare(queue);
    // Another node may hear of it only after the declaration has been answered.
    if (cluster_->shape().nodes > 1) {
      wait_until(kPatience, [&] { return queue_exists(*client, queue.name); });
    }
    return;
  }
  declare_on(*client, queue);
  owners_[queue.name] = client;
  homes_[queue.name] = node;
}

void DeclaredTopology::enrol(const Queue& queue, Connection& client, Consumer consumer) {
  const auto roll = roll_of(queue);
  if (!roll) return;
  if (!exists(*roll)) declare_on(probe(), *roll);
  consumer.queue = roll->name;
  client.subscribe(consumer, {});
}

void DeclaredTopology::clear() {
  Design all = setup_->design;
  for (const Queue& queue : setup_->design.queues) {
    if (const auto roll = roll_of(queue)) all.queues.push_back(*roll);
  }
  forget_probes();  // Another run may have restarted the broker.
  delete_all(probe(), all);
  forget_probes();
}

std::map<std::string, bool> DeclaredTopology::hosted_by(unsigned node) const {
  std::map<std::string, bool> hosted;
  for (const auto& [queue, home] : homes_) hosted[queue] = home == node;
  return hosted;
}

std::optional<Depth> DeclaredTopology::depth(const Queue& queue) {
  auto found = depth_of(reader_of(queue), queue.name);
  if (found) found->ready -= std::min(found->ready, other_traffic_[queue.name]);
  if (const auto roll = roll_of(queue); roll && found && found->exists) {
    found->consumers = depth_of(probe(), roll->name).value_or(Depth{}).consumers;
  }
  if (found && found->exists) seen_.insert(queue.name);
  if (found && !found->exists && seen_.erase(queue.name) > 0) await_metadata();
  return found;
}

// A kill can undo a deletion that a client has only just seen (R21). The model leaves that out, so
// wait for a later change, which the broker answers only once its log is on the disk.
void DeclaredTopology::await_metadata() {
  if (cluster_->nodes_up().size() < cluster_->shape().nodes) return;
  const Design marks{.exchanges = {{.name = "ackcheck: mark", .durable = true}}};
  declare_exchange(probe(), marks, marks.exchanges.front().name);
  delete_all(probe(), marks);
}

std::unique_ptr<Connection> DeclaredTopology::open_confirming() {
  auto connection = std::make_unique<Connection>(cluster_->endpoint(cluster_->nodes_up().back()),
                                                 Connection::Path::Direct);
  connection->open_channel();
  connection->select(Confirm::Single);
  return connection;
}

void DeclaredTopology::fill(const Queue& queue) {
  const auto look = [&] { return depth_of(reader_of(queue), queue.name).value_or(Depth{}); };
  const auto limit =
      static_cast<std::size_t>(std::min(queue.max_length.value_or(kUnlimited),
                                        queue.max_length_bytes.value_or(kUnlimited) / kBodyBytes));
  const bool drops = overflow_of(queue) == Overflow::DropHead;
  // A full classic queue may dead-letter what it refuses (L5), so it must refuse none of ours.
  // A quorum queue is full only once it does refuse (L4).
  const bool until_refused = !drops && queue.type == QueueType::Quorum;
  const std::size_t room = limit - std::min(limit, look().ready);
  const auto connection = open_confirming();
  std::size_t sent = 0;
  while ((until_refused || sent < room + (drops ? 1 : 0)) &&
         send_other_traffic(*connection, queue)) {
    if (++sent > 2 * limit + kBodyBytes) break;
  }
  if (look().ready < limit) throw StagingError("a consumer takes what should fill the queue");
  other_traffic_[queue.name] += sent;
  if (drops) remove_other_traffic(queue);
}

void DeclaredTopology::remove_other_traffic(const Queue& queue) {
  if (other_traffic_[queue.name] == 0 || depth(queue).value_or(Depth{}).ready > 0) return;
  reader_of(queue).call(AMQP_QUEUE_PURGE_METHOD, amqp_queue_purge_t{.queue = bytes_of(queue.name)});
  other_traffic_[queue.name] = 0;
}

void DeclaredTopology::make_room(const Queue& queue) {
  remove_other_traffic(queue);
  if (other_traffic_[queue.name] == 0) return;
  throw StagingError("other traffic cannot be taken from behind the messages in " + queue.name);
}

std::optional<std::vector<Reply>> DeclaredTopology::read(const Queue& queue, std::size_t count) {
  if (queue.type == QueueType::Stream) return read_stream(queue);
  if (count > 0 && queue.type == QueueType::Quorum && queue.single_active_consumer) return {};
  std::vector<Reply> messages;
  while (messages.size() < count) {
    const auto head = reader_of(queue).get(queue.name);
    if (!head) break;
    if (head->message != kOtherTraffic) messages.push_back(*head);
  }
  return messages;
}

// A stream does not say how long it is, so we read up to a mark of our own.
std::vector<Reply> DeclaredTopology::read_stream(const Queue& queue) {
  const auto connection = open_confirming();
  if (!wait_until(kPatience, [&] { return send_other_traffic(*connection, queue); })) {
    throw StagingError("stream " + queue.name + " takes no message");
  }
  connection->subscribe({.queue = queue.name, .ack = AckMode::Manual, .prefetch = 10000},
                        {{"x-stream-offset", std::string("first")}});
  std::vector<Reply> messages;
  for (Reply heard; (heard = next_heard(*connection)).message != kOtherTraffic;) {
    messages.push_back(heard);
  }
  return messages;
}

}  // namespace ackcheck::conformance
