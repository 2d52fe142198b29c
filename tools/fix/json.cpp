#include "properties/render/json.hpp"

#include <ackcheck/fix/fix.hpp>
#include <ackcheck/traces/wording.hpp>

namespace ackcheck {
namespace {

Json to_json(const Fix& fix) {
  Json json = {
      {"set", overrides_of(fix.changes)}, {"proved", fix.gaps.empty()}, {"breaks", Json::array()}};
  for (const auto& words : policy_commands(fix.changes))
    json["rabbitmqctl"].push_back(shell_command(words));
  for (const Change& change : fix.changes) json["changes"].push_back(to_json(change));
  for (const Effect& effect : fix.effects) {
    const std::string name(name_of(effect.guarantee));
    json["guarantees"][name] = {{"before", name_of(effect.before)},
                                {"after", name_of(effect.after)}};
    if (effect.breaks()) json["breaks"].push_back(name);
  }
  return json;
}

}  // namespace

std::string fix_json(const Design& design, const FixReport& report, const RenderOptions& options) {
  Json json = {{"fixes", Json::array()},
               {"search",
                {{"complete", report.is_complete},
                 {"designs", report.designs},
                 {"depth", report.depth},
                 {"parts", report.paths},
                 {"tried", report.tried}}},
               {"before", to_json(design, report.before, options)}};
  for (const Fix& fix : report.fixes) json["fixes"].push_back(to_json(fix));
  json["beyond"] = Json::array();
  for (const Finding& finding : report.beyond) json["beyond"].push_back(to_json(finding, {}));
  return text_of(json);
}

}  // namespace ackcheck
