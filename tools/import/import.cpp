#include <fmt/format.h>

#include <ackcheck/import/import.hpp>
#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <algorithm>

#include "made_up_clients.hpp"
#include "spring_clients.hpp"

namespace ackcheck {
namespace {

using formats::Definitions;
using formats::Node;

// A design, and the comments that go with it.
struct Draft {
  Design design;
  std::vector<std::string> heading;
  formats::Comments comments;
};

std::optional<Definitions> definitions_in(const formats::Input& file) {
  if (!formats::looks_like_json(file.text, file.name)) return std::nullopt;
  Node document = formats::parse_json(file.text, file.name);
  const bool is_spring = std::ranges::any_of(
      document.items, [](const Node& member) { return member.key.starts_with("spring"); });
  if (is_spring) return std::nullopt;
  return Definitions(std::move(document));
}

const formats::VirtualHost& pick_vhost(const Definitions& definitions, const ImportOptions& options,
                                       const std::optional<std::string>& of_spring, Draft& draft) {
  if (options.vhost) return definitions.named(*options.vhost);
  const auto& all = definitions.vhosts();
  const auto usual = std::ranges::find(all, of_spring.value_or("/"), &formats::VirtualHost::name);
  const bool has_usual = usual != all.end() && !usual->queues.empty();
  if (of_spring && !has_usual) {
    draft.heading.push_back("The export has no queue in the application's virtual host " +
                            in_quotes(*of_spring) + ".");
  }
  const formats::VirtualHost& picked = has_usual ? *usual : definitions.largest();
  for (const formats::VirtualHost& other : all) {
    if (&other == &picked) continue;
    draft.heading.push_back(
        fmt::format("The virtual host {} is left out; see --vhost.", in_quotes(other.name)));
  }
  return picked;
}

void add_topology(const Definitions& definitions, const formats::VirtualHost& vhost, Draft& draft) {
  draft.design = design_on(definitions, vhost, assumed_cluster(definitions), {});
  draft.heading.push_back(
      fmt::format("The topology is that of the virtual host {}, with its policies resolved.",
                  in_quotes(vhost.name)));
  for (const Warning& note : draft.design.notes)
    draft.heading.push_back("Note: " + note.text + ".");
  draft.comments[{"broker", "nodes"}] = "An export does not say how many nodes there are.";
  if (definitions.version().is_nothing())
    draft.comments[{"broker", "version"}] = "The export names no version.";
  const auto cite_policies = [&](const char* section, const auto& owner) {
    for (const auto& [key, origin] : owner.origins) {
      if (!origin.policy || key.empty()) continue;
      draft.comments[{section, owner.name, key}] = "From " + origin.source + ".";
    }
  };
  for (const Exchange& exchange : draft.design.exchanges) cite_policies("exchanges", exchange);
  for (const Queue& queue : draft.design.queues) cite_policies("queues", queue);
}

void add_stand_in_queue(const Producer& producer, Draft& draft) {
  const std::string& key = producer.keys.front();
  Queue queue{
      .name = producer.exchange.empty() && !key.empty() && !key.starts_with("amq.") ? key : "work",
      .durable = true};
  if (!producer.exchange.empty()) {
    queue.bindings = {{producer.exchange, key}};
    auto& exchanges = draft.design.exchanges;
    if (std::ranges::count(exchanges, producer.exchange, &Exchange::name) == 0) {
      exchanges.push_back({.name = producer.exchange, .durable = true});
    }
  }
  draft.comments[{"queues", queue.name}] =
      "A stand-in, as `new Queue(name)` declares it; an AnonymousQueue is exclusive, auto-delete "
      "and not durable. Write your own queues here, or import a definitions export as well.";
  draft.design.queues.push_back(std::move(queue));
}

void comment_on_clients(const std::optional<Clients>& spring, const ImportOptions& options,
                        Draft& draft) {
  if (!options.queues.empty()) {
    draft.heading.emplace_back(
        "Only the queues that --queue names have clients, so a verdict covers only those, and "
        "where their dead letters go.");
  } else if (spring && draft.design.consumers.size() > 1) {
    draft.heading.emplace_back(
        "Every work queue has this application's clients. Name its own queues with --queue.");
  }
  const bool has_address = spring && spring->has_address;
  draft.comments[{"producers"}] =
      std::string(has_address ? "The first has the template's default address."
                              : "The keys are made up to match the bindings.") +
      " Write the exchanges and keys that the code uses.";
  if (!spring) {
    draft.heading.emplace_back(
        "An export says nothing about clients, so these are the best that anyone could write. "
        "Change them to what your code does.");
    return;
  }
  draft.heading.emplace_back(
      "What only the code can tell is at its worst, and each comment says what to look for. If the "
      "application defines its own connection factory, template or listener factory, the "
      "properties may not apply at all.");
  for (const auto& [key, text] : spring->producer_comments)
    draft.comments[{"producers", "sender", key}] = text;
  for (const auto& [key, text] : spring->consumer_comments)
    draft.comments[{"consumers", "listener", key}] = text;
}

// A comment needs its key, so such keys are written even where they have their default.
void add_commented_defaults(Node& tree, const formats::Comments& comments) {
  const std::vector<formats::SettingInfo> settings = formats::settings();
  for (const auto& [path, text] : comments) {
    if (path.size() < 2) continue;
    const auto setting = std::ranges::find_if(settings, [&](const formats::SettingInfo& info) {
      return info.section == path.front() && info.name == path.back();
    });
    if (setting == settings.end() || (path.size() == 2 && path.front() != "broker")) continue;
    if (tree.find(path.front()) == nullptr && path.size() == 2) {
      tree.items.insert(tree.items.begin(), Node{.kind = Node::Kind::Map, .key = path.front()});
    }
    Node* owner = tree.find(path.front());
    if (owner != nullptr && path.size() == 3) owner = owner->find(path[1]);
    if (owner == nullptr || owner->find(path.back()) != nullptr) continue;
    owner->add(path.back(), formats::parse_yaml(setting->default_value, {}).front());
  }
}

std::string text_of(Draft draft, const Location& at) {
  Node tree = formats::tree_of(draft.design);
  tree.stamp({at});
  add_commented_defaults(tree, draft.comments);
  formats::design_from(tree, {});  // Names from the files may be ones that the broker refuses.
  draft.comments[{}] = fmt::format("{}", fmt::join(draft.heading, "\n"));
  return to_yaml(tree, draft.comments);
}

}  // namespace

std::string import_design(const std::vector<formats::Input>& files, const ImportOptions& options) {
  std::optional<Definitions> definitions;
  std::vector<formats::Input> spring_files;
  Draft draft{.heading = {"Imported by ackcheck."}};
  for (const formats::Input& file : files) {
    std::optional<Definitions> read = definitions_in(file);
    if (read && definitions)
      throw InputError({file.name, 1}, "import takes one definitions export at a time");
    if (read) {
      definitions = std::move(read);
    } else {
      spring_files.push_back(file);
    }
  }
  const Location at{files.at(0).name, 1};
  std::optional<Clients> spring;
  std::optional<std::string> spring_vhost;
  if (!spring_files.empty()) {
    const spring::Environment environment(spring_files, options.profiles);
    spring::Settings settings(environment, options.boot);
    spring = clients_of(settings);
    if (definitions) spring_vhost = settings.text("virtual-host");
    std::ranges::copy(environment.remarks(), std::back_inserter(draft.heading));
    std::ranges::copy(settings.remarks(), std::back_inserter(draft.heading));
  }
  if (definitions)
    add_topology(*definitions, pick_vhost(*definitions, options, spring_vhost, draft), draft);
  if (draft.design.queues.empty()) {
    if (!spring) throw InputError(at, "the export has no queues, so there is nothing to import");
    add_stand_in_queue(spring->producer, draft);
  }
  add_clients(draft.design, options.queues, spring ? &*spring : nullptr, at);
  comment_on_clients(spring, options, draft);
  return text_of(std::move(draft), at);
}

}  // namespace ackcheck
