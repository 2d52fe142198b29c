// The rabbitmqctl commands for the edits of settings that policies give.
#include <ackcheck/fix/fix.hpp>
#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/traces/wording.hpp>

#include "properties/remedies/edits.hpp"

namespace ackcheck {
namespace {

using formats::Node;
using Command = std::vector<std::string>;

Command command_for(const Policy& policy) {
  const std::string kind = policy.is_operator ? "operator_policy" : "policy";
  if (policy.definition.empty()) {
    return {"rabbitmqctl", "clear_" + kind, "--vhost", policy.vhost, policy.name};
  }
  std::vector<std::string> members;
  for (const auto& [key, value] : policy.definition) {
    members.push_back(to_json_line(Node::string(key)) + ":" + value);
  }
  // clang-format off
  return {"rabbitmqctl", "set_" + kind, "--vhost", policy.vhost, "--apply-to", policy.apply_to,
          "--priority=" + std::to_string(policy.priority), policy.name, policy.pattern,
          "{" + joined(members, ",") + "}"};
  // clang-format on
}

// A policy as one queue or exchange needs it.
struct Wish {
  Policy policy;
  bool leaves_mirrors = false;  // It becomes a quorum queue, and the others keep their mirrors.

  void take(const Edit& edit) {
    const std::string& key = edit.path.back();
    if (key == "ha-mode") {
      leaves_mirrors = true;
      std::erase_if(policy.definition, [](const auto& it) { return it.first.starts_with("ha-"); });
    } else if (edit.value == "null") {
      policy.definition.erase(key);
    } else {
      policy.definition[key] = to_json_line(formats::parse_yaml(edit.value, {}).at(0));
    }
  }
};

// A copy that outranks the policy, for one name only.
Policy only_for(const std::string& owner, Policy policy) {
  policy.name += "-" + owner;
  policy.pattern = "^";
  for (const char c : owner) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(c) != std::string_view::npos)
      policy.pattern += '\\';
    policy.pattern += c;
  }
  policy.pattern += '$';
  ++policy.priority;
  return policy;
}

}  // namespace

std::vector<Command> policy_commands(const std::vector<Change>& changes) {
  // By the policy, and then by the name of its queue or exchange.
  std::map<std::pair<bool, std::string>, std::map<std::string, Wish>> wishes;
  for (const Edit& edit : edits_of(changes)) {
    const Policy* source = edit.origin.policy.get();
    if (source == nullptr) continue;
    auto& of_policy = wishes[{source->is_operator, source->name}];
    of_policy.try_emplace(edit.path[1], Wish{*source}).first->second.take(edit);
  }
  std::vector<Command> commands;
  for (const auto& [name, of_policy] : wishes) {
    const Policy& first = of_policy.begin()->second.policy;
    const bool is_one_for_all = std::ranges::all_of(of_policy, [&](const auto& it) {
      return !it.second.leaves_mirrors && it.second.policy.definition == first.definition;
    });
    if (is_one_for_all) {
      commands.push_back(command_for(first));
      continue;
    }
    for (const auto& [owner, wish] : of_policy) {
      if (!wish.policy.definition.empty())
        commands.push_back(command_for(only_for(owner, wish.policy)));
    }
  }
  return commands;
}

}  // namespace ackcheck
