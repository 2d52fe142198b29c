// What RabbitTemplate and a listener container do under some settings. What only the application's
// code can tell is at its worst.
#pragma once

#include "clients.hpp"
#include "spring_settings.hpp"

namespace ackcheck::spring {

Clients clients_of(Settings& settings);

}  // namespace ackcheck::spring
