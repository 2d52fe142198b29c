#include "real_clients.hpp"

#include <ackcheck/model/effective.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck::conformance {
namespace {

using Line = Log::Line;

// The publish steps of an instance share a channel, and only some may wait for an answer.
Confirm confirm_mode_of(const Consumer& consumer) {
  for (const HandlerSteps& steps : step_lists_of(consumer)) {
    for (const HandlerStep& step : steps) {
      const bool waits = step.kind == StepKind::Publish && step.publish.confirm != Confirm::None;
      if (waits) return step.publish.confirm;
    }
  }
  return Confirm::None;
}

}  // namespace

RealClients::RealClients(Cluster& cluster, Setup setup)
    : cluster_(&cluster), setup_(std::move(setup)), topology_(cluster, setup_) {
  for (const Queue& queue : design().queues) {
    if (!queue.exclusive || queue.declared_by_consumer) continue;
    const auto owner = std::ranges::find(design().consumers, queue.name, &Consumer::queue);
    const Actor actor = owner == design().consumers.end()
                            ? Actor{ActorKind::Queue, queue.name}
                            : Actor{ActorKind::Consumer, owner->name, 1};
    const Client& client = connect(actor, Line::Consuming);
    topology_.ensure(queue, client.connection, client.node);
  }
  cluster.sync_disks();  // Only messages are to be at stake.
}

void RealClients::perform(std::span<const Move> moves) {
  const Move& move = moves.front();
  act(move, moves.size());
  for (const Event& client_event : move.client_events) bring_about(client_event);
}

void RealClients::act(const Move& move, std::size_t count) {
  const Actor& actor = move.actor;
  switch (move.action) {
    using enum ActionKind;
    case Route: {
      const bool commits = actor.kind == ActorKind::Producer &&
                           named(design().producers, actor.name).confirm == Confirm::Transaction;
      connection_of(actor, Line::Publishing)
          .release(commits ? held(actor, Line::Publishing) : count);
      break;
    }
    case Settle:
      connection_of(actor, Line::Consuming).release(count);
      break;
    case Answer: {
      auto& heard = connection_of(actor, Line::Publishing).heard();
      heard.erase(heard.begin(), heard.begin() + std::ssize(move.answers()));
      break;
    }
    case ConfirmTimeout:
      connection_of(actor, Line::Publishing).stop_waiting(move.client_events.front().message);
      break;
    case NoticeDead:
      notice_dead(move);
      break;
    case BacklogFill:
    case DropHead:
      topology_.fill(topology_.queue(actor.name));
      break;
    case BrokerCrash:
      move.client_events.front().graceful ? cluster_->stop(actor.number)
                                          : cluster_->kill(actor.number);
      break;
    case PowerLoss:
      cluster_->cut_power(actor.number);
      break;
    case NodeLoss:
      cluster_->lose(actor.number);
      break;
    case Restart:
      cluster_->restart(actor.number);
      break;
    default:
      break;
  }
  if (downs_a_node(move.action)) topology_.forget_probes();
}

void RealClients::bring_about(const Event& client_event) {
  if (client_event.kind == EventKind::Published) publish(client_event);
  if (client_event.kind == EventKind::NotConnected) fail_to_connect();
  if (client_event.kind == EventKind::CommitSent)
    connection_of(client_event.actor, Line::Publishing).commit();
  if (client_event.kind == EventKind::Subscribed) subscribe(client_event.actor);
  if (client_event.kind == EventKind::ChannelClosed) hang_up(client_event);
  if (client_event.kind == EventKind::SettlementSent) {
    connection_of(client_event.actor, Line::Consuming)
        .settle(client_event.count, client_event.step, consumer(client_event.actor).requeue_method);
  }
}

void RealClients::publish(const Event& client_event) {
  const bool by_producer = client_event.actor.kind == ActorKind::Producer;
  Connection& connection = *connect(client_event.actor, Line::Publishing).connection;
  if (!connection.is_open()) {
    connection.open_channel();
    connection.select(by_producer ? named(design().producers, client_event.actor.name).confirm
                                  : confirm_mode_of(consumer(client_event.actor)));
  }
  declare_exchange(connection, design(), client_event.other.name);
  connection.publish(client_event, by_producer || client_event.awaited);
}

void RealClients::fail_to_connect() const {
  for (unsigned node = 1; node <= cluster_->shape().nodes; ++node) {
    if (cluster_->takes_connections(node)) throw StagingError("a node takes the connection");
  }
}

void RealClients::subscribe(const Actor& instance) {
  const Consumer& settings = consumer(instance);
  Client& client = connect(instance, Line::Consuming);
  client.queue = settings.queue;
  topology_.ensure(topology_.queue(settings.queue), client.connection, client.node);
  HeaderTable arguments;
  // To the model, a classic queue that goes down or fails over ends its subscriptions. Unless told
  // so, a channel of 3.13 tries to subscribe again, and answers nothing meanwhile (C8).
  if (cluster_->shape().nodes > 1 && topology_.queue(settings.queue).type == QueueType::Classic) {
    arguments["x-cancel-on-ha-failover"] = true;
  }
  client.connection->open_channel();
  topology_.enrol(topology_.queue(settings.queue), *client.connection, settings);
  client.connection->subscribe(settings, arguments);
}

