// Pipelines that keep every guarantee but order, and the same with a few settings changed.
#pragma once

#include <fmt/core.h>
#include <rapidcheck.h>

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

inline std::vector<Overrides> changes_at_hop(unsigned at, unsigned queues) {
  const std::string next = at + 1 < queues ? fmt::format("q{}", at + 1) : "park";
  const auto queue = [&](const std::string& set) { return fmt::format("queues.q{}.{}", at, set); };
  const auto consumer = [&](const std::string& set) {
    return fmt::format("consumers.c{}.{}", at, set);
  };
  const auto handler = [&](const std::string& steps) {
    return consumer("handler=[" + steps + "]");
  };
  const std::string publish = publish_to(next);
  const std::string dead_letters = queue("dead-letter-exchange=x");
  const std::string to_park = queue("dead-letter-routing-key=park");
  return {
      {queue("type=quorum")},
      {queue("type=quorum"), queue("delivery-limit=1"), dead_letters, to_park},
      {queue("durable=false")},
      {queue("auto-delete=true")},
      {queue("single-active-consumer=true")},
      {queue("message-ttl=5"), dead_letters, to_park},
      {queue("max-length=1000")},
      {queue("max-length-bytes=1000"), queue("overflow=reject-publish")},
      {queue("max-length-bytes=1000"), queue("may-drop=true")},
      {queue("guarantees=[]")},
      {queue("bindings=[{exchange: x, key: '#'}]")},
      {fmt::format("queues.park.bindings=[{{exchange: x, key: q{}}}]", at)},
      {consumer("on-failure=[reject]"), dead_letters, to_park},
      {consumer("on-failure=[reject]"), dead_letters, queue("dead-letter-routing-key=wait")},
      {consumer("on-failure=[]")},
      {consumer("on-failure=[retry]")},
      {consumer("on-failure=[ack]")},
      {consumer("on-failure=[" + publish_to("park") + ", ack]")},
      {consumer("on-redelivered-failure=[reject]")},
      {consumer("max-attempts=2"), dead_letters, to_park},
      {consumer("max-attempts=3")},
      {consumer("prefetch=0")},
      {consumer("instances=2")},
      {consumer("concurrency=2"), consumer("prefetch=2")},
      {consumer("deduplicate=none")},
      {consumer("deduplicate=mark-first")},
      {consumer("deduplicate=mark-last")},
      {consumer("ack=auto"), handler("process, " + publish), consumer("on-failure=[retry]")},
      {handler(publish + ", ack")},
      {handler(publish + ", process, ack")},
      {handler("process, ack, " + publish)},
      {handler("process, " + publish)},
      {handler("process, " + publish + ", " + publish_to("park") + ", ack")},
      {handler("process, " + publish_to(next, "confirm: none") + ", ack")},
      {handler("process, " + publish_to(next, "confirm: single, ignores: [nack]") + ", ack")},
      {handler("process, " + publish_to(next, "confirm: single, ignores: [disconnect]") + ", ack")},
      {handler("process, " + publish_to("nowhere") + ", ack")},
      {handler("process, " + publish_to("wait") + ", ack")},
  };
}

inline std::vector<Overrides> changes_to_pipeline(unsigned queues) {
  std::vector<Overrides> changes = {
      {"broker.nodes=3"},
      {"broker.version=3.13"},
      {"exchanges.x.alternate-exchange=spare"},
      {"producers.app.confirm=none"},
      {"producers.app.confirm=batch"},
      {"producers.app.confirm=batch", "producers.app.retries=1"},
      {"producers.app.confirm=transaction"},
      {"producers.app.persistent=false"},
      {"producers.app.mandatory=false"},
      {"producers.app.retries=0"},
      {"producers.app.outbox=false"},
      {"producers.app.ignores=[nack]"},
      {"producers.app.keys=[q0, q1]"},
      {"producers.app.expects=[park]"},
  };
  for (unsigned at = 0; at < queues; ++at) {
    std::ranges::move(changes_at_hop(at, queues), std::back_inserter(changes));
  }
  return changes;
}

// Most random designs are violated at once; these are near to where a guarantee stops holding.
inline rc::Gen<Design> changed_pipelines(Guarantee guarantee) {
  return rc::gen::exec([guarantee] {
    const auto up_to = [](unsigned most) {
      return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(1U, most + 1));
    };
    const unsigned queues = up_to(3);
    Overrides changes;
    for (unsigned count = up_to(3); count > 0; --count) {
      const Overrides change = *rc::gen::elementOf(changes_to_pipeline(queues));
      changes.insert(changes.end(), change.begin(), change.end());
    }
    std::string faults;
    for (unsigned count = up_to(3); count > 0; --count) {
      faults += fmt::format("{},", (*rc::gen::elementOf(kFaults)).name);
    }
    changes.insert(changes.end(), {fmt::format("check.guarantees=[{}]", name_of(guarantee)),
                                   fmt::format("check.faults=[{}]", faults),
                                   fmt::format("check.max-faults={}", up_to(2)),
                                   fmt::format("check.messages={}", up_to(queues == 3 ? 1 : 2))});
    try {
      return pipeline(queues, changes);
    } catch (const InputError& error) {
      throw rc::GenerationFailure(error.what());  // The broker would refuse the mixture.
    }
  });
}

}  // namespace ackcheck::test
