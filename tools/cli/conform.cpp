#include <fmt/format.h>

#include <ackcheck/conformance/conformance.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <cmath>

#include "commands.hpp"
#include "output.hpp"
#include "real_broker.hpp"

namespace ackcheck::cli {
namespace {

constexpr std::uint64_t kMost = 1'000'000'000;

struct Request {
  BrokerPath broker;
  conformance::CampaignOptions options;
};

std::string mismatch_text(const conformance::Mismatch& mismatch) {
  return fmt::format("Seed {}: {}\n{}   What was done, and heard:\n{}\n", mismatch.seed,
                     mismatch.what, write_design(mismatch.design),
                     record_text(mismatch.record, mismatch.record.size()));
}

std::string summary_text(const conformance::Campaign& campaign) {
  std::vector<std::string> moves;
  std::vector<std::string> observations;
  for (const auto& [kind, count] : campaign.moves) {
    moves.push_back(fmt::format("{} {}", name_of(kind), count));
  }
  for (const auto& [kind, count] : campaign.observations) {
    observations.push_back(fmt::format("{} {}", kind, count));
  }
  return fmt::format("Done: {}\nHeard: {}\nRabbitMQ {}: {} ({} cut short), {}\n", joined(moves),
                     joined(observations), campaign.version,
                     counted(campaign.schedules, "schedule"), campaign.cut_short,
                     counted(campaign.mismatches.size(), "difference"));
}

Exit run(const Request& request) {
  return with_broker(request.broker, [&](const conformance::Installation& installation) {
    conformance::CampaignOptions options = request.options;
    options.on_mismatch = [](const conformance::Mismatch& mismatch) {
      print(mismatch_text(mismatch));
    };
    const conformance::Campaign campaign = conformance::run_campaign(installation, options);
    print(summary_text(campaign));
    return campaign.mismatches.empty() ? Exit::Ok : Exit::Violated;
  });
}

}  // namespace

Command conform_command() {
  const auto request = std::make_shared<Request>();
  conformance::CampaignOptions* options = &request->options;
  return {
      .name = "conform",
      .summary = "Test the model against a throwaway RabbitMQ, with random designs and schedules",
      .examples = {"ackcheck conform --broker ~/rabbitmq-4.2.5 --schedules 1000",
                   "ackcheck conform --seed 417 --schedules 1"},
      .options =
          {broker_option(request->broker),
           {"--schedules", "N", "How many, with seeds S, S+1, ... [100]",
            [=](const std::string& value) { options->schedules = whole_number(value, 1, kMost); }},
           {"--seed", "S", "The first seed [1]",
            [=](const std::string& value) { options->seed = whole_number(value, 0, kMost); }},
           {"--nodes", "N", "1, or 3 for a cluster [1]",
            [=](const std::string& value) {
              options->nodes = one_of(value, {"1", "3"}) == 0 ? 1 : 3;
            }},
           {"--patience", "TIME", "How long the broker may take to do what is due [30s]",
            [=](const std::string& value) {
              options->patience = std::chrono::milliseconds(std::llround(seconds(value) * 1000));
            }}},
      .run = [=] { return run(*request); },
      .exits = "0 they agree, 1 they differ, 2 bad usage, 3 it could not be staged",
  };
}

}  // namespace ackcheck::cli
