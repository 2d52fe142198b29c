#pragma once

#include <ackcheck/model/enum_set.hpp>

namespace ackcheck {

enum class Guarantee : std::uint8_t { NoSilentLoss, AtLeastOnce, NoDuplicates, InOrder, Progress };

struct GuaranteeRow {
  Guarantee value;
  std::string_view name;
  std::string_view promise;
  std::string_view ways_to;  // Completes "2 ways to ...".
};

inline constexpr auto kGuarantees = std::to_array<GuaranteeRow>({
    {Guarantee::NoSilentLoss, "no-silent-loss",
     "every message is processed, still held somewhere, or reported as failed", "lose a message"},
    {Guarantee::AtLeastOnce, "at-least-once",
     "once faults stop, every message is processed in every queue that it is owed to",
     "leave a message unprocessed"},
    {Guarantee::NoDuplicates, "no-duplicates", "no message is processed twice from the same queue",
     "process a message twice"},
    {Guarantee::InOrder, "in-order",
     "in each queue, one producer's messages are first processed in the order they were sent",
     "process messages out of order"},
    {Guarantee::Progress, "progress", "once faults stop, the system comes to rest", "get stuck"},
});
static_assert(in_enum_order(kGuarantees));
constexpr const auto& table_of(Guarantee) { return kGuarantees; }

using GuaranteeSet = EnumSet<Guarantee>;

}  // namespace ackcheck
