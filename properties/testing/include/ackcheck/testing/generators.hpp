// RapidCheck generators. Every design that they give is valid, and shrinks towards fewer actors
// and default settings without leaving its constraints.
#pragma once

#include <rapidcheck.h>

#include <ackcheck/properties/experiment.hpp>
#include <iosfwd>

namespace ackcheck {

enum class Protection : std::uint8_t { Confirm, Mandatory, Persistent, DurableQueue, ManualAck };
ACKCHECK_NAMES(Protection, "confirm", "mandatory", "persistent", "durable-queue", "manual-ack")

// The design with one protection switched off for every producer, queue or consumer.
Design without(Design design, Protection protection);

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
};

// Under these, the five protections lose no message (docs/library.md).
Constraints textbook_conditions();

namespace gen {

rc::Gen<FaultSchedule> fault_schedules(const Design& design);
// A broker with exchanges, queues and bindings, and no clients.
rc::Gen<Design> topologies(const Constraints& constraints = {});
// The design with other settings for its clients. Their names, exchanges, keys, headers, `expects`
// and queues stay.
rc::Gen<Design> client_settings(const Design& design, const Constraints& constraints = {});
rc::Gen<Design> designs(const Constraints& constraints = {});

}  // namespace gen

// As a design file.
std::ostream& operator<<(std::ostream& out, const Design& design);
// "broker-crash at step 3, network-drop at step 5 (order 1234)"
std::ostream& operator<<(std::ostream& out, const FaultSchedule& schedule);

}  // namespace ackcheck
