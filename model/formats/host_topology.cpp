// The ids are rows of docs/broker-behaviour.md.
#include "host_topology.hpp"

#include <fmt/format.h>

#include <ackcheck/model/topology.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "codecs.hpp"
#include "export_fields.hpp"
#include "parsing.hpp"
#include "policies.hpp"
#include "policy_keys.hpp"

namespace ackcheck::formats {
namespace {

constexpr std::size_t kLongestName = 255;

Node& list_in(Node& owner, const char* key) {
  Node* list = owner.find(key);
  return list != nullptr ? *list : owner.add(key, Node::list());
}

void mark_unknown(Node& owner, const std::string& what) {
  if (owner.find("not-modelled") == nullptr) owner.add("not-modelled", Node::string(what));
}

void copy_flag(const Node& item, std::string_view name, Node& owner, const char* key) {
  if (flag_field(item, name)) owner.add(key, needed_field(item, name));
}

bool can_vanish(const Node& queue) {
  return queue.find("auto-delete") != nullptr || queue.find("exclusive") != nullptr ||
         queue.find("expires") != nullptr ||
         (queue.find("durable") == nullptr && queue.find("type") == nullptr);
}

// Of the path of a URI, with its %XX escapes decoded.
std::string last_step_of(std::string_view uri) {
  constexpr int kHexadecimal = 16;
  std::string step(uri.substr(uri.rfind('/') + 1));
  for (auto at = step.find('%'); at != std::string::npos; at = step.find('%', at + 1)) {
    const auto byte = parse_number<unsigned char>(step.substr(at + 1, 2), kHexadecimal);
    if (byte) step.replace(at, 3, 1, static_cast<char>(*byte));
  }
  return step;
}

// The exchanges or the queues, in the order of the file.
class Section {
 public:
  Node* find(const std::string& name) {
    const auto found = index_.find(name);
    return found == index_.end() ? nullptr : found->second;
  }

  Node& add(const std::string& name, const Node& at) {
    if (name.size() > kLongestName) at.fail("a name is longer than the 255 bytes that AMQP allows");
    Node& entry = entries_.emplace_back(
        Node{.kind = Node::Kind::Map, .line = at.line, .key = name, .source = at.source});
    index_.emplace(name, &entry);
    return entry;
  }

  Node take() {
    Node map = Node::map();
    map.items.reserve(entries_.size());
    for (Node& entry : entries_) {
      for (Node& member : entry.items) member.stamp({entry.origin().at});
      map.items.push_back(std::move(entry));
    }
    return map;
  }

 private:
  std::deque<Node> entries_;
  std::unordered_map<std::string, Node*> index_;
};

class Builder {
 public:
  Builder(const VirtualHost& vhost, BrokerVersion version, std::vector<Warning>& notes)
      : vhost_(&vhost), policies_(vhost, version), notes_(&notes) {}

  Node build() {
    for (const Node& item : vhost_->exchanges) add_exchange(item);
    for (const Node& item : vhost_->queues) add_queue(item);
    for (const Node& item : vhost_->bindings) add_binding(item);
    add_built_in_exchanges();
    for (const Node& item : vhost_->exchanges) mark_if_it_can_vanish(item);
    for (const Node& shovel : vhost_->shovels) mark_ends(shovel);
    for (const auto& [text, hit] : hidden_) {
      notes_->push_back(
          {"hidden-policy",
           fmt::format("{}{}: {}", hit.first_owner,
                       hit.count > 1 ? fmt::format(" and {} more", hit.count - 1) : "", text),
           hit.at});
    }
    Node tree = Node::map();
    tree.add("exchanges", exchanges_.take());
    tree.add("queues", queues_.take());
    return tree;
  }

 private:
  struct Hit {
    std::string first_owner;
    Location at;
    std::size_t count = 0;
  };

  void note(const char* id, const Node& at, std::string text) {
    notes_->push_back({id, std::move(text), at.origin().at});
  }

  [[nodiscard]] const Exchange* built_in(const std::string& name) const {
    const auto& all = built_in_.exchanges();
    const auto found =
        std::ranges::find(all, name, [](const auto& node) { return node.declared.name; });
    return found == all.end() ? nullptr : &found->declared;
  }

  // The broker keeps the first of two declarations, and skips names that only it may use.
  bool is_new(Section& section, const Node& item, std::string_view own_prefix) {
    const std::string& name = needed_field(item, "name").as_text();
    if (name.empty() || built_in(name) != nullptr) return false;
    if (name.starts_with("amq.") && !name.starts_with(own_prefix)) {
      note("no-effect", item,
           "the broker skips " + in_quotes(name) + R"(, since it starts with "amq.")");
      return false;
    }
    if (section.find(name) == nullptr) return true;
    note("no-effect", item,
         in_quotes(name) + " is declared again, and the first declaration counts");
    return false;
  }

