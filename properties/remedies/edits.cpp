#include "edits.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/traces/wording.hpp>
#include <ranges>
#include <set>

namespace ackcheck {
namespace {

using formats::Node;

// The tree of the one exchange, queue or consumer of a design.
Node only_member(const Design& design) { return formats::tree_of(design).items.at(0).items.at(0); }

std::string path_step(const std::string& step) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c >= 0x80;
  };
  if (std::ranges::all_of(step, is_plain)) return step;
  return to_json_line(Node::string(step));
}

}  // namespace

std::string Edit::override_text() const {
  std::vector<std::string> steps(path.size());
  std::ranges::transform(path, steps.begin(), path_step);
  return joined(steps, ".") + "=" + value;
}

std::vector<Edit> edits_of(const std::vector<Change>& changes) {
  std::vector<Edit> edits;
  std::set<std::vector<std::string>> later;
  for (const Change& change : changes | std::views::reverse) {
    for (const Edit& one : change.edits | std::views::reverse) {
      std::vector<std::string> path = one.path;
      while (!path.empty() && !later.contains(path)) path.pop_back();
      if (path.empty()) edits.push_back(one);
      later.insert(one.path);
    }
  }
  std::ranges::reverse(edits);
  return edits;
}

std::vector<std::string> overrides_of(const std::vector<Change>& changes) {
  std::vector<std::string> overrides;
  for (const Edit& one : edits_of(changes)) overrides.push_back(one.override_text());
  return overrides;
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
  return "the publish step of " + words_for(*step.consumer) +
         (step.list == "handler" ? "" : " (" + step.list + ")");
}

// The broker skips a whole policy for a queue whose type lacks one of its keys (L17).
bool suits_any_policy(const std::string& key) {
  return key == "dead-letter-exchange" || key == "dead-letter-routing-key" || key == "overflow" ||
         key == "alternate-exchange";
}

std::vector<std::string> set_arguments(const std::vector<Change>& changes) {
  std::vector<std::string> words;
  for (const std::string& change : overrides_of(changes))
    words.insert(words.end(), {"--set", change});
  return words;
}

}  // namespace ackcheck
