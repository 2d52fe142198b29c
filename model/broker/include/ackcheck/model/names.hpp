// Every enum that users see has one table of rows, each with a `value` and a `name`.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace ackcheck {

template <class Enum>
struct Named {
  Enum value;
  std::string_view name;
};

// An enum joins in by declaring `table_of(Enum)`, which returns its rows in the enum's order.
template <class Enum>
concept Tabled = requires(Enum value) { table_of(value); };

template <Tabled Enum>
constexpr const auto& row_of(Enum value) {
  return table_of(value)[static_cast<std::size_t>(value)];
}

template <Tabled Enum>
constexpr std::string_view name_of(Enum value) {
  return row_of(value).name;
}

template <Tabled Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
  for (const auto& row : table_of(Enum{})) {
    if (row.name == name) return row.value;
  }
  return std::nullopt;
}

template <class Table>
constexpr bool in_enum_order(const Table& table) {
  for (std::size_t i = 0; i < table.size(); ++i) {
    if (static_cast<std::size_t>(table[i].value) != i) return false;
  }
  return true;
}

// Names an enum whose rows hold nothing else. The names follow the enum's order.
#define ACKCHECK_NAMES(Enum, ...)                                                   \
  inline constexpr auto k##Enum##Names = ::ackcheck::named_rows<Enum>(__VA_ARGS__); \
  constexpr const auto& table_of(Enum) { return k##Enum##Names; }

template <class Enum, class... Names>
constexpr auto named_rows(Names... names) {
  int next = 0;
  return std::array{Named<Enum>{static_cast<Enum>(next++), names}...};
}

}  // namespace ackcheck
