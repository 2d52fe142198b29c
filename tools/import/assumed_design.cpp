#include <ackcheck/import/assumed_design.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "bare_export.hpp"
#include "made_up_clients.hpp"

namespace ackcheck {

Design load_design_or_export(const std::filesystem::path& path, const Overrides& overrides) {
  formats::Node document = formats::load_document(path);
  if (!is_definitions(document)) return design_from(std::move(document), overrides);

  const formats::Definitions definitions(std::move(document));
  Overrides rest = overrides;
  const formats::VirtualHost* named = take_vhost(definitions, rest);
  const formats::VirtualHost& vhost = named != nullptr ? *named : definitions.largest();
  if (vhost.queues.empty()) throw InputError(definitions.at(), "the export has no queues");
  // The version decides what the policies come to. A queue's change must not change the clients.
  Overrides of_broker;
  std::ranges::copy_if(rest, std::back_inserter(of_broker),
                       [](const std::string& change) { return change.starts_with("broker"); });
  Design design = design_on(definitions, vhost, assumed_bounds(definitions), of_broker);
  add_clients(design, {}, nullptr, definitions.at());
  design.notes.push_back(
      {"assumed-clients",
       "an export has no clients, so the best that anyone could write are assumed, on " +
           counted(design.broker.nodes, "node") + " and for the virtual host " +
           printable(vhost.name) + " alone; `ackcheck import` makes a design that you can correct",
       definitions.at()});
  return rest.empty() ? design : with_overrides(design, rest);
}

}  // namespace ackcheck
