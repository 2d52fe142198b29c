// The clients of one design, as real connections that do what a move says.
#pragma once

#include <span>

#include "declared_topology.hpp"
#include "move.hpp"

namespace ackcheck::conformance {

// The deliveries and closes on all the channels that one client has had, in order. Answers to
// publishes are not here: they wait in the publisher's inbox for an Answer move.
struct Log {
  enum class Line : std::uint8_t { Consuming, Publishing, Dead };

  Actor client;
  Line line = Line::Consuming;
  std::vector<Reply> heard;
};

class RealClients {
 public:
  RealClients(Cluster& cluster, Setup setup);

  // Several moves must all be Route, or all be Settle, on one connection: they go in one write.
  void perform(std::span<const Move> moves);
  // Brings the logs and inboxes up to date.
  void listen();

  [[nodiscard]] const std::vector<Log>& logs() const { return logs_; }
  [[nodiscard]] std::vector<Reply> inbox(const Actor& publisher) const;
  // How many frames of a client the relay holds.
  [[nodiscard]] std::size_t held(const Actor& client, Log::Line line) const;
  // How many consumers the broker should count, dead ones included.
  [[nodiscard]] std::size_t subscribers_of(const std::string& queue) const;
  [[nodiscard]] std::vector<MessageNumber> unsettled_in(const std::string& queue) const;

  [[nodiscard]] const Design& design() const { return setup_.design; }
  [[nodiscard]] Cluster& cluster() const { return *cluster_; }
  DeclaredTopology& topology() { return topology_; }
  // Closes the clients and deletes what was declared. A node must be up.
  void clear();

 private:
  struct Client {
    std::shared_ptr<Connection> connection;
    unsigned node = 0;
    std::string queue;  // That it consumes from.
  };

  [[nodiscard]] std::size_t position_of(const Actor& client, Log::Line line) const;  // Or the end.
  std::size_t index_of(const Actor& client, Log::Line line);  // Adds a log if there is none.
  [[nodiscard]] Connection* find(const Actor& client, Log::Line line) const;
  [[nodiscard]] Connection& connection_of(const Actor& client, Log::Line line) const;
  Client& connect(const Actor& client, Log::Line line);
  [[nodiscard]] const Consumer& consumer(const Actor& instance) const;
  void act(const Move& move, std::size_t count);
  void bring_about(const Event& client_event);
  void publish(const Event& client_event);
  void fail_to_connect() const;
  void subscribe(const Actor& instance);
  void hang_up(const Event& client_event);
  void notice_dead(const Move& move);
  void listen_to(std::size_t index);

  Cluster* cluster_;
  Setup setup_;
  DeclaredTopology topology_;
  std::vector<Log> logs_;
  std::vector<Client> clients_;  // One for each log.
};

}  // namespace ackcheck::conformance
