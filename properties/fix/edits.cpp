#include "edits.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/traces/wording.hpp>

namespace ackcheck {
namespace {

using formats::Node;

// The tree of the one exchange, queue or consumer of a design.
Node only_member(const Design& design) { return formats::tree_of(design).items.at(0).items.at(0); }

std::string json_string(const std::string& text) {
  std::string quoted = formats::to_json(Node::string(text));
  return quoted.erase(quoted.rfind('"') + 1);
}

std::string path_step(const std::string& step) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c >= 0x80;
  };
  if (std::ranges::all_of(step, is_plain)) return step;
  return json_string(step);
}

std::vector<std::string> command_for(const Policy& policy) {
  const std::string kind = policy.is_operator ? "operator_policy" : "policy";
  if (policy.definition.empty())
    return {"rabbitmqctl", "clear_" + kind, "--vhost", policy.vhost, policy.name};
  std::vector<std::string> members;
  for (const auto& [key, value] : policy.definition)
    members.push_back(json_string(key) + ":" + value);
  return {"rabbitmqctl",
          "set_" + kind,
          "--vhost",
          policy.vhost,
          "--apply-to",
          policy.apply_to,
          "--priority=" + std::to_string(policy.priority),
          policy.name,
          policy.pattern,
          "{" + joined(members, ",") + "}"};
}

bool overwrites(const Edit& later, const Edit& earlier) {
  return std::ranges::mismatch(later.path, earlier.path).in1 == later.path.end();
}

}  // namespace

std::string Edit::override_text() const {
  std::vector<std::string> steps(path.size());
  std::ranges::transform(path, steps.begin(), path_step);
  return joined(steps, ".") + "=" + value;
}

std::vector<Edit> edits_of(const std::vector<Change>& changes) {
  std::vector<Edit> edits;
  for (const Change& change : changes) {
    for (const Edit& next : change.edits) {
      std::erase_if(edits, [&](const Edit& earlier) { return overwrites(next, earlier); });
      edits.push_back(next);
    }
  }
  return edits;
}

std::vector<std::string> overrides_of(const std::vector<Change>& changes) {
  std::vector<std::string> overrides;
  for (const Edit& one : edits_of(changes)) overrides.push_back(one.override_text());
  return overrides;
}

// The broker skips a whole policy for a queue whose type lacks one of its keys (L17).
bool suits_any_policy(const std::string& key) {
  return key == "dead-letter-exchange" || key == "dead-letter-routing-key" || key == "overflow" ||
         key == "alternate-exchange";
}

std::vector<std::vector<std::string>> policy_commands(const std::vector<Change>& changes) {
  std::vector<Policy> policies;
  for (const Edit& one : edits_of(changes)) {
    const Policy* source = one.origin.policy.get();
    // A queue that becomes a quorum queue leaves the mirroring of the others alone.
    if (source == nullptr || one.path.back() == "ha-mode") continue;
    auto policy = std::ranges::find_if(policies, [&](const Policy& known) {
      return known.name == source->name && known.is_operator == source->is_operator;
    });
    if (policy == policies.end()) policy = policies.insert(policy, *source);
    const Node value = formats::parse_yaml(one.value, {}).at(0);
    const bool is_number = !value.quoted && formats::parse_integer(value.text);
    policy->definition[one.path.back()] = is_number ? value.text : json_string(value.text);
    if (value.is_nothing()) policy->definition.erase(one.path.back());
  }
  std::vector<std::vector<std::string>> commands(policies.size());
  std::ranges::transform(policies, commands.begin(), command_for);
  return commands;
}

std::vector<StepList> step_lists(const Consumer& consumer) {
  std::vector<StepList> lists = {{"handler", handler_of(consumer)},
                                 {"on-failure", consumer.on_failure}};
  if (consumer.on_redelivered_failure) {
    lists.push_back({"on-redelivered-failure", *consumer.on_redelivered_failure});
  }
  if (consumer.max_attempts) lists.push_back({"on-exhausted", on_exhausted_of(consumer)});
  return lists;
}

std::vector<OnwardPublish> publish_steps(const Consumer& consumer) {
  std::vector<OnwardPublish> found;
  for (const auto& [key, steps] : step_lists(consumer)) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (steps[i].kind == StepKind::Publish)
        found.push_back({steps[i].publish, &consumer, key, i});
    }
  }
  return found;
}

Edit edit(const OnwardPublish& step, const std::string& key, std::string value) {
  return edit_at(*step.consumer, {step.list, std::to_string(step.index), "publish", key},
                 std::move(value));
}

Edit addition(const Exchange& exchange) {
  return {path_of(exchange), to_yaml_line(only_member({.exchanges = {exchange}}))};
}

Edit addition(const Queue& queue) {
  return {path_of(queue), to_yaml_line(only_member({.queues = {queue}}))};
}

std::string yaml_of(const std::string& text) { return to_yaml_line(Node::string(text)); }

std::string yaml_of(const HandlerSteps& steps) {
  return to_yaml_line(*only_member({.consumers = {{.handler = steps}}}).find("handler"));
}

std::string yaml_of(const Binding& binding) {
  return to_yaml_line(only_member({.queues = {{.bindings = {binding}}}}).items.at(0).items.at(0));
}

std::string words_for(const Exchange& exchange) { return "exchange " + printable(exchange.name); }
std::string words_for(const Queue& queue) { return "queue " + printable(queue.name); }
std::string words_for(const Producer& producer) { return "producer " + printable(producer.name); }
std::string words_for(const Consumer& consumer) { return "consumer " + printable(consumer.name); }

std::string words_for(const OnwardPublish& step) {
  return "the publish in " + step.list + " of " + words_for(*step.consumer);
}

}  // namespace ackcheck
