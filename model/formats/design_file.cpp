#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/settings.hpp>

#include "overrides.hpp"

namespace ackcheck {
namespace {

using formats::Node;
using formats::Override;

Design valid_design_of(const Node& tree) {
  Design design = design_of(tree);
  validate(design);
  return design;
}

}  // namespace

Design load_design(const std::filesystem::path& path, const Overrides& overrides) {
  const formats::Input input = formats::read_input(path);
  return parse_design(input.text, input.name, overrides);
}

Design parse_design(std::string_view text, const std::string& file, const Overrides& overrides) {
  Node tree = formats::parse_document(text, file);
  if (!tree.is_map()) tree.fail("a design is a map with keys such as queues and producers");
  std::erase_if(tree.items, [](const Node& member) {
    return member.key.starts_with("x-") || member.key == "$schema";
  });
  for (const std::string& change : overrides) Override(change, file).apply(tree);
  if (const Node* definitions = tree.find("definitions")) {
    definitions->fail("definitions exports cannot be read yet");
  }
  return valid_design_of(tree);
}

Design with_overrides(const Design& design, const Overrides& overrides) {
  const std::string file = design.queues.empty() ? "" : design.queues.front().at.file;
  Node tree = formats::tree_of(design);
  for (const std::string& change : overrides) {
    Override(change, file.empty() ? "<design>" : file).apply(tree);
  }
  Design changed = valid_design_of(tree);
  changed.notes = design.notes;
  return changed;
}

std::string write_design(const Design& design) { return to_yaml(formats::tree_of(design)); }

}  // namespace ackcheck