  Resolved resolve(Node& owner, std::optional<QueueType> type, const Node& arguments) {
    Resolved resolved = policies_.resolve(owner.key, type, arguments);
    for (const std::string& text : resolved.hidden) {
      Hit& hit = hidden_[text];
      if (hit.count++ > 0) continue;
      hit.first_owner = (type ? "queue " : "exchange ") + in_quotes(owner.key);
      hit.at = owner.origin().at;
    }
    if (resolved.policy) owner.relabel("", resolved.policy);
    if (!resolved.tie.empty()) mark_unknown(owner, resolved.tie);
    for (const Node& setting : resolved.settings.items) {
      if (type ? is_queue_setting(setting.key) : setting.key == "alternate-exchange") {
        owner.items.push_back(setting);
      }
      if (setting.key.starts_with("federation-upstream") && vhost_->has_upstreams) {
        mark_unknown(owner, "a federation link, by " + setting.origin().source);
      }
    }
    return resolved;
  }

  void add_exchange(const Node& item) {
    if (!is_new(exchanges_, item, "amq.rabbitmq.")) return;
    Node& exchange = exchanges_.add(text_field(item, "name"), item);
    const Node& arguments = map_field(item, "arguments");
    const std::string type = lower_case(text_field(item, "type", "direct"));
    // A plugin's exchange is given the routing that comes closest, to find the queues behind it.
    const std::string routing =
        type == "x-delayed-message" ? text_field(arguments, "x-delayed-type") : type;
    exchange.add("type", Node::string(from_name<ExchangeType>(routing) ? routing : "fanout"));
    if (!from_name<ExchangeType>(type))
      mark_unknown(exchange, "the exchange type " + in_quotes(type));
    copy_flag(item, "durable", exchange, "durable");
    copy_flag(item, "internal", exchange, "internal");
    resolve(exchange, std::nullopt, arguments);
  }

  // They are left out of an export, but a policy can still match them (E6).
  void add_built_in_exchanges() {
    if (vhost_->policies.empty()) return;
    for (const Topology::ExchangeNode& node : built_in_.exchanges()) {
      const std::string& name = node.declared.name;
      if (name.empty()) continue;
      Node set{.kind = Node::Kind::Map, .key = name};
      set.stamp(vhost_->policies.front().origin());
      resolve(set, std::nullopt, Node::map());
      for (const Node& setting : set.items) exchange_named(name, set).items.push_back(setting);
    }
  }

  void add_queue(const Node& item) {
    if (!is_new(queues_, item, "amq.gen-")) return;
    Node& queue = queues_.add(text_field(item, "name"), item);
    const Node written_type = type_of(item, *vhost_);
    const std::optional<QueueType> known = from_name<QueueType>(written_type.text);
    const QueueType type = known.value_or(QueueType::Classic);
    if (!known) mark_unknown(queue, "the queue type " + in_quotes(written_type.text));
    if (type == QueueType::Classic) {
      copy_flag(item, "durable", queue, "durable");
    } else {
      queue.add("type", written_type);
      if (const Node* durable = field(item, "durable")) queue.add("durable", *durable);
    }
    copy_flag(item, "auto_delete", queue, "auto-delete");
    copy_flag(item, "exclusive", queue, "exclusive");
    const Node& arguments = map_field(item, "arguments");
    copy_flag(arguments, "x-single-active-consumer", queue, "single-active-consumer");
    const Resolved resolved = resolve(queue, type, arguments);
    for (const std::string& text : resolved.hidden) {
      list_in(queue, "hidden-policies").items.push_back(Node::string(text));
    }
    mark_beyond_model(queue, type, resolved.settings);
  }

  static void mark_beyond_model(Node& queue, QueueType type, const Node& settings) {
    for (const Node& setting : settings.items) {
      const std::string& key = setting.key;
      if (type == QueueType::Stream && (key == "max-age" || key == "max-length-bytes")) {
        mark_unknown(queue, "a stream's retention by " + key);
      }
      if (type != QueueType::Classic &&
          (key == "quorum-initial-group-size" || key == "initial-cluster-size") &&
          setting.as_integer() < 3) {
        mark_unknown(queue, "a queue with fewer than three members");
      }
      if (key == "message-deduplication") mark_unknown(queue, "the deduplication plugin");
      if (key == "ha-promote-on-shutdown" && setting.text == "always" &&
          text_field(settings, "ha-promote-on-failure") == "when-synced") {
        mark_unknown(queue, "ha-promote-on-shutdown: always");
      }
    }
  }

  // An internal exchange is left out of an export, though its bindings are not (E1).
  Node& exchange_named(const std::string& name, const Node& at) {
    if (Node* known = exchanges_.find(name)) return *known;
    Node& exchange = exchanges_.add(name, at);
    const Exchange* given = built_in(name);
    exchange.add("type",
                 Codec<ExchangeType>::write(given != nullptr ? given->type : ExchangeType::Fanout));
    exchange.add("durable", Codec<bool>::write(true));
    if (given == nullptr) {
      mark_unknown(exchange, "an exchange that has bindings but is not in the export");
    }
    return exchange;
  }

