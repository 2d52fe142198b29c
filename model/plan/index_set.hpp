// Sets of indexes that take little room where the indexes are consecutive, as the expectations
// onward of a queue are.
#pragma once

#include <ackcheck/model/plan.hpp>

namespace ackcheck {

class IndexSet {
 public:
  IndexSet() = default;
  explicit IndexSet(Index only) : bounds_{only, only + 1} {}

  [[nodiscard]] bool contains(Index index) const;
  [[nodiscard]] Indexes values() const;  // Rising.
  void insert(Index index) { merge(IndexSet(index)); }
  void merge(const IndexSet& other) { *this = *this | other; }

  friend IndexSet operator|(const IndexSet& a, const IndexSet& b);
  friend IndexSet operator&(const IndexSet& a, const IndexSet& b);
  friend IndexSet operator-(const IndexSet& a, const IndexSet& b);
  friend bool operator==(const IndexSet&, const IndexSet&) = default;
  friend auto operator<=>(const IndexSet& a, const IndexSet& b) { return a.bounds_ <=> b.bounds_; }

 private:
  static IndexSet combine(const IndexSet& a, const IndexSet& b, bool (*keeps)(bool, bool));

  Indexes bounds_;  // Where each stretch of members begins, and where it ends.
};

// Stores a list only if it is no stretch of an earlier one.
class IndexPool {
 public:
  SharedIndexes share(Indexes list);

 private:
  std::vector<SharedIndexes> longest_from_;  // Per index.
};

}  // namespace ackcheck
