// The searches made so far, so that parts with equal nameless plans are searched once.
#pragma once

#include <ackcheck/sim/search.hpp>

namespace ackcheck {

enum class Purpose : std::uint8_t {
  Cover,
  Prove,  // Any one finding ends it.
  Sample,
};

class Searches {
 public:
  struct Known {
    NamelessPlan nameless;
    Purpose purpose = Purpose::Cover;
    SearchResult result;
    std::uint64_t most_states = 0;

    [[nodiscard]] bool was_cut_short() const {
      return result.states > most_states && !result.gaps.empty();
    }
  };

  explicit Searches(Budget& budget) : budget_(budget) {}

  // A search that a lower `most_states` cut short is made again, and replaced.
  const Known& get(const Plan& plan, Purpose purpose, std::uint64_t most_states);

 private:
  SearchResult make(const Plan& plan, Purpose purpose, std::uint64_t most_states);

  Budget& budget_;
  std::multimap<std::size_t, Known> known_;  // By a cheap digest of the nameless plan.
};

}  // namespace ackcheck
