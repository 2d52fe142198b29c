#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace ackcheck {

// A set of 64-bit hashes, none of them 0, in an open-addressing table of cache lines.
class FingerprintSet {
 public:
  FingerprintSet() : lines_(allocate(line_count())) {}

  // Makes room, so that this many inserts need not.
  void reserve_more(std::size_t count) {
    while ((size_ + count) * 16 > capacity() * 13) grow();
  }

  void prefetch(std::uint64_t fingerprint) const {
    __builtin_prefetch(lines_.get() + (fingerprint >> shift_), 1);
  }

  // Returns whether it is new.
  bool insert(std::uint64_t fingerprint) {
    const std::size_t at = slot_of(fingerprint);
    std::uint64_t& slot = lines_.get()[at / kPerLine][at % kPerLine];
    const bool is_new = slot == 0;
    slot = fingerprint;
    size_ += is_new ? 1 : 0;
    return is_new;
  }

  // Where it is, or would be.
  [[nodiscard]] std::size_t slot_of(std::uint64_t fingerprint) const {
    for (std::size_t at = fingerprint >> shift_;; at = (at + 1) & (line_count() - 1)) {
      // A line fills from its start. Halving finds its end, and no branch depends on the contents.
      const Line& line = lines_.get()[at];
      std::size_t slot = line[3] != 0 ? 4 : 0;
      slot += line[slot + 1] != 0 ? 2 : 0;
      slot += line[slot] != 0 ? 1 : 0;
      slot += line[slot] != 0 ? 1 : 0;
      std::size_t match = 0;
      for (std::size_t each = 0; each < kPerLine; ++each) {
        match |= -std::size_t{line[each] == fingerprint} & (slot ^ each);
      }
      slot ^= match;
      if (slot < kPerLine) return at * kPerLine + slot;
    }
  }

  [[nodiscard]] std::size_t capacity() const { return line_count() * kPerLine; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kPerLine = 8;
  using Line = std::array<std::uint64_t, kPerLine>;
  struct Unmap {
    std::size_t bytes;
    void operator()(Line* lines) const;
  };
  using Lines = std::unique_ptr<Line, Unmap>;

  [[nodiscard]] std::size_t line_count() const { return std::size_t{1} << (64 - shift_); }
  static Lines allocate(std::size_t count);
  void grow();

  // The top bits pick the line, so that growing reads and writes in order.
  unsigned shift_ = 64 - 6;
  std::size_t size_ = 0;
  Lines lines_;
};

}  // namespace ackcheck
