// Bindings, and where a message goes.
#pragma once

#include <ackcheck/broker/index.hpp>
#include <ackcheck/model/names.hpp>
#include <map>
#include <string>
#include <variant>

namespace ackcheck {

// Values of different types never match: 1 is not "1". Void, in a binding, tests for presence.
using HeaderValue = std::variant<std::monostate, bool, std::int64_t, double, std::string>;
using HeaderTable = std::map<std::string, HeaderValue>;

enum class HeaderMatch : std::uint8_t { All, Any, AllWithX, AnyWithX };
ACKCHECK_NAMES(HeaderMatch, "all", "any", "all-with-x", "any-with-x")

struct Binding {
  std::string exchange;  // The source.
  std::string key;
  HeaderMatch match = HeaderMatch::All;
  HeaderTable headers;
};

enum class ExchangeType : std::uint8_t { Direct, Topic, Fanout, Headers };
ACKCHECK_NAMES(ExchangeType, "direct", "topic", "fanout", "headers")

// The queues that a published or dead-lettered message reaches, and how it was sent.
struct Routing {
  struct Target {
    Index queue = 0;
    Index copy_kind = 0;
    bool usual = true;  // It is reached while nothing has vanished.
    Indexes from_hops;

    friend bool operator==(const Target&, const Target&) = default;
  };
  // An exchange on the way, with its bindings that match. The first hop is where it starts.
  struct Hop {
    Index exchange = 0;
    Indexes next_hops;
    Indexes queues;
    Index alternate = kNone;

    friend bool operator==(const Hop&, const Hop&) = default;
  };
  static constexpr std::size_t kMostHops = 64;  // Each is a bit in a mask.

  Index exchange = 0;
  bool mandatory = false;
  bool confirmed = false;  // Its channel is in confirm or transaction mode.
  bool cycles = false;     // The rule against dead-letter cycles took a target away (D17).
  bool opaque = false;     // It passes an exchange of a plugin, which may send it anywhere.
  std::vector<Target> targets;
  // Only if it was worked out in advance, and something on the way can vanish meanwhile.
  std::vector<Hop> hops;

  friend bool operator==(const Routing&, const Routing&) = default;
};

}  // namespace ackcheck
