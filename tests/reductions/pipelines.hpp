// Pipelines that keep every guarantee but order.
#pragma once

#include <fmt/core.h>

#include <ackcheck/model/formats/design_file.hpp>

namespace ackcheck::test {

inline std::string publish_to(const std::string& key, const std::string& more = "confirm: single") {
  return fmt::format("{{publish: {{exchange: x, key: {}, persistent: true, mandatory: true, {}}}}}",
                     key, more);
}

// Queues q0, q1, ... with consumers c0, c1, ...; `park` and `wait` are there for changes to use.
inline Design pipeline(unsigned queues, const Overrides& changes = {}) {
  std::string text = R"(
exchanges:
  x: {type: topic, durable: true}
  spare: {type: fanout, durable: true}
producers:
  app: {exchange: x, keys: [q0], confirm: async, mandatory: true, persistent: true, retries: forever, outbox: true}
queues:
  park: {durable: true, bindings: [{exchange: x, key: park}, {exchange: spare}]}
  wait: {durable: true, bindings: [{exchange: x, key: wait}], message-ttl: 5, dead-letter-exchange: x, dead-letter-routing-key: q0}
)";
  std::string consumers = "consumers:\n";
  for (unsigned at = 0; at < queues; ++at) {
    const std::string onward = at + 1 < queues ? publish_to(fmt::format("q{}", at + 1)) + "," : "";
    text += fmt::format("  q{0}: {{durable: true, bindings: [{{exchange: x, key: q{0}}}]}}\n", at);
    consumers += fmt::format(
        "  c{0}: {{queue: q{0}, ack: manual, prefetch: 1, handler: [process, {1} ack], "
        "on-failure: [requeue], deduplicate: atomic}}\n",
        at, onward);
  }
  return parse_design(text + consumers, "pipeline.yaml", changes);
}

}  // namespace ackcheck::test
