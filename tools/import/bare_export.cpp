#include "bare_export.hpp"

#include <ackcheck/model/formats/settings.hpp>

namespace ackcheck {

formats::Node assumed_bounds(const formats::Definitions& definitions) {
  Design defaults{.check = {.messages = 1}};
  defaults.check.faults.erase(Fault::UnroutableKey);  // That is a client's slip.
  formats::Node tree = assumed_cluster(definitions);
  tree.items.push_back(*formats::tree_of(defaults).find("check"));
  return tree;
}

const formats::VirtualHost* take_vhost(const formats::Definitions& definitions,
                                       Overrides& overrides) {
  constexpr std::string_view kVhost = "vhost=";
  const auto names_one = [&](const std::string& change) { return change.starts_with(kVhost); };
  const formats::VirtualHost* vhost = nullptr;
  for (const std::string& change : overrides) {
    if (names_one(change)) vhost = &definitions.named(change.substr(kVhost.size()));
  }
  std::erase_if(overrides, names_one);
  return vhost;
}

}  // namespace ackcheck
