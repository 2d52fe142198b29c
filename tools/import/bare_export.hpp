// What is assumed of an export that comes with no design.
#pragma once

#include <ackcheck/model/formats/definitions.hpp>

namespace ackcheck {

// A design's tree with only the cluster and the check.
formats::Node assumed_bounds(const formats::Definitions& definitions);

// Takes `vhost=NAME` out of the overrides, and gives that virtual host, or null if there is none.
const formats::VirtualHost* take_vhost(const formats::Definitions& definitions,
                                       Overrides& overrides);

}  // namespace ackcheck
