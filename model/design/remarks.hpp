// Pointing a message at one setting of a design.
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/wording.hpp>

namespace ackcheck {

inline std::string title_of(const Broker& /*broker*/) { return "broker"; }
inline std::string title_of(const Check& /*check*/) { return "check"; }
inline std::string title_of(const Timing& /*timing*/) { return "timing"; }
inline std::string title_of(const Exchange& it) { return "exchange " + in_quotes(it.name); }
inline std::string title_of(const Queue& it) { return "queue " + in_quotes(it.name); }
inline std::string title_of(const Producer& it) { return "producer " + in_quotes(it.name); }
inline std::string title_of(const Consumer& it) { return "consumer " + in_quotes(it.name); }

// The key of an item in a list.
inline std::string item_key(std::string_view key, std::size_t index) {
  return std::string(key) + "." + std::to_string(index);
}

// Where the key was set, or else its list, or else its owner.
template <class Owner>
Origin origin_of(const Owner& owner, std::string_view key) {
  auto found = owner.origins.find(key);
  if (found == owner.origins.end()) found = owner.origins.find(key.substr(0, key.find('.')));
  return found == owner.origins.end() ? Origin{owner.at} : found->second;
}

template <class Owner>
Warning remark(std::string id, const Owner& owner, std::string_view key, const std::string& text) {
  const Origin origin = origin_of(owner, key);
  const std::string from = origin.source.empty() ? "" : " (from " + origin.source + ")";
  return {std::move(id), title_of(owner) + from + ": " + text, origin.at};
}

template <class Owner>
[[noreturn]] void refuse(const Owner& owner, std::string_view key, const std::string& cause) {
  const Warning error = remark("", owner, key, cause);
  throw InputError(error.at, error.text);
}

// Calls visit(key, steps) for each list of steps that the consumer spells out.
template <class Visit>
void for_each_step_list(const Consumer& consumer, Visit visit) {
  if (consumer.handler) visit("handler", *consumer.handler);
  visit("on-failure", consumer.on_failure);
  if (consumer.on_redelivered_failure) {
    visit("on-redelivered-failure", *consumer.on_redelivered_failure);
  }
  if (consumer.on_exhausted) visit("on-exhausted", *consumer.on_exhausted);
}

}  // namespace ackcheck
