// A RabbitMQ definitions export, read as the broker reads it (docs/importing.md).
#pragma once

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

// Tells an export from a design, whose sections are maps.
bool is_definitions(const Node& document);

// The parts of one virtual host that bear on delivery. Users and permissions are never kept.
struct VirtualHost {
  std::string name;
  Node default_queue_type;
  std::vector<Node> exchanges;
  std::vector<Node> queues;
  std::vector<Node> bindings;
  std::vector<Node> policies;
  std::vector<Node> operator_policies;
  std::vector<Node> shovels;  // All that may reach into it.
  bool has_upstreams = false;
};

class Definitions {
 public:
  explicit Definitions(Node document);

  // Those that have a queue or an exchange, by name.
  [[nodiscard]] const std::vector<VirtualHost>& vhosts() const { return vhosts_; }
  // The one that `name` gives. Without a name: the only one, or else "/" and a note.
  const VirtualHost& pick(const Node* name, std::vector<Warning>& notes) const;
  [[nodiscard]] const VirtualHost& named(const std::string& name) const;
  // The one with the most queues. An empty one if there is none.
  [[nodiscard]] const VirtualHost& largest() const;

  // The version that it names or implies, as the value of broker.version. Null if there is none.
  [[nodiscard]] const Node& version() const { return version_; }
  // Whether it has queues that only make sense on a cluster.
  [[nodiscard]] bool has_replicas() const { return has_replicas_; }
  [[nodiscard]] const Location& at() const { return at_; }

 private:
  std::vector<VirtualHost> vhosts_;
  Node version_;
  Location at_;
  bool has_replicas_ = false;
};

// A design's tree with nothing but the number of nodes, which an export does not give: three if it
// has replicated queues, and otherwise one.
Node assumed_cluster(const Definitions& definitions);

// parse_design(), for a document that is already parsed.
Design design_from(Node document, const Overrides& overrides);

// The design that `tree` describes, on top of the host's exchanges and queues with their policies
// resolved. It has passed validate().
Design design_on(const Definitions& definitions, const VirtualHost& vhost, Node tree,
                 const Overrides& overrides);

}  // namespace ackcheck::formats
