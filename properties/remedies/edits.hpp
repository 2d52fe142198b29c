// Building the edits that changes are made of.
#pragma once

#include <ackcheck/properties/remedies.hpp>
#include <algorithm>

namespace ackcheck {

inline std::vector<std::string> path_of(const Broker& /*broker*/) { return {"broker"}; }
inline std::vector<std::string> path_of(const Exchange& it) { return {"exchanges", it.name}; }
inline std::vector<std::string> path_of(const Queue& it) { return {"queues", it.name}; }
inline std::vector<std::string> path_of(const Producer& it) { return {"producers", it.name}; }
inline std::vector<std::string> path_of(const Consumer& it) { return {"consumers", it.name}; }

// A publish step, which has settings of its own.
struct OnwardPublish : Publish {
  const Consumer* consumer = nullptr;
  std::string list;
  std::size_t index = 0;
};

struct StepList {
  std::string key;
  HandlerSteps steps;
};

// With the defaults filled in. The handler comes first.
std::vector<StepList> step_lists(const Consumer& consumer);
std::vector<OnwardPublish> publish_steps(const Consumer& consumer);

bool suits_any_policy(const std::string& key);

// `keys` lead from the owner to the value.
template <class Owner>
Edit edit_at(const Owner& owner, const std::vector<std::string>& keys, std::string value) {
  Edit made{path_of(owner), std::move(value), {owner.at}};
  made.path.insert(made.path.end(), keys.begin(), keys.end());
  if (const auto set = owner.origins.find(keys.front()); set != owner.origins.end()) {
    made.origin = set->second;
  } else if (const auto whole = owner.origins.find(""); whole != owner.origins.end()) {
    // A second policy would hide the first, so a new key goes into the one that applies.
    if (suits_any_policy(keys.front())) made.origin.policy = whole->second.policy;
  }
  return made;
}

template <class Owner>
Edit edit(const Owner& owner, const std::string& key, std::string value) {
  return edit_at(owner, {key}, std::move(value));
}
Edit edit(const OnwardPublish& step, const std::string& key, std::string value);

// These add a whole exchange or queue.
Edit addition(const Exchange& exchange);
Edit addition(const Queue& queue);

std::string yaml_of(const std::string& text);
std::string yaml_of(const HandlerSteps& steps);
std::string yaml_of(const Binding& binding);

// "queue billing"
std::string words_for(const Exchange& exchange);
std::string words_for(const Queue& queue);
std::string words_for(const Producer& producer);
std::string words_for(const Consumer& consumer);
std::string words_for(const OnwardPublish& step);

template <class Owner>
const Owner* find_named(const std::vector<Owner>& owners, const std::string& name) {
  const auto found = std::ranges::find(owners, name, &Owner::name);
  return found == owners.end() ? nullptr : &*found;
}

}  // namespace ackcheck
