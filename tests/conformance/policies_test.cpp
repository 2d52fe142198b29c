// The reader of exports against a real broker: both get the same random policies and arguments.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/definitions.hpp>
#include <algorithm>
#include <fstream>
#include <random>

#include "cluster.hpp"
#include "installation.hpp"

namespace ackcheck::conformance {
namespace {

using formats::Node;
using Settings = std::map<std::string, std::string>;

constexpr unsigned kQueues = 90;
constexpr unsigned kGroups = 15;  // Of queues whose names start alike.

class RandomExport {
 public:
  std::string text() {
    Strings queues;
    Strings policies;
    Strings parameters;
    for (unsigned number = 0; number < kQueues; ++number) queues.push_back(queue(number));
    for (unsigned number = 0; number < 3 * kGroups; ++number) {
      policies.push_back(
          fmt::format(R"({{"vhost": "v", "name": "p{}", {}}})", number, policy(number, kUserKeys)));
    }
    for (unsigned number = 0; number < kGroups; ++number) {
      parameters.push_back(fmt::format(
          R"({{"vhost": "v", "name": "o{}", "component": "operator_policy", "value": {{{}}}}})",
          number, policy(number, kLimitKeys + 1)));
    }
    return fmt::format(
        R"({{"vhosts": [{{"name": "v", "metadata": {{"default_queue_type": "quorum"}}}}],
        "queues": [{}], "policies": [{}], "parameters": [{}]}})",
        fmt::join(queues, ",\n"), fmt::join(policies, ",\n"), fmt::join(parameters, ",\n"));
  }

 private:
  // Limits come first, then the key that only quorum queues take, then those that only users set.
  static constexpr auto kKeys = std::to_array<std::string_view>(
      {"message-ttl", "expires", "max-length", "max-length-bytes", "delivery-limit", "overflow",
       "dead-letter-exchange", "dead-letter-routing-key", "dead-letter-strategy", "queue-mode",
       "queue-leader-locator", "max-age"});
  static constexpr std::size_t kLimitKeys = 4;
  static constexpr std::size_t kArgumentKeys = 7;
  static constexpr std::size_t kUserKeys = kKeys.size();

  std::string pick(const Strings& choices) { return choices.at(random_() % choices.size()); }

  std::string value_of(std::string_view key) {
    if (key == "overflow")
      return pick({R"("drop-head")", R"("reject-publish")", R"("reject-publish")"});
    if (key == "delivery-limit") return pick({"1", "2", "30"});
    if (key == "dead-letter-strategy") return R"("at-least-once")";
    if (key == "queue-mode") return R"("lazy")";
    if (key == "queue-leader-locator") return R"("balanced")";
    if (key == "max-age") return R"("1D")";
    if (key.starts_with("dead-letter")) return pick({R"("a")", R"("b")", R"("c")"});
    return std::to_string(10'000'000 + (random_() % 1000));
  }

  Strings members(std::string_view prefix, std::size_t keys, bool of_quorum) {
    Strings chosen;
    for (std::size_t index = 0; index < keys; ++index) {
      const std::string_view key = kKeys.at(index);
      const unsigned odds = key == "queue-mode" || key == "max-age" ? 8 : 3;
      if (random_() % odds != 0 || (key == "delivery-limit" && !of_quorum)) continue;
      chosen.push_back(fmt::format(R"("{}{}": {})", prefix, key, value_of(key)));
    }
    return chosen;
  }

  std::string queue(unsigned number) {
    const std::string type =
        number % 20 == 0 ? "stream" : pick({"classic", "classic", "quorum", ""});
    Strings arguments = members("x-", type == "stream" ? 0 : kArgumentKeys, type != "classic");
    if (!type.empty()) arguments.push_back(fmt::format(R"("x-queue-type": "{}")", type));
    return fmt::format(
        R"({{"vhost": "v", "name": "g{}.q{}", "durable": true, "auto_delete": false, "arguments": {{{}}}}})",
        number % kGroups, number, fmt::join(arguments, ", "));
  }

  std::string policy(unsigned number, std::size_t keys) {
    Strings definition = members("", keys, true);
    if (definition.empty()) definition = {R"("max-length": 5)"};
    const std::string ending = pick({"", "", "(?!q1)", ".*[0-6]$"});
    return fmt::format(
        R"("pattern": "^g{}[.]{}", "priority": {}, "apply-to": "{}", "definition": {{{}}})",
        number % kGroups, ending, number,
        pick({"all", "all", "queues", "queues", "classic_queues", "quorum_queues"}),
        fmt::join(definition, ", "));
  }

  std::minstd_rand random_;  // The same export every time
};

// In the terms of effective_settings.erl.
Settings settings_of(const Queue& queue, BrokerVersion version) {
  Settings settings = {{"type", std::string(name_of(queue.type))}};
  if (queue.origins.contains("")) settings["policy"] = queue.origins.at("").policy->name;
  if (queue.type == QueueType::Stream) return settings;
  settings["overflow"] = name_of(overflow_of(queue));
  for (const auto& [key, number] : {std::pair{"message-ttl", queue.message_ttl},
                                    {"expires", queue.expires},
                                    {"max-length", queue.max_length},
                                    {"max-length-bytes", queue.max_length_bytes},
                                    {"delivery-limit", delivery_limit_of(queue, version)}}) {
    if (number) settings[key] = std::to_string(*number);
  }
  if (holds_dead_letters(queue)) {
    settings["holds-dead-letters"] = "true";
    return settings;
  }
  if (queue.dead_letter_exchange) settings["dead-letter-exchange"] = *queue.dead_letter_exchange;
  if (queue.dead_letter_routing_key &&
      (queue.dead_letter_exchange || queue.type == QueueType::Classic)) {
    settings["dead-letter-routing-key"] = *queue.dead_letter_routing_key;
  }
  return settings;
}

Settings settings_of(const Node& real) {
  Settings settings;
  for (const Node& member : real.items) {
    std::ranges::replace_copy(member.text, std::back_inserter(settings[member.key]), '_', '-');
  }
  return settings;
}

TEST(Policies, AreResolvedAsOnTheBroker) {
  const Cluster cluster(installation(), {});
  const TemporaryFolder folder;
  const std::string written = folder.path() / "written.json";
  const std::string exported = folder.path() / "exported.json";
  const std::string effective = folder.path() / "effective.json";
  std::ofstream(written) << RandomExport().text();
  cluster.control({"import_definitions", written});
  cluster.control({"export_definitions", exported});
  cluster.control(
      {"eval", fmt::format("Out = \"{}\",\n{}", effective,
                           formats::read_input(ACKCHECK_SOURCE_DIR
                                               "/tests/conformance/effective_settings.erl")
                               .text)});
  const Node real = formats::load_document(effective);
  ASSERT_EQ(real.items.size(), kQueues);

  for (const std::string& file : {written, exported}) {
    const Design design =
        parse_design(fmt::format("{{definitions: '{}', vhost: v, broker: {{version: '{}'}}}}", file,
                                 cluster.version()),
                     "d.yaml");
    ASSERT_EQ(design.queues.size(), kQueues);
    for (const Queue& queue : design.queues) {
      EXPECT_EQ(settings_of(queue, design.broker.version), settings_of(*real.find(queue.name)))
          << queue.name << " in " << file;
    }
  }
}

}  // namespace
}  // namespace ackcheck::conformance
