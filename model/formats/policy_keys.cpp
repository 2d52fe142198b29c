#include "policy_keys.hpp"

#include <ackcheck/model/formats/settings.hpp>
#include <algorithm>
#include <set>

namespace ackcheck::formats {
namespace {

using enum QueueType;

struct PolicyKey {
  std::string_view name;
  EnumSet<QueueType> types;  // Those that take it.
  bool is_limit = false;
};

// Keys that the model lacks are here too, so one that it gains is imported with no more ado.
constexpr auto kPolicyKeys = std::to_array<PolicyKey>({
    {"message-ttl", {Classic, Quorum}, true},
    {"expires", {Classic, Quorum}, true},
    {"max-length", {Classic, Quorum}, true},
    {"max-length-bytes", {Classic, Quorum, Stream}, true},
    {"overflow", {Classic, Quorum}},
    {"dead-letter-exchange", {Classic, Quorum}},
    {"dead-letter-routing-key", {Classic, Quorum}},
    {"queue-mode", {Classic}},
    {"queue-master-locator", {Classic}},
    {"ha-mode", {Classic}},
    {"ha-params", {Classic}},
    {"ha-sync-mode", {Classic}},
    {"ha-promote-on-shutdown", {Classic}},
    {"ha-promote-on-failure", {Classic}},
    {"delivery-limit", {Quorum}, true},
    {"dead-letter-strategy", {Quorum}},
    {"target-group-size", {Quorum}},
    {"max-in-memory-length", {Quorum}},
    {"max-in-memory-bytes", {Quorum}},
    {"max-age", {Stream}},
    {"stream-max-segment-size-bytes", {Stream}},
    {"initial-cluster-size", {Stream}},
});

// Any type takes a key that has no row.
PolicyKey row_for(std::string_view key) {
  const auto* const argument = std::ranges::find(kQueueArguments, key, &QueueArgumentRow::name);
  if (argument != kQueueArguments.end()) return {argument->name, argument->types};
  const auto* const found = std::ranges::find(kPolicyKeys, key, &PolicyKey::name);
  return found == kPolicyKeys.end() ? PolicyKey{{}, EnumSet<QueueType>::all()} : *found;
}

}  // namespace

bool lacks(QueueType type, std::string_view key, BrokerVersion version) {
  if (key == "queue-leader-locator") return type == Classic && version == BrokerVersion::V3_13;
  return !row_for(key).types.contains(type);
}

bool is_limit(std::string_view key) { return row_for(key).is_limit; }

bool is_queue_setting(std::string_view key) {
  static const std::set<std::string_view> keys = [] {
    std::set<std::string_view> both;
    for (const SettingInfo& setting : settings()) {
      if (setting.section == "queues" && !row_for(setting.name).name.empty())
        both.insert(setting.name);
    }
    return both;
  }();
  return keys.contains(key);
}

}  // namespace ackcheck::formats
