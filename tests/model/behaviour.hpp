// What the tests of the rows of docs/broker-behaviour.md share. Each test is named for its rows.
#pragma once

#include <gtest/gtest.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/scenario.hpp>

namespace ackcheck::test {

// Producer p sends to queue q through exchange x, and consumer c reads it. Every protection is on.
// Queue other is there to be bound or dead-lettered to.
inline Scenario given(const Overrides& changes = {}) {
  return Scenario(parse_design(R"(
exchanges:
  x: {durable: true}
  y: {type: fanout, durable: true}
queues:
  q: {durable: true, bindings: [{exchange: x, key: k}]}
  other: {durable: true, bindings: [{exchange: y}]}
producers:
  p: {exchange: x, keys: [k], confirm: async, mandatory: true, persistent: true}
consumers:
  c: {queue: q, ack: manual}
check: {messages: 8}
)",
                               "given.yaml", changes));
}

inline const std::string kQuorum = "queues.q.type=quorum";
inline const std::string kOld = "broker.version=3.13";
inline const std::string kDeadLetters = "queues.q.dead-letter-exchange=y";
inline const std::string kOneMessage = "queues.q.max-length=1";
inline const std::string kRejectPublish = "queues.q.overflow=reject-publish";
inline const std::string kBothQueues = "queues.other.bindings=[{exchange: x, key: k}]";
inline const std::string kRejects = "consumers.c.handler=[reject]";
inline const std::string kRequeues = "consumers.c.handler=[requeue]";

inline EventPattern lost(Cause cause, MessageNumber message = 1) {
  return {.kind = EventKind::Lost, .message = message, .cause = cause};
}

inline EventPattern closed(Detail why) { return {.kind = EventKind::ChannelClosed, .detail = why}; }

}  // namespace ackcheck::test
