#pragma once

#include <ackcheck/model/names.hpp>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace ackcheck {

// A set of the values of a small enum.
template <Tabled Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) insert(value);
  }

  static constexpr EnumSet all() {
    EnumSet set;
    for (const auto& row : table_of(Enum{})) set.insert(row.value);
    return set;
  }

  constexpr void insert(Enum value) { bits_ |= bit(value); }
  constexpr void insert(EnumSet values) { bits_ |= values.bits_; }
  constexpr void erase(Enum value) { bits_ &= ~bit(value); }
  constexpr void erase(EnumSet values) { bits_ &= ~values.bits_; }
  [[nodiscard]] constexpr bool contains(Enum value) const { return (bits_ & bit(value)) != 0; }
  [[nodiscard]] constexpr bool intersects(EnumSet other) const {
    return (bits_ & other.bits_) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }

  // The members, in the enum's order.
  [[nodiscard]] std::vector<Enum> values() const {
    std::vector<Enum> members;
    for (const auto& row : table_of(Enum{})) {
      if (contains(row.value)) members.push_back(row.value);
    }
    return members;
  }

  friend constexpr EnumSet operator&(EnumSet a, EnumSet b) {
    a.bits_ &= b.bits_;
    return a;
  }
  friend constexpr bool operator==(EnumSet, EnumSet) = default;

 private:
  static constexpr std::uint64_t bit(Enum value) {
    return std::uint64_t{1} << static_cast<unsigned>(value);
  }

  std::uint64_t bits_ = 0;
};

}  // namespace ackcheck
