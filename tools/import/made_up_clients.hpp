// Producers and consumers for a topology that has none.
#pragma once

#include "clients.hpp"

namespace ackcheck {

// Gives the chosen queues producers with a key for each binding, and consumers. With none chosen,
// messages come to every queue. The clients are like `pattern`, or else the best that anyone could
// write. Errors are reported at `at`.
void add_clients(Design& design, const std::vector<std::string>& chosen, const Clients* pattern,
                 const Location& at);

}  // namespace ackcheck
