#pragma once

#include <ackcheck/model/plan.hpp>
#include <set>

namespace ackcheck {

// A confirm writes all that is older in its queue too, and a power cut then loses that as not
// synced. In these queues, a copy whose loss is looked for gets written in no other way.
std::set<Index> queues_that_others_write(const NamelessPlan& plan);

// Whether further copies, of the same message or of others, can only ever prevent a loss.
bool one_copy_tells_all(const NamelessPlan& plan);

// Whether one more handler that runs on a copy from a closed channel can do only what another can.
bool spare_deliveries_do_no_harm(const NamelessPlan& plan);

// Whether handling one delivery can close the channel of others, or settle them.
bool disturbs_other_deliveries(const ConsumerPlan& consumer, const NamelessPlan& plan);

// Where one message can get another, which is stuck, going again. Reconciliation can anywhere.
Indexes places_where_messages_free_others(const NamelessPlan& plan);

}  // namespace ackcheck
