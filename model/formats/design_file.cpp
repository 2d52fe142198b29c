#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <unordered_map>

#include "host_topology.hpp"
#include "overrides.hpp"
#include "parsing.hpp"

namespace ackcheck::formats {
namespace {

// These sections decide how an export is read, so they are overridden before it is.
bool is_early(const Override& change) {
  const std::string section = change.section();
  return section == "definitions" || section == "vhost" || section == "broker";
}

enum class Phase : std::uint8_t { Early, Late };

void apply(Node& tree, const Overrides& overrides, Phase phase) {
  const std::string file = tree.origin().at.file;
  for (const std::string& text : overrides) {
    const Override change(text, file);
    if (is_early(change) == (phase == Phase::Early)) change.apply(tree);
  }
}

Node* value_of(Node& map, std::string_view key) {
  Node* member = member_of(map, key);
  return member == nullptr || member->kind == Node::Kind::Null ? nullptr : member;
}

// Gives `own` those keys of `base` that it lacks.
void fill_in(Node& own, Node base) {
  if (own.is_nothing()) own.kind = Node::Kind::Map;
  if (!own.is_map()) return;  // Reading it will fail.
  for (Node& member : base.items) {
    if (member_of(own, member.key) == nullptr) own.items.push_back(std::move(member));
  }
}

// Puts the exchanges or queues of an export under those of the design.
void underlay(Node& tree, Node section) {
  Node* own = member_of(tree, section.key);
  if (own == nullptr) own = &tree.add(section.key, {});
  if (own->is_nothing()) own->kind = Node::Kind::Map;
  if (!own->is_map()) return;
  own->stamp(tree.origin());
  std::unordered_map<std::string, std::size_t> indexes;
  for (const Node& entry : section.items) indexes.emplace(entry.key, indexes.size());
  for (Node& entry : own->items) {
    const auto [found, is_new] = indexes.emplace(entry.key, indexes.size());
    if (is_new) section.items.emplace_back();
    Node& slot = section.items[found->second];
    if (!is_new) {
      entry.relabel("", slot.origin().policy);
      fill_in(entry, std::move(slot));
    }
    slot = std::move(entry);
  }
  own->items = std::move(section.items);
}

Design finish(Node tree, const Overrides& overrides, std::vector<Warning> notes) {
  apply(tree, overrides, Phase::Late);
  Design design = design_of(tree);
  tree = {};
  design.notes = std::move(notes);
  validate(design);
  return design;
}

Design finish_on(const Definitions& definitions, const VirtualHost& vhost, Node tree,
                 const Overrides& overrides, std::vector<Warning> notes) {
  if (member_of(tree, "broker") == nullptr) tree.add("broker", Node::map()).stamp(tree.origin());
  Node& broker = *member_of(tree, "broker");
  std::erase_if(broker.items, [](const Node& member) {
    return member.key == "version" && member.kind == Node::Kind::Null;
  });
  Node defaults = Node::map();
  defaults.add("version", definitions.version());
  fill_in(broker, std::move(defaults));

  Node only_broker = Node::map();
  only_broker.items = {broker};
  Node topology = topology_of(vhost, design_of(only_broker).broker.version, notes);
  for (Node& section : topology.items) underlay(tree, std::move(section));
  return finish(std::move(tree), overrides, std::move(notes));
}

void refuse_other_files(const Node& document) {
  if (document.text.find("spring.") != std::string::npos ||
      std::ranges::any_of(document.items,
                          [](const Node& it) { return it.key.starts_with("spring"); })) {
    document.fail("this looks like Spring configuration; `ackcheck import` makes a design from it");
  }
  if (!document.is_map()) document.fail("a design is a map with keys such as queues and producers");
  if (document.find("steps") != nullptr && document.find("design") != nullptr) {
    document.fail("this looks like a trace; `ackcheck replay` plays it");
  }
  if (is_definitions(document)) {
    document.fail(
        "this looks like a definitions export. In a design, queues and exchanges are maps "
        "by name; `ackcheck import` makes a design from an export");
  }
}

Definitions read_definitions(const Node& path, const std::string& design_file) {
  const std::filesystem::path file =
      std::filesystem::path(design_file).parent_path() / path.as_text();
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) {
    path.fail("cannot read the definitions " + in_quotes(file.string()) + ": " +
              (error ? error.message() : "it is not a file"));
  }
  const Input input = read_input(file == "-" ? "./-" : file);
  return Definitions(parse_json(input.text, input.name));
}

}  // namespace

Design design_on(const Definitions& definitions, const VirtualHost& vhost, Node tree,
                 const Overrides& overrides) {
  tree.stamp({definitions.at()});
  apply(tree, overrides, Phase::Early);
  return finish_on(definitions, vhost, std::move(tree), overrides, {});
}

Design design_from(Node document, const Overrides& overrides) {
  refuse_other_files(document);
  std::erase_if(document.items, [](const Node& member) {
    return member.key.starts_with("x-") || member.key == "$schema";
  });
  apply(document, overrides, Phase::Early);
  const Node* path = value_of(document, "definitions");
  const Node* vhost = value_of(document, "vhost");
  if (path == nullptr) {
    if (vhost != nullptr) vhost->fail("vhost picks from an export, so it needs definitions");
    return finish(std::move(document), overrides, {});
  }
  const Definitions definitions = read_definitions(*path, document.origin().at.file);
  std::vector<Warning> notes;
  const VirtualHost& picked = definitions.pick(vhost, notes);
  return finish_on(definitions, picked, std::move(document), overrides, std::move(notes));
}

}  // namespace ackcheck::formats

namespace ackcheck {

Design load_design(const std::filesystem::path& path, const Overrides& overrides) {
  return formats::design_from(formats::load_document(path), overrides);
}

Design parse_design(std::string_view text, const std::string& file, const Overrides& overrides) {
  return formats::design_from(formats::parse_document(text, file), overrides);
}

Design with_overrides(const Design& design, const Overrides& overrides) {
  formats::Node tree = formats::tree_of(design);
  const std::string file = design.producers.empty() ? "" : design.producers.front().at.file;
  tree.stamp({{file.empty() ? "<design>" : file, 1}});
  Design changed = formats::design_from(std::move(tree), overrides);
  changed.notes = design.notes;
  return changed;
}

std::string write_design(const Design& design) { return to_yaml(formats::tree_of(design)); }

}  // namespace ackcheck
