// The queues and exchanges of one design on a real broker.
#pragma once

#include <set>

#include "declare.hpp"
#include "named.hpp"

namespace ackcheck::conformance {

using NodeList = std::vector<unsigned>;

// The nodes on which a queue or a client's connection may be opened now. Never empty.
using Placement = std::function<NodeList(const Actor& actor, bool publishing)>;

// A message number that no producer uses.
inline constexpr MessageNumber kOtherTraffic = 0;

struct Setup {
  Design design;  // With the timers and limits that the broker is to be given.
  Placement placement;
  std::map<std::string, HeaderTable> more_arguments;  // By queue.
};

class DeclaredTopology {
 public:
  // Declares what exists from the start, but for exclusive queues. The setup must outlive it.
  DeclaredTopology(Cluster& cluster, const Setup& setup);

  [[nodiscard]] const Queue& queue(const std::string& name) const;
  // A connection of the driver's own, to a node that is up.
  Connection& probe();
  void forget_probes();
  // A quorum queue acts on a frame only once it is in the node's log, which all such queues share.
  // Returns when a later entry of ours is there too.
  void await_quorum_log();

  // Declares the queue unless it exists. An exclusive one then belongs to this client.
  void ensure(const Queue& queue, const std::shared_ptr<Connection>& client, unsigned node);
  // Has depth() count a consumer that is about to subscribe, where its queue would not.
  void enrol(const Queue& queue, Connection& client, Consumer consumer);
  // Deletes what was declared.
  void clear();
  // For each classic queue without mirrors, whether it was last declared on this node.
  [[nodiscard]] std::map<std::string, bool> hosted_by(unsigned node) const;
  // Of the design's own messages. Unset while that cannot be told.
  std::optional<Depth> depth(const Queue& queue);
  bool exists(const Queue& queue) { return queue_exists(reader_of(queue), queue.name); }

  // Other traffic arrives until the length limit bites, and is taken away again if it can be.
  void fill(const Queue& queue);
  void remove_other_traffic(const Queue& queue);
  // For a message that the queue is to take. Throws if other traffic is still in the way.
  void make_room(const Queue& queue);

  // Takes the first `count` ready messages. Unset if the queue does not let us.
  std::optional<std::vector<Reply>> read(const Queue& queue, std::size_t count);

 private:
  Connection& probe_at(unsigned node);
  Connection& reader_of(const Queue& queue);
  void await_metadata();
  void declare(const Queue& queue);
  void declare_on(Connection& connection, const Queue& queue) const;
  std::unique_ptr<Connection> open_confirming();
  std::vector<Reply> read_stream(const Queue& queue);

  Cluster* cluster_;
  const Setup* setup_;
  std::map<unsigned, std::unique_ptr<Connection>> probes_;
  std::unique_ptr<Connection> marker_;
  std::map<std::string, std::weak_ptr<Connection>> owners_;
  std::map<std::string, unsigned> homes_;
  std::set<std::string> seen_;  // The queues that existed when we last looked.
  std::map<std::string, std::size_t> other_traffic_;
};

}  // namespace ackcheck::conformance
