// A delivery tag is a name: only its order among the open tags of its channel has any effect. So
// states that differ in nothing but these numbers are one state, which a search writes with the
// open tags numbered from 1. The rules themselves count on, as the broker does.
#pragma once

#include "subscription.hpp"

namespace ackcheck::ACKCHECK_RULES {

// A client that sends stale acks can tell the numbers, so its first tags keep theirs. To renumber
// the later ones is a bound on repeats.
inline Index tags_that_keep_their_numbers(const System& sys, const Instance& instance) {
  return instance.plan->sends_stale_acks ? kMostAlike * (sys.plan.total_messages() + 1) : 0;
}

inline void renumber_tags(System& sys, Instance& instance) {
  const Index kept = tags_that_keep_their_numbers(sys, instance);
  if (instance.state->last_tag <= kept) return;
  sys.coverage.has_cut_repeats |= kept > 0;
  Queue& queue = sys.queue_of(instance);
  Indexes& open = sys.open_tags;
  open.clear();
  for_each_unacked(queue, instance, [&](Index at) {
    if (queue.entries[at].tag > kept) open.push_back(queue.entries[at].tag);
  });
  std::ranges::sort(open);
  const auto renumber = [&](Small& tag) {
    if (tag <= kept) return;
    const auto found = std::ranges::lower_bound(open, tag);
    tag = found != open.end() && *found == tag ? small(kept + 1 + (found - open.begin())) : 0;
  };
  for_each_unacked(queue, instance, [&](Index at) { renumber(queue.entries[at].tag); });
  for (Job& job : instance.jobs) renumber(job.tag);
  for (Settlement& settlement : instance.settlements) {
    if (!settlement.stale) renumber(settlement.tag);
  }
  instance.state->last_tag = small(kept + open.size());
}

}  // namespace ackcheck::ACKCHECK_RULES
