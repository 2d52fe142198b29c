#pragma once

#include <ackcheck/model/enum_set.hpp>

namespace ackcheck {

enum class Fault : std::uint8_t {
  BrokerCrash,
  NetworkDrop,
  UnroutableKey,
  ConsumerCrash,
  HandlerError,
  PoisonMessage,
  Backlog,
  BrokerNack,
  ConfirmTimeout,
  ProducerCrash,
  PowerLoss,
  NodeLoss,
};

struct FaultRow {
  Fault value;
  std::string_view name;
  std::string_view help;
};

inline constexpr auto kFaults = std::to_array<FaultRow>({
    {Fault::BrokerCrash, "broker-crash", "one node is killed, or stopped for a restart"},
    {Fault::NetworkDrop, "network-drop", "one connection dies with its frames in flight"},
    {Fault::UnroutableKey, "unroutable-key", "one message gets a key that only catch-alls match"},
    {Fault::ConsumerCrash, "consumer-crash", "one consumer instance dies with all it had received"},
    {Fault::HandlerError, "handler-error", "one process step fails, once"},
    {Fault::PoisonMessage, "poison-message", "one message fails in every process step, for good"},
    {Fault::Backlog, "backlog", "other traffic makes one length limit or timer bite, for a while"},
    {Fault::BrokerNack, "broker-nack", "a queue refuses one publish on an internal error"},
    {Fault::ConfirmTimeout, "confirm-timeout", "a producer stops waiting for a confirm"},
    {Fault::ProducerCrash, "producer-crash", "a producer dies with its unsettled messages"},
    {Fault::PowerLoss, "power-loss", "one node dies, and what it had not synced may be gone"},
    {Fault::NodeLoss, "node-loss", "one node is lost with its disk, at most once a run"},
});
static_assert(in_enum_order(kFaults));
constexpr const auto& table_of(Fault) { return kFaults; }

using Faults = EnumSet<Fault>;

}  // namespace ackcheck
