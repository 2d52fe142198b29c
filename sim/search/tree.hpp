// The search does not keep its states. It keeps how it first got to each, and works a state out
// again from the nearest ancestor at hand.
#pragma once

#include <ackcheck/model/world.hpp>

namespace ackcheck {

// A step from a state that has a number.
struct Link {
  static constexpr Index kMostSubjects = 1 << 10;
  // A long chain of answers has too large a code. Then `code` is this plus the number of its way.
  static constexpr Index kMostWays = 1 << 15;

  Link() = default;
  Link(Index from, Action action, Index choices)
      : parent(from),
        kind(static_cast<Index>(action.kind)),
        subject(action.subject),
        code(choices) {}

  [[nodiscard]] Action action() const { return {static_cast<ActionKind>(kind), subject}; }

  Index parent;
  Index kind : 6;
  Index subject : 10;
  Index code : 16;  // Of the answers; see EveryChoice.
};

// The link to each state. State 0 is the first, and its link means nothing.
class Tree {
 public:
  [[nodiscard]] Index size() const { return size_; }
  const Link& operator[](Index state) const { return (*blocks_[state / kBlock])[state % kBlock]; }

  void push_back(const Link& link) {
    if (size_ % kBlock == 0) blocks_.push_back(std::make_unique_for_overwrite<Block>());
    (*blocks_.back())[size_++ % kBlock] = link;
  }

 private:
  // In blocks, so that growing never holds two copies.
  static constexpr Index kBlock = 1 << 13;
  using Block = std::array<Link, kBlock>;

  std::vector<std::unique_ptr<Block>> blocks_;
  Index size_ = 0;
};

// States that are equally many steps from the first, with equally many faults.
struct Level {
  Index begin = 0;
  Index end = 0;
  Index depth = 0;
  Index faults = 0;
};

}  // namespace ackcheck