void RealClients::hang_up(const Event& client_event) {
  const std::size_t index =
      index_of(client_event.actor, client_event.publishing ? Line::Publishing : Line::Consuming);
  logs_[index].heard.push_back({.kind = EventKind::ChannelClosed, .why = client_event.detail});
  if (!client_event.publishing && client_event.detail == Detail::ClosedByClient) {
    return connection_of(client_event.actor, Line::Consuming).close_channel();
  }
  Client client = std::exchange(clients_[index], {});
  if (!client_event.publishing && client_event.detail == Detail::NetworkDrop) {
    // The broker's side stays open, and we go on reading what it sends there.
    logs_.push_back({client_event.actor, Line::Dead});
    clients_.push_back(std::move(client));
  }
}

void RealClients::notice_dead(const Move& move) {
  unsigned earlier = 0;
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    if (logs_[index].line != Line::Dead || clients_[index].queue != move.actor.name) continue;
    if (earlier++ == move.which) clients_[index] = {};
  }
}

void RealClients::listen() {
  for (std::size_t index = 0; index < logs_.size(); ++index) {
    if (clients_[index].connection) listen_to(index);
  }
}

void RealClients::listen_to(std::size_t index) {
  Client& client = clients_[index];
  Log& log = logs_[index];
  client.connection->catch_up();
  std::deque<Reply>& heard = client.connection->heard();
  const bool closed = !heard.empty() && heard.back().kind == EventKind::ChannelClosed;
  if (log.line == Line::Publishing) {
    // A failed commit is an answer. Any other close overtakes the answers that were not yet read.
    if (closed && heard.back().why != Detail::CommitFailed) {
      log.heard.push_back(heard.back());
      client = {};
    }
  } else {
    if (std::ranges::count(heard, Reply{EventKind::Delivered, kOtherTraffic}) > 0) {
      throw StagingError("a consumer takes what should fill the queue");
    }
    if (closed && log.line == Line::Dead) heard.pop_back();
    log.heard.insert(log.heard.end(), heard.begin(), heard.end());
    heard.clear();
    if (closed && log.line == Line::Dead) client = {};
  }
  const NodeList up = cluster_->nodes_up();
  if (client.connection && std::ranges::count(up, client.node) == 0) {
    // Its end of file may still be in the relay. A failed commit that was not yet read is lost.
    if (client.connection->is_open()) return;
    if (log.line == Line::Publishing) {
      log.heard.push_back({.kind = EventKind::ChannelClosed, .why = Detail::NodeDown});
    }
    client = {};
  }
}

std::size_t RealClients::position_of(const Actor& client, Line line) const {
  const auto is_it = [&](const Log& log) { return log.client == client && log.line == line; };
  return static_cast<std::size_t>(std::ranges::find_if(logs_, is_it) - logs_.begin());
}

std::size_t RealClients::index_of(const Actor& client, Line line) {
  const std::size_t index = position_of(client, line);
  if (index == logs_.size()) {
    logs_.push_back({client, line});
    clients_.emplace_back();
  }
  return index;
}

Connection* RealClients::find(const Actor& client, Line line) const {
  const std::size_t index = position_of(client, line);
  return index < clients_.size() ? clients_[index].connection.get() : nullptr;
}

Connection& RealClients::connection_of(const Actor& client, Line line) const {
  Connection* connection = find(client, line);
  if (connection == nullptr) throw StagingError(words_for(client) + " has no connection");
  return *connection;
}

RealClients::Client& RealClients::connect(const Actor& client, Line line) {
  Client& found = clients_[index_of(client, line)];
  const NodeList nodes = setup_.placement(client, line == Line::Publishing);
  if (!found.connection || std::ranges::count(nodes, found.node) == 0) {
    found = {std::make_shared<Connection>(cluster_->endpoint(nodes.back()),
                                          Connection::Path::ThroughRelay),
             nodes.back()};
  }
  return found;
}

const Consumer& RealClients::consumer(const Actor& instance) const {
  return named(design().consumers, instance.name);
}

std::vector<Reply> RealClients::inbox(const Actor& publisher) const {
  Connection* connection = find(publisher, Line::Publishing);
  if (connection == nullptr) return {};
  return {connection->heard().begin(), connection->heard().end()};
}

std::size_t RealClients::held(const Actor& client, Line line) const {
  const Connection* connection = find(client, line);
  return connection != nullptr ? connection->held() : 0;
}

std::size_t RealClients::subscribers_of(const std::string& queue) const {
  return static_cast<std::size_t>(std::ranges::count_if(clients_, [&](const Client& client) {
    return client.connection && client.queue == queue && client.connection->is_open();
  }));
}

std::vector<MessageNumber> RealClients::unsettled_in(const std::string& queue) const {
  std::vector<MessageNumber> messages;
  for (const Client& client : clients_) {
    if (!client.connection || client.queue != queue) continue;
    for (const auto& [tag, message] : client.connection->unsettled()) messages.push_back(message);
  }
  return messages;
}

void RealClients::clear() {
  std::ranges::fill(clients_, Client{});
  topology_.clear();
}

}  // namespace ackcheck::conformance
