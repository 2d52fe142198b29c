// A delivery tag is a name: only its order among the open tags of its channel has any effect. So
// states that differ in nothing but these numbers are one state, which a search writes with the
// open tags numbered from 1. The rules themselves count on, as the broker does.
#pragma once

#include "model/world/host.hpp"

namespace ackcheck::ACKCHECK_HOST {

// A client that sends stale acks can tell the numbers, so its first tags keep theirs. To renumber
// the later ones is a bound on repeats.
inline Index tags_that_keep_their_numbers(const System& sys, const Instance& instance) {
  return instance.plan->sends_stale_acks ? kMostAlike * (sys.plan.total_messages() + 1) : 0;
}

inline void renumber_tags(System& sys, Instance& instance) {
  Channel& channel = sys.channels[instance.channel];
  const Subscription& subscription = sys.subscriptions[instance.index];
  const Index kept = tags_that_keep_their_numbers(sys, instance);
  if (channel.state->last_tag <= kept) return;
  sys.coverage.has_cut_repeats |= kept > 0;
  Queue& queue = queue_of(sys, instance);
  Indexes& open = sys.open_tags;
  open.clear();
  for_each_unacked(queue, subscription, [&](Index at) {
    if (queue.entries[at].tag > kept) open.push_back(queue.entries[at].tag);
  });
  std::ranges::sort(open);
  const auto renumber = [&](Small& tag) {
    if (tag <= kept) return;
    const auto found = std::ranges::lower_bound(open, tag);
    tag = found != open.end() && *found == tag ? small(kept + 1 + (found - open.begin())) : 0;
  };
  for_each_unacked(queue, subscription, [&](Index at) { renumber(queue.entries[at].tag); });
  for (Delivery& delivery : instance.deliveries) renumber(delivery.tag);
  for (Settlement& settlement : channel.settlements) {
    if (!settlement.stale) renumber(settlement.tag);
  }
  channel.state->last_tag = small(kept + open.size());
}

}  // namespace ackcheck::ACKCHECK_HOST
