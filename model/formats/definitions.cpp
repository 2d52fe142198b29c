// Sorts the items of an export into virtual hosts.
#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>

#include "export_fields.hpp"
#include "host_topology.hpp"

namespace ackcheck::formats {
namespace {

constexpr auto kSections = std::to_array<std::string_view>(
    {"queues", "exchanges", "bindings", "policies", "parameters", "vhosts", "users"});

// Before 4.0 an object may be written as a list of pairs (E2).
void make_object(Node* node) {
  const auto is_pair = [](const Node& item) {
    return item.is_list() && item.items.size() == 2 && item.items.front().is_scalar();
  };
  if (node == nullptr || !node->is_list() || !std::ranges::all_of(node->items, is_pair)) return;
  node->kind = Node::Kind::Map;
  for (Node& pair : node->items) {
    Node value = std::move(pair.items.back());
    value.key = pair.items.front().text;
    pair = std::move(value);
  }
}

std::vector<Node> take_section(Node& document, std::string_view name) {
  Node* section = document.find(name);
  if (section == nullptr || section->is_nothing()) return {};
  if (!section->is_list()) section->fail(in_quotes(name) + " in an export must be a list");
  for (Node& item : section->items) {
    if (!item.is_map()) item.fail("an item of " + in_quotes(name) + " must be an object");
    for (const char* key : {"arguments", "definition", "value", "metadata"}) {
      make_object(item.find(key));
    }
  }
  return std::move(section->items);
}

// A section that is not read would leave its part of the topology out, with no sign of it.
void refuse_misspelt_sections(const Node& document) {
  const Words sections(kSections.begin(), kSections.end());
  for (const Node& member : document.items) {
    if (!member.is_list() || std::ranges::count(sections, member.key) > 0) continue;
    const auto meant = closest(member.key, sections);
    if (meant && document.find(*meant) == nullptr && member.key != "global_parameters") {
      member.fail("unknown section " + in_quotes(member.key) + did_you_mean(member.key, sections));
    }
  }
}

Node default_queue_type_of(const Node& vhost) {
  // An export has it in the metadata (E4).
  const Node* type = field(map_field(vhost, "metadata"), "default_queue_type");
  if (type == nullptr) type = field(vhost, "default_queue_type");
  return type == nullptr ? Node{} : *type;
}

Node operator_policy_of(const Node& parameter) {
  Node policy = map_field(parameter, "value");
  policy.stamp(parameter.origin());
  make_object(policy.find("definition"));
  policy.add("name", needed_field(parameter, "name"));
  return policy;
}

bool mirrors(const Node& policy) {
  return field(map_field(policy, "definition"), "ha-mode") != nullptr;
}

}  // namespace

bool is_definitions(const Node& document) {
  if (document.find("rabbit_version") != nullptr || document.find("rabbitmq_version") != nullptr) {
    return true;
  }
  const auto has = [&](std::string_view key) { return document.find(key) != nullptr; };
  if (has("producers") || has("consumers") || has("check") || has("broker") || has("definitions")) {
    return false;
  }
  return std::ranges::any_of(kSections, [&](std::string_view name) {
    const Node* section = document.find(name);
    return section != nullptr && section->is_list();
  });
}

Definitions::Definitions(Node document) : at_(document.origin().at) {
  if (!is_definitions(document)) {
    document.fail("this is not a definitions export, which has lists of queues and exchanges");
  }
  refuse_misspelt_sections(document);
  // An export of one virtual host names it once, if at all.
  const std::string only = text_field(document, "original_vhost_name", "/");
  std::map<std::string, VirtualHost> hosts;
  const auto host_of = [&](const Node& item) -> VirtualHost& {
    return hosts[text_field(item, "vhost", only)];
  };
  hosts[only].default_queue_type = default_queue_type_of(document);
  for (const Node& vhost : take_section(document, "vhosts")) {
    hosts[needed_field(vhost, "name").as_text()].default_queue_type = default_queue_type_of(vhost);
  }
  for (const auto& [name, list] : {std::pair{"exchanges", &VirtualHost::exchanges},
                                   {"queues", &VirtualHost::queues},
                                   {"bindings", &VirtualHost::bindings},
                                   {"policies", &VirtualHost::policies}}) {
    for (Node& item : take_section(document, name))
      (host_of(item).*list).push_back(std::move(item));
  }
  for (const Node& parameter : take_section(document, "parameters")) {
    const std::string component = text_field(parameter, "component");
    VirtualHost& host = host_of(parameter);
    if (component == "operator_policy")
      host.operator_policies.push_back(operator_policy_of(parameter));
    if (component == "federation-upstream") host.has_upstreams = true;
    if (component != "shovel") continue;
    host.shovels.push_back(parameter);
    for (const std::string& other : vhosts_of_shovel(parameter)) {
      if (hosts.contains(other)) hosts[other].shovels.push_back(parameter);
    }
  }

  bool has_mirrors = false;
  for (auto& [name, host] : hosts) {
    if (host.queues.empty() && host.exchanges.empty() && host.bindings.empty()) continue;
    host.name = name;
    has_mirrors = has_mirrors || std::ranges::any_of(host.policies, mirrors) ||
                  std::ranges::any_of(host.operator_policies, mirrors);
    has_replicas_ =
        has_replicas_ || has_mirrors || std::ranges::any_of(host.queues, [&](const Node& queue) {
          return type_of(queue, host).text != name_of(QueueType::Classic);
        });
    vhosts_.push_back(std::move(host));
  }
  const Node* version = field(document, "rabbitmq_version");
  if (version == nullptr) version = field(document, "rabbit_version");
  if (version != nullptr) {
    version_ = *version;
  } else if (has_mirrors) {
    // Mirrors ended with 3.13 (C10).
    version_ = Node::string(std::string(name_of(BrokerVersion::V3_13)));
    version_.stamp({at_, "the export's ha-mode policies"});
  }
}

Node assumed_cluster(const Definitions& definitions) {
  Node tree = Node::map();
  tree.add("broker", Node::map()).add("nodes", Node::plain(definitions.has_replicas() ? "3" : "1"));
  return tree;
}

const VirtualHost& Definitions::largest() const {
  static const VirtualHost empty;
  const auto size_of = [](const VirtualHost& host) { return host.queues.size(); };
  return vhosts_.empty() ? empty : *std::ranges::max_element(vhosts_, {}, size_of);
}

const VirtualHost& Definitions::named(const std::string& name) const {
  Node wanted = Node::string(name);
  wanted.stamp({at_});
  std::vector<Warning> none;
  return pick(&wanted, none);
}

const VirtualHost& Definitions::pick(const Node* name, std::vector<Warning>& notes) const {
  if (name == nullptr && vhosts_.size() <= 1) return largest();
  const std::string wanted = name == nullptr ? "/" : name->as_text();
  const auto found = std::ranges::find(vhosts_, wanted, &VirtualHost::name);
  const std::string choices = one_of(names_in(vhosts_));
  if (found == vhosts_.end()) {
    if (name == nullptr)
      throw InputError(at_, "the export has several virtual hosts; set vhost to " + choices);
    name->fail("the export has nothing in the virtual host " + in_quotes(wanted) +
               (choices.empty() ? "" : "; vhost takes " + choices));
  }
  if (name == nullptr) {
    notes.push_back(
        {"default-vhost",
         R"(the export has several virtual hosts, and "/" is taken; vhost takes )" + choices, at_});
  }
  return *found;
}

}  // namespace ackcheck::formats
