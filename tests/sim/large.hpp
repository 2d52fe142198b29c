// Designs that are large in one way.
#pragma once

#include <fmt/core.h>

#include <ackcheck/model/formats/design_file.hpp>

namespace ackcheck::test {

// Each consumer passes the message on to the next queue, and nothing is lost.
inline std::string chain_text(unsigned length) {
  const std::string safely = "persistent: true, mandatory: true, confirm: single";
  std::string queues = "queues:\n";
  std::string consumers = "consumers:\n";
  for (unsigned at = 0; at < length; ++at) {
    const std::string onward =
        at + 1 == length ? "" : fmt::format("{{publish: {{key: q{}, {}}}}}, ", at + 1, safely);
    queues += fmt::format("  q{}: {{type: quorum, delivery-limit: -1}}\n", at);
    consumers += fmt::format(
        "  c{0}: {{queue: q{0}, ack: manual, handler: [process, {1}ack], on-failure: [requeue]}}\n",
        at, onward);
  }
  return queues + consumers + "producers: {p: {keys: [q0], " + safely + "}}\n" +
         "check: {faults: [broker-crash, network-drop, consumer-crash, handler-error]}\n";
}

// Each queue can lose the message in several ways.
inline std::string fan_out_text(unsigned width) {
  std::string queues = "queues:\n";
  std::string consumers = "consumers:\n";
  for (unsigned at = 0; at < width; ++at) {
    queues += fmt::format("  q{}: {{bindings: [{{exchange: e}}]}}\n", at);
    consumers += fmt::format("  c{0}: {{queue: q{0}}}\n", at);
  }
  return queues + consumers + "exchanges: {e: {type: fanout}}\nproducers: {p: {exchange: e}}\n";
}

inline Design chain(unsigned length) { return parse_design(chain_text(length), "chain"); }
inline Design fan_out(unsigned width) { return parse_design(fan_out_text(width), "fan-out"); }

}  // namespace ackcheck::test
