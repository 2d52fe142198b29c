// Pieces of the JSON report that other documents hold too.
#pragma once

#include <ackcheck/properties/render.hpp>
#include <nlohmann/json.hpp>

namespace ackcheck {

using Json = nlohmann::ordered_json;

Json to_json(const Change& change);
Json to_json(const Finding& finding, const FindingLinks& links);
Json to_json(const Design& design, const Report& report, const RenderOptions& options);
std::string text_of(const Json& json);

}  // namespace ackcheck
