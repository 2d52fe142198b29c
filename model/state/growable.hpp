// Containers that grow, for runs of any length. No step copies or scans the whole state.
#pragma once

#include <ackcheck/broker/index.hpp>
#include <algorithm>

namespace ackcheck::ACKCHECK_HOST {

inline constexpr bool kPacked = false;

using Small = std::uint32_t;

template <class T>
class Cell {
 public:
  T* operator->() { return &value_; }
  const T* operator->() const { return &value_; }
  T& operator*() { return value_; }
  const T& operator*() const { return value_; }

 private:
  T value_ = {};
};

template <class T>
class Table : public std::vector<T> {
 public:
  void extend_to(std::size_t size) {
    while (this->size() < size) this->emplace_back();
  }
};

// A vector that is cheap to shorten near its front.
template <class T>
class List {
 public:
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](Index position) { return begin()[position]; }
  const T& operator[](Index position) const { return begin()[position]; }
  [[nodiscard]] T* begin() { return items_.data() + first_; }
  [[nodiscard]] T* end() { return begin() + size_; }
  [[nodiscard]] const T* begin() const { return items_.data() + first_; }
  [[nodiscard]] const T* end() const { return begin() + size_; }

  [[nodiscard]] T* data() { return begin(); }
  [[nodiscard]] const T* data() const { return begin(); }

  // The items are left as they happen to be.
  void resize(Index size) {
    first_ = 0;
    size_ = size;
    if (items_.size() < size) items_.resize(size);
  }
  void push_back(const T& item) {
    if (first_ + size_ == items_.size()) [[unlikely]]
      make_room();
    begin()[size_++] = item;
  }
  void insert(Index position, const T& item) {
    if (first_ > 0 && position < size_ / 2) {
      std::copy(begin(), begin() + position, begin() - 1);
      --first_;
      ++size_;
    } else {
      push_back(item);
      std::copy_backward(begin() + position, end() - 1, end());
    }
    begin()[position] = item;
  }
  void erase(Index position) {
    if (position <= size_ / 2) {
      std::copy_backward(begin(), begin() + position, begin() + position + 1);
      ++first_;
    } else {
      std::copy(begin() + position + 1, end(), begin() + position);
    }
    if (--size_ == 0) first_ = 0;
  }
  void clear() { first_ = size_ = 0; }

 private:
  void make_room() {
    if (first_ > size_ / 2) {
      std::copy(begin(), end(), items_.data());
      first_ = 0;
    } else {
      items_.resize(items_.size() + items_.size() / 2 + 2);
    }
  }

  std::vector<T> items_;
  Index first_ = 0;
  Index size_ = 0;
};

}  // namespace ackcheck::ACKCHECK_HOST
