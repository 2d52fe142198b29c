// A throwaway RabbitMQ of one or more nodes: loopback, free ports, its own folder and epmd.
#pragma once

#include <ackcheck/conformance/installation.hpp>
#include <deque>

#include "connection.hpp"
#include "disk.hpp"

namespace ackcheck::conformance {

// Nodes are numbered from 1. Destroying the cluster leaves no process and no file.
class Cluster {
 public:
  struct Shape {
    unsigned nodes = 1;
    bool own_disks = false;  // For power cuts.

    friend bool operator==(const Shape&, const Shape&) = default;
  };

  // Returns once every node takes connections.
  Cluster(Installation installation, Shape shape);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const std::string& version() const { return version_; }
  // The one that the model has for it: the newest that is not newer, or else the oldest.
  [[nodiscard]] BrokerVersion model_version() const;
  [[nodiscard]] Endpoint endpoint(unsigned node) const;
  [[nodiscard]] std::vector<unsigned> nodes_up() const;
  // Whether a client gets in now.
  bool takes_connections(unsigned node);
  [[nodiscard]] static std::string name_of(unsigned node);

  // These do nothing to a node that is already in the state asked for, so that many runs can
  // share one crash.
  void kill(unsigned node);
  void stop(unsigned node);
  void cut_power(unsigned node);
  void lose(unsigned node);  // With its data.
  void restart(unsigned node);

  // The node takes no more notice of anything. Only a fault may follow.
  void freeze(unsigned node);
  void sync_disks() const;
  // A quorum queue comes back empty if it is killed just after it was declared (R18). The model
  // leaves that out, so the next kill waits until the queue is old enough.
  void note_new_quorum_queue();
  // Runs rabbitmqctl, or another of RabbitMQ's scripts, against a node that is up.
  void control(Strings arguments, const std::string& script = "rabbitmqctl") const;

 private:
  struct Node {
    std::filesystem::path folder;
    std::uint16_t port = 0;
    std::uint16_t distribution_port = 0;
    bool lost = false;
    std::optional<Disk> disk;
    std::optional<Process> process;
  };

  Node& at(unsigned node) { return nodes_.at(node - 1); }
  void await_registration() const;
  void configure(const Node& node) const;
  void launch(unsigned node);
  void await(unsigned node);
  [[nodiscard]] Strings environment() const;

  SignalCatcher signals_;
  Installation installation_;
  Shape shape_;
  TemporaryFolder folder_;
  std::string password_;
  std::string version_;
  std::uint16_t epmd_port_ = 0;
  std::uint16_t control_port_ = 0;
  std::chrono::steady_clock::time_point registered_at_;
  std::optional<Process> epmd_;
  std::deque<Node> nodes_;
};

}  // namespace ackcheck::conformance
