#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace ackcheck::conformance {

// The queue, producer or consumer of a design that has this name. There must be one.
template <class Thing>
const Thing& named(const std::vector<Thing>& things, const std::string& name) {
  return *std::ranges::find(things, name, &Thing::name);
}

}  // namespace ackcheck::conformance
