#pragma once

#include <ackcheck/sim/random.hpp>
#include <initializer_list>

namespace ackcheck::broker {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  unsigned below(std::size_t bound) { return random_.below(static_cast<Index>(bound)); }
  bool percent(unsigned chance) { return below(100) < chance; }
  template <class Range>
  const auto& among(const Range& range) {
    return *std::next(std::begin(range), below(std::size(range)));
  }
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return among(values);
  }

 private:
  Random random_;
};

}  // namespace ackcheck::broker
