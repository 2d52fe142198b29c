// The queue arguments that the rules read just as they are declared. A row here makes one a key of
// design files and of their schema, imports it from exports, and lets the generator draw it.
#pragma once

#include <ackcheck/model/enum_set.hpp>

namespace ackcheck {

enum class QueueType : std::uint8_t { Classic, Quorum, Stream };
ACKCHECK_NAMES(QueueType, "classic", "quorum", "stream")

struct QueueArguments {
  std::optional<std::int64_t> max_priority;

  friend bool operator==(const QueueArguments&, const QueueArguments&) = default;
};

struct QueueArgumentRow {
  std::string_view name;  // Without its x-.
  std::optional<std::int64_t> QueueArguments::* field;
  std::int64_t least;
  std::int64_t most;
  EnumSet<QueueType> types;  // It does nothing on others.
  std::string_view help;
};

inline constexpr auto kQueueArguments = std::to_array<QueueArgumentRow>({
    {"max-priority",
     &QueueArguments::max_priority,
     0,
     255,
     {QueueType::Classic},
     "The highest priority that a classic queue tells apart. It delivers higher ones first."},
});

}  // namespace ackcheck
