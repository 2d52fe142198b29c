// How channels and nodes come to an end.
#pragma once

#include <cstdint>

namespace ackcheck {

// Why a channel closes.
enum class CloseReason : std::uint8_t {
  NetworkDrop,
  NodeDown,
  ClientCrash,
  ClosedByClient,
  NoSuchExchange,
  CommitFailed,
  UnknownTag,
  ConsumerTimeout,
  Cancelled,  // The queue is gone, down or has a new leader.
};

// How a node goes down.
enum class Outage : std::uint8_t { Stop, Kill, PowerLoss, DiskLoss };

}  // namespace ackcheck
