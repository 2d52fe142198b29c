#pragma once

#include <cstring>
#include <deque>
#include <memory>
#include <span>

namespace ackcheck {

// The states whose children are yet to be expanded, first in first out and numbered as they come.
// With these at hand, working out a child takes one step.
class Parents {
 public:
  [[nodiscard]] std::uint64_t end() const { return end_; }

  const std::byte* operator[](std::uint64_t number) const {
    return blocks_[number / kBlock - first_block_].get() + number % kBlock * state_size_;
  }

  void push_back(std::span<const std::byte> state) {
    state_size_ = state.size();
    if (end_ % kBlock == 0) {
      blocks_.push_back(std::make_unique_for_overwrite<std::byte[]>(kBlock * state_size_));
    }
    std::memcpy(blocks_.back().get() + end_++ % kBlock * state_size_, state.data(), state_size_);
  }

  void drop_before(std::uint64_t number) {
    for (; first_block_ < number / kBlock; ++first_block_) blocks_.pop_front();
  }

 private:
  static constexpr std::size_t kBlock = 128;

  std::deque<std::unique_ptr<std::byte[]>> blocks_;
  std::uint64_t first_block_ = 0;
  std::uint64_t end_ = 0;
  std::size_t state_size_ = 0;
};

}  // namespace ackcheck
