#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/settings.hpp>

#include "drawing.hpp"

namespace ackcheck::gen {
namespace {

void draw_check(const Choices& choices, const Constraints& constraints, Check& check) {
  check.guarantees = constraints.guarantees ? *constraints.guarantees
                                            : GuaranteeSet{choices.one<Guarantee>("guarantee", 65)};
  if (!constraints.guarantees) check.guarantees.insert(choices.some<Guarantee>("guarantees", 5));
  check.faults = constraints.faults ? *constraints.faults : choices.some<Fault>("faults", 45);
  check.messages = 1 + choices.number("messages", constraints.most_messages, 75);
  check.max_faults = std::min(1U, constraints.most_faults) +
                     choices.number("max-faults", constraints.most_faults, 75);
}

void draw_scoping(const Choices& choices, Design& design) {
  if (const auto fault = choices.maybe("accepted-fault", 5, Faults::all().values())) {
    design.check.accept.push_back({.fault = fault, .reason = "it is rare"});
  }
  if (!design.queues.empty() && choices.flag("accepted-finding", 5)) {
    const Violation violation = {Cause::TransientMessage,
                                 {ActorKind::Queue, design.queues.front().name}};
    design.check.accept.push_back({.finding = violation.id(), .reason = "it is cheap"});
  }
  if (!choices.flag("timing", 5)) return;
  Overrides timing;
  for (const formats::SettingInfo& setting : formats::settings()) {
    const bool changed = setting.section == "timing" && choices.in("timing").flag(setting.name, 30);
    if (changed) timing.push_back("timing." + std::string(setting.name) + "=7");
  }
  design.timing = parse_design("check: {messages: 1}", "", timing).timing;
}

}  // namespace

Design draw_design(const Choices& choices, const Constraints& constraints) {
  Design design;
  draw_topology(choices, constraints, design);
  draw_clients(choices, constraints, design);
  draw_client_settings(choices, constraints, design);
  draw_check(choices, constraints, design.check);
  if (constraints.features.contains(Feature::Scoping)) draw_scoping(choices, design);
  if (!constraints.features.contains(Feature::PartialRoutes)) close_partial_routes(design);
  return design;
}

}  // namespace ackcheck::gen
