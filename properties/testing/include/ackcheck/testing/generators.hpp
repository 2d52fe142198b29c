// RapidCheck generators. Every design that they give is valid, and shrinks towards fewer actors
// and default settings without leaving its constraints.
#pragma once

#include <rapidcheck.h>

#include <ackcheck/properties/experiment.hpp>
#include <ackcheck/sim/random_design.hpp>
#include <iosfwd>

namespace ackcheck {

// The design with one protection switched off for every producer, queue or consumer.
Design without(Design design, Protection protection);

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
