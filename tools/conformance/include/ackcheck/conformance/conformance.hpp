// The direction that catches a false "holds": whatever a real broker does under random designs and
// schedules must be a behaviour of the model.
#pragma once

#include <ackcheck/conformance/installation.hpp>
#include <ackcheck/model/plan.hpp>
#include <chrono>
#include <functional>

namespace ackcheck::conformance {

struct Mismatch {
  std::uint64_t seed = 0;
  std::string what;
  Design design;
  std::vector<std::string> record;  // The moves, and what the clients heard.
};

struct CampaignOptions {
  std::uint64_t seed = 1;  // The schedules use seed, seed + 1, ...
  std::uint64_t schedules = 100;
  unsigned nodes = 1;
  bool stops_at_difference = false;
  // How long the broker may take to do what the model says is due.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  // Changes the model, and not the broker. For showing that a campaign can fail.
  std::function<void(Plan&)> alter_model;
  std::function<void(const Mismatch&)> on_mismatch;  // Called as each is found.
};

struct Campaign {
  std::string version;  // Of the broker.
  std::uint64_t schedules = 0;
  std::uint64_t cut_short = 0;  // Of those, where too many states fit, or the broker never rests.
  std::map<ActionKind, std::uint64_t> moves;
  std::map<std::string, std::uint64_t> observations;  // By kind, such as "redelivered".
  std::vector<Mismatch> mismatches;
};

// Starts a broker of its own. Throws StagingError and Interrupted.
Campaign run_campaign(const Installation& installation, const CampaignOptions& options);

}  // namespace ackcheck::conformance
