// One virtual host of an export, as the `exchanges` and `queues` of a design file.
#pragma once

#include <ackcheck/model/formats/definitions.hpp>

namespace ackcheck::formats {

Node topology_of(const VirtualHost& vhost, BrokerVersion version, std::vector<Warning>& notes);

// The queue's type, by its name in a design if the model knows it.
Node type_of(const Node& queue, const VirtualHost& vhost);
// Those that its addresses name.
std::vector<std::string> vhosts_of_shovel(const Node& shovel);

}  // namespace ackcheck::formats
