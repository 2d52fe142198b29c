// Mirrored classic queues (3.13). An entry's count holds the nodes whose mirror lacks it.
#pragma once

#include "recovery.hpp"

namespace ackcheck::ACKCHECK_RULES {

inline Index choose_node(const System& sys, Question question, const Queue& queue, Index among) {
  return sys.choose_where(question, queue.index, sys.plan.nodes,
                          [&](Index node) { return (among & node_bit(node)) != 0; });
}

// A new mirror starts empty.
inline void add_mirror(System& sys, Queue& queue, Index node) {
  sys.mirrors[queue.index].replicas |= node_bit(node);
  for (Entry& entry : queue.entries) {
    if (entry.status != Status::Removed) entry.count |= node_bit(node);
  }
}

inline Nodes free_hosts(const System& sys, const MirrorState& mirrors) {
  return mirrors.hosts & ~mirrors.replicas & ~sys.cluster->down;
}

inline void add_missing_mirrors(System& sys, Queue& queue) {
  const MirrorState& mirrors = sys.mirrors[queue.index];
  if (mirrors.replicas == 0 || queue.state->down) return;
  while (count_nodes(mirrors.replicas) < queue.plan->replicas && free_hosts(sys, mirrors) != 0) {
    const Nodes free = free_hosts(sys, mirrors);
    const bool all_join = count_nodes(mirrors.replicas | free) <= queue.plan->replicas;
    add_mirror(sys, queue,
               all_join ? std::countr_zero(Index{free})
                        : choose_node(sys, Question::MirrorNode, queue, free));
  }
}

// Until a node first goes down, it makes no difference where the leader and its mirrors are.
inline void place_mirrors(System& sys, Queue& queue, Index up) {
  MirrorState& mirrors = sys.mirrors[queue.index];
  mirrors.leader = small(choose_node(sys, Question::Leader, queue, up));
  mirrors.replicas = count_nodes(up) <= queue.plan->replicas ? small(up) : node_bit(mirrors.leader);
  while (count_nodes(mirrors.replicas) < std::min(queue.plan->replicas, count_nodes(up))) {
    mirrors.replicas |=
        node_bit(choose_node(sys, Question::MirrorNode, queue, up & ~mirrors.replicas));
  }
  mirrors.hosts = queue.plan->mirrors_keep_their_nodes ? mirrors.replicas : sys.all_nodes();
  queue.state->not_on = 0;
}

inline Index count_lacking(const Queue& queue, Index node) {
  return std::ranges::count_if(
      queue.entries, [&](const Entry& entry) { return (entry.count & node_bit(node)) != 0; });
}

inline bool can_sync(const Queue& queue) {
  return is_mirrored(queue) && queue.plan->syncs_automatically && !queue.state->down &&
         !queue.entries.empty() &&
         find_entry(queue, [](const Entry& entry) { return entry.count != 0; }) != kNone;
}

inline void sync_mirrors(System& sys, Queue& queue) {
  for (Entry& entry : queue.entries) entry.count = 0;
  ACKCHECK_TELL(sys, MirrorsSynced, .actor = at(queue));
}

inline void drop_mirrors(System& sys, Queue& queue, Nodes nodes) {
  sys.mirrors[queue.index].replicas &= ~nodes;
  for (Entry& entry : queue.entries) entry.count &= ~nodes;
}

// The oldest mirror, which lacks least, takes over. Returns false if none may (C11, C12).
inline bool promote_mirror(System& sys, Queue& queue, const Outage& outage) {
  MirrorState& mirrors = sys.mirrors[queue.index];
  Index least = kNone;
  Nodes oldest = 0;
  for (Index node = 0; node < sys.plan.nodes; ++node) {
    if ((mirrors.replicas & node_bit(node)) == 0) continue;
    const Index lacking = count_lacking(queue, node);
    if (lacking < least) oldest = 0;
    if (lacking <= least) oldest |= node_bit(node);
    least = std::min(least, lacking);
  }
  const bool takes_unsynchronised = queue.plan->promotes_unsynchronised && !outage.graceful;
  if (oldest == 0 || (least > 0 && !takes_unsynchronised)) return false;

  const Index leader = choose_node(sys, Question::Promoted, queue, oldest);
  mirrors.leader = small(leader);
  queue.state->interrupted = 1;
  ACKCHECK_TELL(sys, MirrorPromoted, .actor = at(queue), .other = at_node(leader));
  const auto is_lacking = [&](const Entry& entry) { return (entry.count & node_bit(leader)) != 0; };
  const auto is_lacking_and_awaited = [&](const Entry& entry) {
    return is_lacking(entry) && is_awaited(sys, queue, entry);
  };
  if (find_entry(queue, is_lacking_and_awaited) != kNone) nack_unconfirmed(sys, queue);
  lose_where(sys, queue, Cause::UnsynchronisedMirror, is_lacking);
  if (!outage.graceful) lose_unwritten(sys, queue, false);
  bring_back_removed(sys, queue, outage.graceful);
  for (Entry& entry : queue.entries) entry.redelivered = queue.plan->tracks_redelivered;
  return true;
}

inline void recover_mirrored(System& sys, Queue& queue, const Outage& outage) {
  MirrorState& mirrors = sys.mirrors[queue.index];
  const Nodes node = node_bit(outage.node);
  if (mirrors.replicas == 0) {
    // A queue declared while a node was down gets its mirror there once the node is back.
    place_mirrors(sys, queue, sys.all_nodes() & (~sys.cluster->down | node));
  }
  drop_mirrors(sys, queue, node);
  if (mirrors.leader != outage.node || promote_mirror(sys, queue, outage)) {
    return add_missing_mirrors(sys, queue);
  }
  drop_mirrors(sys, queue, sys.all_nodes());
  mirrors.replicas = node;
  queue.state->not_on = sys.all_nodes() & ~node;
  recover_classic(sys, queue, outage);
}

}  // namespace ackcheck::ACKCHECK_RULES