  void add_binding(const Node& item) {
    const std::string& source = needed_field(item, "source").as_text();
    const std::string& name = needed_field(item, "destination").as_text();
    const Node* kind = field(item, "destination_type");
    const bool to_queue = kind == nullptr || read_word(*kind, {"queue", "exchange"}) == 0;
    const auto is_refused = [&](const std::string& exchange) {
      return exchange.empty() || (exchange.starts_with("amq.") && built_in(exchange) == nullptr &&
                                  !exchange.starts_with("amq.rabbitmq."));
    };
    // The default exchange takes no bindings (P8).
    if (is_refused(source) || (!to_queue && is_refused(name))) return;
    if (to_queue && queues_.find(name) == nullptr) {
      note("dangling-binding", item,
           fmt::format(
               "the binding from {} to the queue {} is left out, since the export lacks that "
               "queue, as it does any exclusive one",
               in_quotes(source), in_quotes(name)));
      return;
    }
    Node& from = exchange_named(source, item);
    Node binding = Node::map();
    binding.add("exchange", Node::string(source));
    binding.add("key", Node::string(text_field(item, "routing_key")));
    if (text_field(from, "type") == name_of(ExchangeType::Headers)) {
      Node headers = map_field(item, "arguments");
      if (std::erase_if(headers.items,
                        [](const Node& value) { return value.is_list() || value.is_map(); }) > 0) {
        mark_unknown(from, "a binding on a header that is a list or a table");
      }
      binding.add("headers", std::move(headers));
    }
    binding.stamp(item.origin());
    Node& destination = to_queue ? *queues_.find(name) : exchange_named(name, item);
    if (!to_queue || !can_vanish(destination)) lasting_.insert(source);
    list_in(destination, "bindings").items.push_back(std::move(binding));
  }

  void mark_if_it_can_vanish(const Node& item) {
    Node* exchange = exchanges_.find(text_field(item, "name"));
    if (exchange != nullptr && flag_field(item, "auto_delete") &&
        !lasting_.contains(exchange->key)) {
      // It would go with its last binding (L11).
      mark_unknown(*exchange, "an auto-delete exchange that can lose its last binding");
    }
  }

  // Either end may be on this broker, whatever its address says.
  void mark_ends(const Node& shovel) {
    const std::string what = "the shovel " + in_quotes(text_field(shovel, "name"));
    for (const Node& member : map_field(shovel, "value").items) {
      Node* end = nullptr;
      if (member.key.ends_with("-queue")) end = queues_.find(member.text);
      if (member.key.ends_with("-address")) {  // AMQP 1.0, as in "/queues/orders".
        end = queues_.find(last_step_of(member.text));
      }
      if (member.key.ends_with("-exchange") && !member.text.empty()) {
        end = built_in(member.text) != nullptr ? &exchange_named(member.text, shovel)
                                               : exchanges_.find(member.text);
      }
      if (end != nullptr) mark_unknown(*end, what);
    }
  }

  const VirtualHost* vhost_;
  Policies policies_;
  std::vector<Warning>* notes_;
  Design nothing_;
  Topology built_in_{nothing_};
  Section exchanges_;
  Section queues_;
  std::unordered_set<std::string> lasting_;  // Exchanges with a binding that stays.
  std::map<std::string, Hit> hidden_;
};

}  // namespace

Node topology_of(const VirtualHost& vhost, BrokerVersion version, std::vector<Warning>& notes) {
  return Builder(vhost, version, notes).build();
}

Node type_of(const Node& queue, const VirtualHost& vhost) {
  const auto is_set = [](const Node* type) {
    return type != nullptr && !type->is_nothing() && type->as_text() != "undefined";
  };
  // The argument may be absent (E3).
  const Node* given = field(map_field(queue, "arguments"), "x-queue-type");
  if (!is_set(given)) given = field(queue, "type");
  const bool takes_default = !is_set(given) && flag_field(queue, "durable") &&
                             !flag_field(queue, "auto_delete") && !flag_field(queue, "exclusive");
  // Only durable queues that stay take the default (L19).
  if (takes_default) given = &vhost.default_queue_type;
  if (!is_set(given)) return Codec<QueueType>::write(QueueType::Classic);
  // Some versions write the name of the module, such as rabbit_quorum_queue.
  Node type = Node::string(boost::erase_last_copy(
      boost::erase_first_copy(lower_case(given->text), "rabbit_"), "_queue"));
  type.stamp({given->origin().at, takes_default ? "the virtual host's default queue type" : ""});
  return type;
}

std::vector<std::string> vhosts_of_shovel(const Node& shovel) {
  std::vector<std::string> names;
  for (const Node& member : map_field(shovel, "value").items) {
    if (!member.key.ends_with("-uri")) continue;
    for (const Node& item : items_of(member)) {
      const std::string uri = item.text.substr(0, item.text.find('?'));
      const bool has_path = std::ranges::count(uri, '/') > 2;
      std::string name = has_path ? last_step_of(uri) : "/";
      if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
    }
  }
  return names;
}

}  // namespace ackcheck::formats
