// A quorum queue without a majority keeps a publish waiting (C3), but nacks it in the end if the
// channel has not published to it before (C4).
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

// Whether that nack can do a harm that the outage could not do anyway, by closing the channel. If
// so the model nacks, and waiting is the run in which the frame is routed after the outage.
inline bool is_nacked_by_minority(const Route& route, const Blueprint& plan) {
  if (!route.confirmed || plan.max_faults < (plan.nodes + 1) / 2) return false;
  if (route.ignores.contains(Outcome::Nack)) return true;
  if (route.place >= plan.producers.size()) return false;
  const ProducerPlan& producer = plan.producers[route.place];
  const bool needs_each =
      plan.guarantee == Guarantee::NoSilentLoss || plan.guarantee == Guarantee::AtLeastOnce;
  if (needs_each && producer.confirm == Confirm::Transaction) return true;  // T11
  const bool runs_out = plan.guarantee == Guarantee::AtLeastOnce && producer.retries != kUnlimited;
  const bool reorders = plan.guarantee == Guarantee::InOrder && producer.window > 1;
  return producer.retries > 0 && (runs_out || reorders);
}

}  // namespace ackcheck
