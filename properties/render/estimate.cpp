#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>

#include "text.hpp"

namespace ackcheck {
namespace {

std::string latency_words(const Latency& latency) {
  return fmt::format("median {} ms, 95% within {} ms, 99% within {} ms", roughly(latency.p50),
                     roughly(latency.p95), roughly(latency.p99));
}

std::string toll_words(const Toll& toll) {
  const std::string mean = roughly(toll.mean);
  return mean == roughly(static_cast<double>(toll.most))
             ? mean
             : fmt::format("{} (up to {})", mean, grouped(toll.most));
}

}  // namespace

std::string roughly(double number) {
  const double rounded = std::stod(fmt::format("{:.2g}", number));
  return rounded < 100 ? fmt::format("{:g}", rounded)
                       : grouped(static_cast<std::uint64_t>(rounded));
}

std::vector<Fact> facts_of(const Design& design, const Estimate& estimate) {
  if (!estimate.has_throughput) return {{"At full speed", {"not estimated: " + estimate.gap}}};
  const auto& [published, processed] = estimate.throughput;
  std::vector<Fact> facts = {
      {"At full speed",
       {fmt::format("{} messages a second published, {} processed", roughly(published),
                    processed > 0 ? roughly(processed) : "none")}}};
  facts.push_back(
      {"Load assumed below",
       {fmt::format("{:g} messages a second from each producer", design.timing.publish_rate)}});
  if (estimate.until_confirmed)
    facts.push_back({"Until confirmed", {latency_words(*estimate.until_confirmed)}});
  if (estimate.until_processed)
    facts.push_back({"Until processed", {latency_words(*estimate.until_processed)}});
  return facts;
}

std::vector<std::array<std::string, 5>> tolls_of(const Estimate& estimate) {
  std::vector<std::array<std::string, 5>> rows = {
      {"One fault", "Lost", "Duplicated", "Reported", ""}};
  for (const FaultCost& cost : estimate.faults) {
    const std::string name(name_of(cost.fault));
    if (cost.strikes == 0) {
      rows.push_back({name, "-", "-", "-", "does not apply to this design"});
    } else {
      rows.push_back({name, toll_words(cost.lost), toll_words(cost.duplicated),
                      toll_words(cost.reported),
                      cost.stalls ? "the system never comes to rest" : ""});
    }
  }
  return rows;
}

std::string timing_words(const Timing& timing) {
  return fmt::format("a round trip of {:g} ms, a disk sync of {:g} ms and {:g} ms of processing",
                     timing.round_trip, timing.disk_sync, timing.processing);
}

std::string estimate_text(const Design& design, const Estimate& estimate) {
  std::string text =
      fmt::format("ESTIMATES from the design's timing: {}\n{}\n", timing_words(design.timing),
                  facts_text(facts_of(design, estimate)));
  for (const auto& [fault, lost, duplicated, reported, remark] : tolls_of(estimate)) {
    std::string line =
        fmt::format("   {:17} {:18} {:18} {:18} {}", fault, lost, duplicated, reported, remark);
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return fmt::format(
      "{}\n{}The counts are means over the runs. A 0 is no proof; `check` gives that. {} in {}.\n",
      text,
      estimate.is_complete ? ""
                           : "It stopped before all faults were tried: " + estimate.gap + ".\n",
      counted(estimate.runs, "run"), duration_words(estimate.seconds));
}

}  // namespace ackcheck
