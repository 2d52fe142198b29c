#include "json.hpp"

#include <ackcheck/model/effective.hpp>
#include <ackcheck/traces/wording.hpp>

#include "text.hpp"

namespace ackcheck {
namespace {

void add_location(Json& json, const Location& at) {
  if (at.file.empty()) return;
  json["file"] = at.file;
  json["line"] = at.line;
}

Json fault_count(unsigned faults) {
  return faults == kUnlimited ? Json("unlimited") : Json(faults);
}

Json to_json(const Stats& stats) {
  return {{"states", stats.states},
          {"transitions", stats.transitions},
          {"runs", stats.runs},
          {"steps", stats.steps},
          {"seconds", stats.seconds}};
}

Json to_json(const GuaranteeReport& report, const RenderOptions& options) {
  Json findings = Json::array();
  for (const Finding& finding : report.findings) {
    findings.push_back(to_json(finding, options.links_of(finding)));
    for (const Occurrence& it : options.overview.of(finding.trace.violation)) {
      const Violation here{finding.trace.violation.cause, {ActorKind::Queue, it.queue}};
      add_location(
          findings.back()["queues"].emplace_back(Json{
              {"id", here.id()}, {"name", it.queue}, {"vhost", it.vhost}, {"remarks", it.remarks}}),
          it.at);
    }
  }
  return {{"verdict", name_of(report.verdict)},
          {"findings", std::move(findings)},
          {"gaps", report.gaps},
          {"faults-covered", report.faults_covered ? fault_count(*report.faults_covered) : Json()},
          {"endings", names_of(report.endings.values())},
          {"unreached", report.unreached},
          {"reaches-no-consumer", report.reaches_no_consumer},
          {"reductions", report.reductions},
          {"stats", to_json(report.stats)}};
}

Json to_json(const std::optional<Latency>& latency) {
  if (!latency) return {};
  return {
      {"p50", latency->p50}, {"p95", latency->p95}, {"p99", latency->p99}, {"max", latency->max}};
}

Json to_json(const Toll& toll) { return {{"mean", toll.mean}, {"most", toll.most}}; }

}  // namespace

Json to_json(const Change& change) {
  Json json = {{"what", change.what}, {"set", overrides_of({change})}, {"effort", change.effort}};
  for (const Edit& edit : change.edits) {
    json["edits"].push_back({{"path", edit.path}, {"value", edit.value}});
    add_location(json["edits"].back(), edit.origin.at);
  }
  return json;
}

Json to_json(const Finding& finding, const FindingLinks& links) {
  const Violation& violation = finding.trace.violation;
  Json json = {{"id", violation.id()},
               {"cause", name_of(violation.cause)},
               {"title", row_of(violation.cause).title},
               {"place", {{"kind", name_of(violation.place.kind)}, {"name", violation.place.name}}},
               {"faults", names_of(finding.faults)},
               {"steps", finding.trace.steps.size()}};
  add_location(json, finding.at);
  if (finding.trace.loop_start) json["loop-start"] = *finding.trace.loop_start;
  if (finding.trace.seed) json["seed"] = *finding.trace.seed;
  if (finding.accepted) json["accepted"] = *finding.accepted;
  for (const auto& [key, link] : {std::pair("trace", links.trace),
                                  {"chart", links.chart},
                                  {"dot", links.dot},
                                  {"replay", links.replay},
                                  {"simulate", links.simulate}}) {
    if (!link.empty()) json[key] = link;
  }
  const std::vector<Change> remedies = remedies_for(*finding.trace.design, finding);
  if (!remedies.empty()) json["remedy"] = to_json(remedies.front());
  for (const StoryLine& line : story_of(finding.trace, finding.run)) {
    json["story"].push_back((line.number == 0 ? "" : std::to_string(line.number) + ". ") +
                            line.text);
  }
  return json;
}

Json to_json(const Design& design, const Report& report, const RenderOptions& options) {
  Json json = {{"verdict", name_of(report.verdict())}, {"guarantees", Json::object()}};
  for (const GuaranteeReport& guarantee : report.guarantees) {
    json["guarantees"][std::string(name_of(guarantee.guarantee))] = to_json(guarantee, options);
  }
  json["bounds"] = {{"broker-version", name_of(design.broker.version)},
                    {"nodes", design.broker.nodes},
                    {"messages", design.check.messages},
                    {"max-faults", fault_count(design.check.max_faults)},
                    {"faults", names_of(faults_of(design.check).values())},
                    {"faults-left-out", names_of(faults_left_out(design))}};
  json["assumptions"] = report.assumptions;
  json["warnings"] = Json::array();
  for (const Warning& warning : report.warnings) {
    json["warnings"].push_back({{"id", warning.id}, {"text", warning.text}});
    add_location(json["warnings"].back(), warning.at);
  }
  json["stats"] = to_json(report.stats);
  return json;
}

// A file's name need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string report_json(const Design& design, const Report& report, const RenderOptions& options) {
  return text_of(to_json(design, report, options));
}

std::string estimate_json(const Estimate& estimate) {
  Json faults = Json::object();
  for (const FaultCost& cost : estimate.faults) {
    faults[std::string(name_of(cost.fault))] = {{"strikes", cost.strikes},
                                                {"lost", to_json(cost.lost)},
                                                {"duplicated", to_json(cost.duplicated)},
                                                {"reported", to_json(cost.reported)},
                                                {"stalls", cost.stalls}};
  }
  const auto& [published, processed] = estimate.throughput;
  const Json throughput = {{"published", published}, {"processed", processed}};
  return text_of({{"estimate",
                   {{"complete", estimate.is_complete},
                    {"gaps", estimate.is_complete ? Json::array() : Json::array({estimate.gap})},
                    {"throughput", estimate.has_throughput ? throughput : Json()},
                    {"latency-ms",
                     {{"confirmed", to_json(estimate.until_confirmed)},
                      {"processed", to_json(estimate.until_processed)}}},
                    {"faults", faults}}},
                  {"stats", to_json(Stats{.runs = estimate.runs,
                                          .steps = estimate.steps,
                                          .seconds = estimate.seconds})}});
}

std::string replay_json(const Trace& trace, const Replay& replay, const RenderOptions& options) {
  constexpr auto kResults =
      std::to_array({"reproduced", "not-reproduced", "diverged", "unfinished"});
  Json json = to_json(*trace.design, report_of(replay), options);
  json["replay"] = {{"id", trace.violation.id()},
                    {"result", kResults.at(static_cast<std::size_t>(replay.result))},
                    {"steps-played", replay.run.steps.size()}};
  return text_of(json);
}

}  // namespace ackcheck
