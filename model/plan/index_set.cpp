#include "index_set.hpp"

#include <algorithm>
#include <numeric>

namespace ackcheck {

bool IndexSet::contains(Index index) const {
  return (std::ranges::upper_bound(bounds_, index) - bounds_.begin()) % 2 == 1;
}

Indexes IndexSet::values() const {
  Indexes values;
  for (std::size_t at = 0; at < bounds_.size(); at += 2) {
    const Index count = bounds_[at + 1] - bounds_[at];
    values.resize(values.size() + count);
    std::iota(values.end() - count, values.end(), bounds_[at]);
  }
  return values;
}

// An index is a member if an odd number of bounds are at or below it.
IndexSet IndexSet::combine(const IndexSet& a, const IndexSet& b, bool (*keeps)(bool, bool)) {
  IndexSet result;
  std::size_t in_a = 0;
  std::size_t in_b = 0;
  while (in_a < a.bounds_.size() || in_b < b.bounds_.size()) {
    const Index of_a = in_a < a.bounds_.size() ? a.bounds_[in_a] : kNone;
    const Index of_b = in_b < b.bounds_.size() ? b.bounds_[in_b] : kNone;
    const Index bound = std::min(of_a, of_b);
    in_a += of_a == bound ? 1 : 0;
    in_b += of_b == bound ? 1 : 0;
    if (keeps(in_a % 2 == 1, in_b % 2 == 1) != (result.bounds_.size() % 2 == 1)) {
      result.bounds_.push_back(bound);
    }
  }
  return result;
}

IndexSet operator|(const IndexSet& a, const IndexSet& b) {
  return IndexSet::combine(a, b, [](bool in_a, bool in_b) { return in_a || in_b; });
}

IndexSet operator&(const IndexSet& a, const IndexSet& b) {
  return IndexSet::combine(a, b, [](bool in_a, bool in_b) { return in_a && in_b; });
}

IndexSet operator-(const IndexSet& a, const IndexSet& b) {
  return IndexSet::combine(a, b, [](bool in_a, bool in_b) { return in_a && !in_b; });
}

SharedIndexes IndexPool::share(Indexes list) {
  if (list.empty()) return {};
  if (longest_from_.size() <= list.back()) longest_from_.resize(list.back() + 1);
  if (const SharedIndexes& known = longest_from_[list.front()];
      known.size() >= list.size() && std::equal(list.begin(), list.end(), known.begin())) {
    return known.stretch(0, list.size());
  }
  SharedIndexes added(std::move(list));
  for (std::size_t at = 0; at < added.size(); ++at) {
    SharedIndexes& longest = longest_from_[added.begin()[at]];
    if (longest.size() <= added.size() - at) longest = added.stretch(at, added.size() - at);
  }
  return added;
}

}  // namespace ackcheck
