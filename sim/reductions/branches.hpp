#pragma once

#include <ackcheck/model/plan.hpp>
#include <set>

namespace ackcheck {

// Queues that pass copies or expectations among themselves, with the producers that feed them. All
// that another queue can do to them is answer those producers, in ways that its contents do not
// affect.
struct Branch {
  std::set<Index> queues;
  std::set<Index> producers;
  std::set<Index> expectations;
};

std::vector<Branch> find_branches(const NamelessPlan& plan);

// The routes that a producer's key can take, wrongly keyed or not.
Indexes routes_of_key(const ProducerPlan& producer, Index key);

}  // namespace ackcheck
