#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace ackcheck {

// A set of 64-bit hashes, none of them 0, in an open-addressing table.
class FingerprintSet {
 public:
  FingerprintSet() : slots_(allocate(std::size_t{1} << (64 - shift_))) {}

  // Makes room, so that this many inserts need not.
  void reserve_more(std::size_t count) {
    while ((size_ + count) * 4 > capacity() * 3) grow();
  }

  void prefetch(std::uint64_t fingerprint) const {
    __builtin_prefetch(slots_.get() + (fingerprint >> shift_), 1);
  }

  // Returns whether it is new.
  bool insert(std::uint64_t fingerprint) {
    std::uint64_t& slot = slots_.get()[slot_of(fingerprint)];
    const bool is_new = slot == 0;
    slot = fingerprint;
    size_ += is_new ? 1 : 0;
    return is_new;
  }

  // Where it is, or would be.
  [[nodiscard]] std::size_t slot_of(std::uint64_t fingerprint) const {
    const std::uint64_t* slots = slots_.get();
    std::size_t slot = fingerprint >> shift_;
    while (slots[slot] != 0 && slots[slot] != fingerprint) slot = (slot + 1) & (capacity() - 1);
    return slot;
  }

  [[nodiscard]] std::size_t capacity() const { return std::size_t{1} << (64 - shift_); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::uint64_t* slots) const;
  };
  using Slots = std::unique_ptr<std::uint64_t, Unmap>;

  static Slots allocate(std::size_t count);
  void grow();

  // The top bits pick the slot, so that growing reads and writes in order.
  unsigned shift_ = 64 - 9;
  std::size_t size_ = 0;
  Slots slots_;
};

}  // namespace ackcheck
