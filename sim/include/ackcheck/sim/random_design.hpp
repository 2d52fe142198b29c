// The generator of designs, for property-based tests and for schedules on a real broker.
#pragma once

#include <ackcheck/sim/choices.hpp>

namespace ackcheck {

enum class Protection : std::uint8_t { Confirm, Mandatory, Persistent, DurableQueue, ManualAck };
ACKCHECK_NAMES(Protection, "confirm", "mandatory", "persistent", "durable-queue", "manual-ack")

// What a generated design may have beyond durable exchanges, classic queues and plain clients.
enum class Feature : std::uint8_t {
  Clusters,  // Several nodes, quorum queues, other broker versions.
  Mirrors,   // ha-mode and its settings.
  Streams,
  Limits,           // TTL, expiry, length and delivery limits, dead-lettering, may-drop.
  ShortLived,       // Transient exchanges; auto-delete, exclusive and late queues.
  PartialRoutes,    // A message may miss a queue while another takes it; missing exchanges.
  IgnoredFailures,  // ignores.
  Reconciliation,
  Handling,  // Steps, failure steps, attempts, deduplication, stale acks.
  Scoping,   // accept, guarantees of one queue, not-modelled, remarks and timing.
};
ACKCHECK_NAMES(Feature, "clusters", "mirrors", "streams", "limits", "short-lived", "partial-routes",
               "ignored-failures", "reconciliation", "handling", "scoping")

// As they stand, they let a design reach every key of the design file.
struct Constraints {
  EnumSet<Protection> protections;  // These are on everywhere; the others may be on or off.
  EnumSet<Feature> features = EnumSet<Feature>::all();
  std::optional<Faults> faults;  // Unset: any.
  std::optional<GuaranteeSet> guarantees;
  unsigned most_exchanges = 2;
  unsigned most_queues = 2;
  unsigned most_producers = 2;
  unsigned most_consumers = 2;
  unsigned most_instances = 2;
  unsigned most_messages = 2;
  unsigned most_faults = 2;
  // Unset: any that the features allow.
  std::optional<BrokerVersion> version;
  std::optional<unsigned> nodes;
  std::string_view suffix;  // Of the names of exchanges and queues.
};

namespace gen {

// Some designs publish or dead-letter to this exchange, which none declares.
inline constexpr std::string_view kMissingExchange = "missing";

// The design is valid.
Design draw_design(const Choices& choices, const Constraints& constraints);
// Sets the broker, the exchanges and the queues.
void draw_topology(const Choices& choices, const Constraints& constraints, Design& design);
void draw_client_settings(const Choices& choices, const Constraints& constraints, Design& design);

}  // namespace gen
}  // namespace ackcheck
