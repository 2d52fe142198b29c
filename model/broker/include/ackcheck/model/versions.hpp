// Everything that differs between RabbitMQ versions. The ids are rows of docs/broker-behaviour.md.
#pragma once

#include <ackcheck/model/names.hpp>
#include <cstdint>

namespace ackcheck {

enum class BrokerVersion : std::uint8_t { V3_13, V4_0, V4_1, V4_2, V4_3 };

struct VersionRow {
  BrokerVersion value;
  std::string_view name;
  bool has_mirrors = false;                    // Classic queues can be mirrored (C10).
  bool allows_transient_queues = true;         // Even those that are not exclusive (L7).
  bool keeps_transient_exchanges = false;      // Khepri keeps them over a restart (R4).
  std::optional<int> default_delivery_limit;   // Of quorum queues (D9).
  bool negative_delivery_limit_is_off = true;  // Otherwise it acts like 0 (D9).
  bool flags_failed_dead_letters = true;       // As redelivered, in the next quorum queue (D20).
  bool drops_heads_newest_first = false;       // A quorum queue that drops several (D23).
  bool nack_counts_as_delivery = true;         // Towards the delivery limit (D12).
  bool timeout_counts_as_delivery = true;      // Likewise for the consumer timeout (D12).
  bool classic_has_consumer_timeout = true;    // Quorum queues always have it (K14).
};

inline constexpr auto kVersions = std::to_array<VersionRow>({
    {.value = BrokerVersion::V3_13,
     .name = "3.13",
     .has_mirrors = true,
     .negative_delivery_limit_is_off = false,
     .flags_failed_dead_letters = false,
     .drops_heads_newest_first = true},
    {.value = BrokerVersion::V4_0,
     .name = "4.0",
     .default_delivery_limit = 20,
     .drops_heads_newest_first = true},
    {.value = BrokerVersion::V4_1,
     .name = "4.1",
     .default_delivery_limit = 20,
     .drops_heads_newest_first = true},
    {.value = BrokerVersion::V4_2,
     .name = "4.2",
     .keeps_transient_exchanges = true,
     .default_delivery_limit = 20},
    {.value = BrokerVersion::V4_3,
     .name = "4.3",
     .allows_transient_queues = false,
     .keeps_transient_exchanges = true,
     .default_delivery_limit = 20,
     .nack_counts_as_delivery = false,
     .timeout_counts_as_delivery = false,
     .classic_has_consumer_timeout = false},
});
static_assert(in_enum_order(kVersions));
constexpr const auto& table_of(BrokerVersion) { return kVersions; }

}  // namespace ackcheck
