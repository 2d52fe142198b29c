// Builds the parts of a design from choices.
#pragma once

#include <ackcheck/sim/random_design.hpp>

namespace ackcheck::gen {

// Few enough that keys and bindings often meet.
inline const std::vector<std::string> kKeys = {"a", "a.b", "b"};
inline const std::vector<HeaderTable> kHeaders = {
    {{"kind", std::string("a")}},
    {{"kind", std::string("a")}, {"x-size", std::int64_t{1}}},
    {{"kind", true}}};

// Adds producers and consumers with no more than their places in the topology.
void draw_clients(const Choices& choices, const Constraints& constraints, Design& design);

// An exchange that a client may publish to. The default one is the plainest.
std::string draw_target(const Choices& choices, const Constraints& constraints,
                        const Design& design);
// A routing key that makes sense on that exchange.
std::string draw_key(const Choices& choices, const std::string& exchange, const Design& design);

// Binds queues until a wrong key reaches either all the queues of the right one or none (P7).
void close_partial_routes(Design& design);

}  // namespace ackcheck::gen
