#include <ackcheck/import/assumed_design.hpp>
#include <ackcheck/import/import.hpp>
#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "layout.hpp"

namespace ackcheck {
namespace {

using formats::Definitions;

constexpr std::string_view kVhost = "vhost=";

const formats::VirtualHost& vhost_for(const Definitions& definitions, const Overrides& overrides) {
  const auto& all = definitions.vhosts();
  if (all.empty()) throw InputError(definitions.at(), "the export has no queues");
  std::string name =
      std::ranges::max_element(all, {}, [](const auto& host) { return host.queues.size(); })->name;
  for (const std::string& change : overrides) {
    if (change.starts_with(kVhost)) name = change.substr(kVhost.size());
  }
  formats::Node wanted = formats::Node::string(name);
  wanted.stamp({definitions.at()});
  std::vector<Warning> unused;
  return definitions.pick(&wanted, unused);
}

// The topology keeps the places and policies of the export, which an imported design has lost.
void add_best_clients(Design& design, const formats::Input& file, const std::string& vhost) {
  ImportOptions options{.vhost = vhost};
  const Layout layout(design);
  for (unsigned queue = 0; queue < design.queues.size(); ++queue) {
    if (layout.role_of(queue) == Role::Work) {
      options.queues.push_back(design.queues[queue].name);
    }
  }
  Design imported = parse_design(import_design({file}, options), "");
  design.producers = std::move(imported.producers);
  design.consumers = std::move(imported.consumers);
}

}  // namespace

Design load_design_or_export(const std::filesystem::path& path, const Overrides& overrides) {
  const formats::Input file = formats::read_input(path);
  formats::Node document = formats::parse_document(file.text, file.name);
  if (!is_definitions(document)) return design_from(std::move(document), overrides);

  const Definitions definitions(std::move(document));
  const formats::VirtualHost& vhost = vhost_for(definitions, overrides);
  Design design = design_on(definitions, vhost, assumed_cluster(definitions), {});
  add_best_clients(design, file, vhost.name);
  design.check.messages = 1;
  design.check.faults.erase(Fault::UnroutableKey);  // That is a client's slip.
  design.notes.push_back(
      {"assumed-clients",
       "an export has no clients, so the best that anyone could write are assumed, on " +
           counted(design.broker.nodes, "node") + " and for the virtual host " +
           printable(vhost.name) + " alone; `ackcheck import` makes a design that you can correct",
       definitions.at()});
  Overrides rest = overrides;
  std::erase_if(rest, [](const std::string& change) { return change.starts_with(kVhost); });
  return rest.empty() ? design : with_overrides(design, rest);
}

}  // namespace ackcheck
