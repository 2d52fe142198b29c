// Checks a definitions export that has no design: what its topology can lose even with the best
// clients (docs/importing.md).
#pragma once

#include <ackcheck/model/formats/definitions.hpp>
#include <ackcheck/properties/check.hpp>
#include <ackcheck/properties/overview.hpp>

namespace ackcheck {

struct SurveyOptions {
  Overrides overrides;  // One for a queue or exchange goes to each virtual host that has it.
  std::function<void(Design&)> set_bounds;  // Called on the design of each virtual host.
  CheckOptions search;
};

struct Survey {
  Design bounds;  // Only the broker and the check.
  Report report;  // One finding for each cause, with the most actionable first.
  Overview overview;
};

Survey survey(const formats::Definitions& definitions, const SurveyOptions& options = {});

}  // namespace ackcheck
