// The producer and the consumer that an imported design gets for each queue.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck {

struct Clients {
  Producer producer;  // Without a name or an address, unless the configuration gives one.
  Consumer consumer;  // Without a name or a queue.
  bool has_address = false;
  // Comments, by key. These keys are written even where they have their default.
  std::map<std::string, std::string> producer_comments;
  std::map<std::string, std::string> consumer_comments;
};

}  // namespace ackcheck
