// The ids are rows of docs/broker-behaviour.md.
#include "policies.hpp"

#include <fmt/format.h>

#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <ranges>
#include <set>

#include "codecs.hpp"
#include "export_fields.hpp"
#include "policy_keys.hpp"

namespace ackcheck::formats {
namespace {

constexpr std::size_t kMostPairs = 200'000'000;  // Of a policy and a queue or exchange.
constexpr std::size_t kMostRemarks = 5;          // On one queue.

// The last three are in the order of QueueType.
constexpr auto kApplyTo = std::to_array<std::string_view>(
    {"all", "exchanges", "queues", "classic-queues", "quorum-queues", "streams"});

bool covers(std::size_t apply_to, std::optional<QueueType> type) {
  if (apply_to == 0) return true;
  if (!type) return apply_to == 1;
  return apply_to == 2 || apply_to == 3 + static_cast<std::size_t>(*type);
}

bool bears_on_delivery(std::string_view key, std::optional<QueueType> type) {
  return key.starts_with("federation-upstream") ||
         (type ? is_queue_setting(key) || key == "max-age" : key == "alternate-exchange");
}

// The keys of `definition` that bear on delivery and that `other` lacks, or gives another value.
Words keys_beyond(const Node& definition, const Node& other, std::optional<QueueType> type,
                  bool compare_values) {
  Words keys;
  for (const Node& member : definition.items) {
    if (!bears_on_delivery(member.key, type)) continue;
    const Node* theirs = other.find(member.key);
    if (theirs == nullptr || (compare_values && *theirs != member)) keys.emplace_back(member.key);
  }
  return keys;
}

Node labelled(Node value, std::string label) {
  value.relabel(std::move(label));
  return value;
}

// Of several limits the lowest wins (L13). Unset for a key that is not a limit.
std::optional<bool> is_tighter(const Node& value, const Node& rival, BrokerVersion version) {
  if (!is_limit(value.key)) return std::nullopt;
  const std::int64_t ours = value.as_integer();
  const std::int64_t theirs = rival.as_integer();
  const bool one_is_off =
      row_of(version).negative_delivery_limit_is_off && std::min(ours, theirs) < 0;
  return one_is_off ? ours > theirs : ours < theirs;
}

bool operator_wins(const Node& value, const Node& users, BrokerVersion version) {
  if (value.key == "ha-mode") return value.text == "all" || users.text == "nodes";
  if (value.key == "ha-params") {
    if (value.is_list() != users.is_list()) return users.is_list();
    return NodeCount::read(value) > NodeCount::read(users);
  }
  return is_tighter(value, users, version).value_or(true);
}

bool argument_wins(const Node& value, const Node& policys, std::optional<QueueType> type,
                   BrokerVersion version) {
  if (type == QueueType::Quorum &&
      (value.key == "overflow" || (value.key == "expires" && version == BrokerVersion::V3_13))) {
    // Here a quorum queue prefers its policy (L15).
    return false;
  }
  // Otherwise the argument wins (L14).
  return is_tighter(value, policys, version).value_or(true);
}

template <class Wins>
void contend(Node& settings, Node value, Wins wins) {
  Node* const rival = settings.find(value.key);
  if (rival == nullptr) {
    settings.items.push_back(std::move(value));
    return;
  }
  if (*rival == value) return;
  if (wins(value, *rival)) std::swap(value, *rival);
  rival->relabel(rival->source->label + ", over " + value.source->label, rival->source->policy);
}

}  // namespace

Policies::Policies(const VirtualHost& vhost, BrokerVersion version)
    : version_(version), policies_(rank(vhost, false)), operator_policies_(rank(vhost, true)) {
  const std::size_t count = policies_.size() + operator_policies_.size();
  if (count * (vhost.queues.size() + vhost.exchanges.size()) > kMostPairs) {
    (vhost.policies.empty() ? vhost.operator_policies : vhost.policies)
        .front()
        .fail(fmt::format("the policies times the queues and exchanges of one virtual host are "
                          "past the limit of {}",
                          kMostPairs));
  }
}

Policies::Ranked Policies::rank(const VirtualHost& vhost, bool of_operator) const {
  const std::vector<Node>& items = of_operator ? vhost.operator_policies : vhost.policies;
  const std::string_view kind = of_operator ? "operator policy" : "policy";
  Ranked ranked;
  std::set<std::string> titles;
  // A later policy replaces one of the same name.
  for (const Node& item : std::views::reverse(items)) {
    std::string title = fmt::format("{} {}", kind, in_quotes(needed_field(item, "name").as_text()));
    if (!titles.insert(title).second) continue;
    Rule policy{title, Pattern(labelled(needed_field(item, "pattern"), title))};
    if (const Node* priority = field(item, "priority")) policy.priority = priority->as_integer();
    if (const Node* apply_to = field(item, "apply-to")) {
      policy.apply_to = read_word(*apply_to, {kApplyTo.begin(), kApplyTo.end()});
    }
    needed_field(item, "definition");
    policy.definition = map_field(item, "definition");
    Policy plain{text_field(item, "name"),
                 vhost.name,
                 text_field(item, "pattern"),
                 text_field(item, "apply-to", "all"),
                 policy.priority,
                 of_operator};
    for (const Node& member : policy.definition.items) {
      const std::string value = to_json_line(member);
      const bool has_address = value.find("://") != std::string::npos;  // It may hold a password.
      plain.definition[member.key] = has_address ? "<as before>" : value;
    }
    policy.plain = std::make_shared<const Policy>(std::move(plain));
    for (Node& member : policy.definition.items) member.relabel(title, policy.plain);
    const Node* mirrors = policy.definition.find("ha-mode");
    if (mirrors != nullptr && !row_of(version_).has_mirrors) {
      // Mirrors ended with 3.13 (C10).
      mirrors->fail(
          fmt::format("RabbitMQ {} has no mirrored queues and refuses ha-mode; take the "
                      "ha- keys out, or set broker.version to 3.13",
                      name_of(version_)));
    }
    ranked.push_back(std::move(policy));
  }
  std::ranges::reverse(ranked);
  std::ranges::stable_sort(ranked, std::greater{}, &Rule::priority);
  return ranked;
}

const Policies::Rule* Policies::winner(const Ranked& policies, const std::string& name,
                                       std::optional<QueueType> type, Resolved& resolved) const {
  const Rule* best = nullptr;
  const auto remark = [&](std::string text) {
    if (resolved.hidden.size() < kMostRemarks) resolved.hidden.push_back(std::move(text));
  };
  for (const Rule& policy : policies) {
    if (!covers(policy.apply_to, type) || !policy.pattern.matches(name)) continue;
    const std::vector<Node>& keys = policy.definition.items;
    const auto lacked = std::ranges::find_if(
        keys, [&](const Node& key) { return type && lacks(*type, key.key, version_); });
    if (type && lacked != keys.end()) {
      // One key that its type lacks makes a queue skip the whole policy (L17).
      remark(fmt::format("{} is skipped as a whole, because a {} queue does not take {}",
                         policy.title, name_of(*type), lacked->key));
    } else if (best == nullptr) {
      best = &policy;
    } else if (policy.priority == best->priority) {
      if (!keys_beyond(policy.definition, best->definition, type, true).empty() ||
          !keys_beyond(best->definition, policy.definition, type, true).empty()) {
        resolved.tie =
            fmt::format("a tie in priority between {} and {}", best->title, policy.title);
      }
    } else if (const Words lost = keys_beyond(policy.definition, best->definition, type, false);
               !lost.empty()) {
      // Policies are not merged (L16).
      remark(fmt::format("{} (priority {}) is hidden by {} (priority {}), so this is not set: {}",
                         policy.title, policy.priority, best->title, best->priority,
                         fmt::join(lost, ", ")));
    }
  }
  return best;
}

Resolved Policies::resolve(const std::string& name, std::optional<QueueType> type,
                           const Node& arguments) const {
  Resolved resolved;
  if (const Rule* policy = winner(policies_, name, type, resolved)) {
    resolved.settings = policy->definition;
    resolved.policy = policy->plain;
  }
  if (const Rule* policy = winner(operator_policies_, name, type, resolved)) {
    for (const Node& value : policy->definition.items) {
      contend(resolved.settings, value, [&](const Node& ours, const Node& theirs) {
        return operator_wins(ours, theirs, version_);
      });
    }
  }
  for (const Node& argument : arguments.items) {
    // Mirroring takes a policy, and so does federation.
    const bool counts = type ? argument.key.starts_with("x-") && !argument.key.starts_with("x-ha-")
                             : argument.key == "alternate-exchange";
    if (!counts || argument.is_nothing()) continue;
    Node value = labelled(argument, "the argument " + argument.key);
    if (type) value.key.erase(0, 2);
    contend(resolved.settings, std::move(value), [&](const Node& ours, const Node& theirs) {
      return argument_wins(ours, theirs, type, version_);
    });
  }
  return resolved;
}

}  // namespace ackcheck::formats
