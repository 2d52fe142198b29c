// What the broker does with each key of a queue's policy. An argument has the same key after x-.
#pragma once

#include <ackcheck/model/design.hpp>

namespace ackcheck::formats {

// Whether the broker skips a policy that has this key, for such a queue (L17, L18).
bool lacks(QueueType type, std::string_view key, BrokerVersion version);
// Whether the lowest of several values applies (L13).
bool is_limit(std::string_view key);
// Whether it is also a key of a queue in a design.
bool is_queue_setting(std::string_view key);

}  // namespace ackcheck::formats
