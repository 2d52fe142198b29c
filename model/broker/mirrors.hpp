// Mirrored classic queues, which 3.13 has.
#pragma once

#include "recovery.hpp"

namespace ackcheck::ACKCHECK_HOST {

inline Index choose_node(const Broker& broker, Question question, const Queue& queue, Index among) {
  return broker.choose_where(question, queue.index, broker.settings.nodes,
                             [&](Index node) { return (among & node_bit(node)) != 0; });
}

// A new mirror starts empty.
inline void add_mirror(Broker& broker, Queue& queue, Index node) {
  broker.mirrors[queue.index].replicas |= node_bit(node);
  for (Entry& entry : queue.entries) {
    if (entry.status != Status::Removed) entry.missing_on |= node_bit(node);
  }
}

inline Nodes free_hosts(const Broker& broker, const MirrorState& mirrors) {
  return mirrors.hosts & ~mirrors.replicas & ~broker.cluster->down;
}

inline void add_missing_mirrors(Broker& broker, Queue& queue) {
  const MirrorState& mirrors = broker.mirrors[queue.index];
  if (mirrors.replicas == 0 || queue.state->down) return;
  while (count_nodes(mirrors.replicas) < queue.settings->replicas &&
         free_hosts(broker, mirrors) != 0) {
    const Nodes free = free_hosts(broker, mirrors);
    const bool all_join = count_nodes(mirrors.replicas | free) <= queue.settings->replicas;
    add_mirror(broker, queue,
               all_join ? std::countr_zero(Index{free})
                        : choose_node(broker, Question::MirrorNode, queue, free));
  }
}

// Until a node first goes down, it makes no difference where the leader and its mirrors are.
inline void place_mirrors(Broker& broker, Queue& queue, Index up) {
  MirrorState& mirrors = broker.mirrors[queue.index];
  mirrors.leader = small(choose_node(broker, Question::Leader, queue, up));
  mirrors.replicas =
      count_nodes(up) <= queue.settings->replicas ? small(up) : node_bit(mirrors.leader);
  while (count_nodes(mirrors.replicas) < std::min(queue.settings->replicas, count_nodes(up))) {
    mirrors.replicas |=
        node_bit(choose_node(broker, Question::MirrorNode, queue, up & ~mirrors.replicas));
  }
  mirrors.hosts = queue.settings->mirrors_keep_their_nodes ? mirrors.replicas : broker.all_nodes();
  queue.state->not_on = 0;
}

inline Index count_lacking(const Queue& queue, Index node) {
  return std::ranges::count_if(
      queue.entries, [&](const Entry& entry) { return (entry.missing_on & node_bit(node)) != 0; });
}

inline bool can_sync(const Queue& queue) {
  return is_mirrored(queue) && queue.settings->syncs_automatically && !queue.state->down &&
         !queue.entries.empty() &&
         find_entry(queue, [](const Entry& entry) { return entry.missing_on != 0; }) != kNone;
}

inline void sync_mirrors(Broker& broker, Queue& queue) {
  for (Entry& entry : queue.entries) entry.missing_on = 0;
  notify(broker, event::MirrorsSynced{queue});
}

inline void drop_mirrors(Broker& broker, Queue& queue, Nodes nodes) {
  broker.mirrors[queue.index].replicas &= ~nodes;
  for (Entry& entry : queue.entries) entry.missing_on &= ~nodes;
}

// The oldest mirror, which lacks least, takes over. Returns false if none may (C11, C12).
inline bool promote_mirror(Broker& broker, Queue& queue, Outage outage) {
  MirrorState& mirrors = broker.mirrors[queue.index];
  Index least = kNone;
  Nodes oldest = 0;
  for (Index node = 0; node < broker.settings.nodes; ++node) {
    if ((mirrors.replicas & node_bit(node)) == 0) continue;
    const Index lacking = count_lacking(queue, node);
    if (lacking < least) oldest = 0;
    if (lacking <= least) oldest |= node_bit(node);
    least = std::min(least, lacking);
  }
  const bool takes_unsynchronised =
      queue.settings->promotes_unsynchronised && outage != Outage::Stop;
  if (oldest == 0 || (least > 0 && !takes_unsynchronised)) return false;

  const Index leader = choose_node(broker, Question::Promoted, queue, oldest);
  mirrors.leader = small(leader);
  queue.state->interrupted = 1;
  notify(broker, event::MirrorPromoted{queue, leader});
  const auto is_lacking = [&](const Entry& entry) {
    return (entry.missing_on & node_bit(leader)) != 0;
  };
  const auto is_lacking_and_awaited = [&](const Entry& entry) {
    return is_lacking(entry) && is_awaited(broker, queue, entry);
  };
  if (find_entry(queue, is_lacking_and_awaited) != kNone) nack_unconfirmed(broker, queue);
  lose_where(broker, queue, Removal::UnsynchronisedMirror, is_lacking);
  if (outage != Outage::Stop) lose_unwritten(broker, queue, false);
  bring_back_removed(broker, queue, outage);
  for (Entry& entry : queue.entries) entry.redelivered = queue.settings->tracks_redelivered;
  return true;
}

inline void recover_mirrored(Broker& broker, Queue& queue, Index failed, Outage outage) {
  MirrorState& mirrors = broker.mirrors[queue.index];
  const Nodes node = node_bit(failed);
  if (mirrors.replicas == 0) {
    // A queue declared while a node was down gets its mirror there once the node is back.
    place_mirrors(broker, queue, broker.all_nodes() & (~broker.cluster->down | node));
  }
  drop_mirrors(broker, queue, node);
  if (mirrors.leader != failed || promote_mirror(broker, queue, outage)) {
    return add_missing_mirrors(broker, queue);
  }
  drop_mirrors(broker, queue, broker.all_nodes());
  mirrors.replicas = node;
  queue.state->not_on = broker.all_nodes() & ~node;
  recover_classic(broker, queue, outage);
}

}  // namespace ackcheck::ACKCHECK_HOST
