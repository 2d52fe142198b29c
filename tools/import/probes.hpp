// A large topology as a few small designs: one for each kind of path that it has.
#pragma once

#include <unordered_map>

#include "queue_roles.hpp"

namespace ackcheck {

// One queue with the best clients, and the queues that its dead letters go on to; or two queues
// that one message reaches, of which a fault can cut the first off.
struct Probe {
  Design design;  // Of the first path of this kind.
  // For each path of this kind, the topology's queues that stand where design.queues do.
  std::vector<std::vector<unsigned>> paths;
  std::set<std::size_t> dead_ends;  // Those of design.queues whose dead letters have no route.
};

class Probes {
 public:
  // Both must outlive it.
  Probes(const Design& topology, QueueRoles& roles);

  [[nodiscard]] const std::vector<Probe>& all() const { return probes_; }
  // By queue, something on a path through it that the model does not know.
  [[nodiscard]] const std::map<unsigned, std::string>& unknowns() const { return unknowns_; }

 private:
  struct Path {
    std::vector<unsigned> queues;
    std::size_t followed = 0;  // The queues after these only have to take what comes.
    Address publish;
    std::vector<Address> routed;  // What passes real exchanges: dead letters, or a fork's publish.
    std::set<std::size_t> dead_ends;
    std::string shape;  // Equal for paths that behave alike.
  };

  [[nodiscard]] const Exchange& exchange_at(unsigned index) const;
  std::vector<unsigned> circle_from(unsigned queue, const Address& way);
  unsigned kind_of(unsigned queue, bool is_terminus);
  void note_exchanges(Path& path, const std::vector<unsigned>& exchanges);
  Path path_from(unsigned queue, const Address& way);
  std::optional<Path> fork_at(const Exchange& exchange, const Address& way);
  void add(Path path);
  Design design_of(const Path& path);
  void add_producer(Address publish, Design& design) const;
  void note_unknown_sources();

  const Design* topology_;
  QueueRoles* queue_roles_;
  std::vector<std::optional<unsigned>> kinds_;  // Per queue: as it is, and as a terminus.
  std::unordered_map<std::string, unsigned> kind_numbers_;
  std::vector<Probe> probes_;
  std::unordered_map<std::string, std::size_t> probe_indexes_;  // By shape.
  std::map<unsigned, std::string> unknowns_;
};

}  // namespace ackcheck
