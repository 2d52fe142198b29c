#pragma once

#include <ackcheck/model/world.hpp>
#include <bit>

namespace ackcheck {

// SplitMix64. The standard distributions differ between libraries, so ranges are reduced here too.
class Random final : public Chooser {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) { state_ = next(); }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e37'79b9'7f4a'7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
    return bits ^ (bits >> 31);
  }

  Index below(Index bound) { return (next() >> 32) * bound >> 32; }
  bool one_in(Index chances) { return below(chances) == 0; }
  // From 1 to `most`, with each order of magnitude equally likely.
  Index any_size_up_to(Index most) {
    const std::uint64_t scale = std::uint64_t{2} << below(std::bit_width(most));
    return 1 + below(std::min<std::uint64_t>(scale, most));
  }

  Index choose(Question /*question*/, Index /*about*/, Index options) override {
    return below(options);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ackcheck
