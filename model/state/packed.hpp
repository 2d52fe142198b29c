// Views of one flat block of bytes. Whatever is unused is zero, so equal states have equal bytes.
#pragma once

#include <ackcheck/model/container.hpp>
#include <span>
#include <type_traits>

namespace ackcheck::ACKCHECK_HOST {

inline constexpr bool kPacked = true;

// Unlike uint8_t, char8_t aliases nothing, so a store does not make the compiler reload the plan.
using Small = std::conditional_t<ACKCHECK_PACKED_BYTES == 1, char8_t, char16_t>;

// Hands out the parts of a block, in order.
class StateLayout {
 public:
  explicit StateLayout(std::span<std::byte> block) : block_(block) {}

  // With an empty block it only measures.
  template <class T>
  T* take(std::size_t count) {
    static_assert(std::has_unique_object_representations_v<T> && alignof(T) == alignof(Small));
    T* part = block_.empty() ? nullptr : reinterpret_cast<T*>(block_.data() + used_);
    used_ += count * sizeof(T);
    return part;
  }
  [[nodiscard]] std::size_t used() const { return used_; }

 private:
  std::span<std::byte> block_;
  std::size_t used_ = 0;
};

template <class T>
class Cell {
 public:
  void bind(StateLayout& layout) { value_ = layout.take<T>(1); }
  T* operator->() const { return value_; }
  T& operator*() const { return *value_; }

 private:
  T* value_ = nullptr;
};

template <class T>
class Table {
 public:
  void bind(StateLayout& layout, std::size_t size) { items_ = {layout.take<T>(size), size}; }
  // All rows are there from the start.
  void extend_to(std::size_t /*size*/) {}
  T& operator[](std::size_t index) const { return items_[index]; }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }

 private:
  std::span<T> items_;
};

template <class T>
class List {
 public:
  // One that is never bound stays empty.
  List() = default;
  List(const List& /*unbound*/) {}
  List& operator=(const List&) = delete;

  void bind(StateLayout& layout, Index capacity, Container container, Index place) {
    container_ = container;
    place_ = place;
    capacity_ = capacity;
    size_ = capacity_ == 0 ? &no_size_ : layout.take<Small>(1);
    items_ = layout.take<T>(capacity_);
  }

  [[nodiscard]] Index size() const { return *size_; }
  [[nodiscard]] bool empty() const { return *size_ == 0; }
  T& operator[](Index position) const { return items_[position]; }
  [[nodiscard]] T* begin() const { return items_; }
  [[nodiscard]] T* end() const { return items_ + size(); }

  void push_back(const T& item) {
    if (size() == capacity_) throw ContainerFull(container_, place_);
    items_[(*size_)++] = item;
  }
  void insert(Index position, const T& item) {
    const T inserted = item;
    push_back(inserted);
    for (Index at = size() - 1; at > position; --at) items_[at] = items_[at - 1];
    items_[position] = inserted;
  }
  void erase(Index position) {
    const Index last = --*size_;
    for (Index at = position; at < last; ++at) items_[at] = items_[at + 1];
    items_[last] = {};
  }
  void clear() {
    while (!empty()) items_[--*size_] = {};
  }

 private:
  T* items_ = nullptr;
  Small* size_ = &no_size_;
  Index capacity_ = 0;
  Index place_ = 0;
  Container container_ = Container::Entries;
  Small no_size_ = 0;
};

}  // namespace ackcheck::ACKCHECK_HOST
