#include <ackcheck/traces/wording.hpp>

#include "backstop.hpp"
#include "commands.hpp"
#include "findings.hpp"
#include "output.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

// Long runs come in smaller numbers, so that the default ends well within the time limit.
constexpr std::uint64_t kMessagesByDefault = 2'000'000;

constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();

struct SimulateJob : Job {
  SimulateOptions simulation;
  std::optional<std::uint64_t> runs;
  bool is_timed = false;
};

void take_shard(SimulateOptions& options, const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw BadValue("expected K/N, such as 2/8");
  options.shards = whole_number(text.substr(slash + 1), 1, kUnlimited);
  options.shard = whole_number(text.substr(0, slash), 1, options.shards) - 1;
}

RenderOptions seed_commands(const Job& job, const Report& report) {
  RenderOptions options;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    for (const Finding& finding : guarantee.findings) {
      if (!finding.trace.seed) continue;
      std::vector<std::string> words = job.command("simulate");
      words.insert(words.end(), {"--seed", std::to_string(*finding.trace.seed), "--runs", "1"});
      options.links[finding.trace.violation.id()].simulate = shell_command(words);
    }
  }
  return options;
}

Exit run_timed(const SimulateJob& job) {
  if (job.format == Format::Junit || job.simulation.shards > 1) {
    throw InputError(command_line(),
                     "--timed gives estimates, so it has no JUnit format and no shards");
  }
  const Design design = job.design();
  EstimateOptions options{
      .seed = job.simulation.seed, .messages = job.messages, .limits = job.search.limits};
  options.runs = job.runs.value_or(options.runs);
  const Estimate result = watched(options.limits, "run", [&] { return estimate(design, options); });
  print(job.format == Format::Json ? estimate_json(result) : estimate_text(design, result));
  return result.is_complete ? Exit::Ok : Exit::Inconclusive;
}

Exit run(SimulateJob& job) {
  arm_backstop(job.search.limits);
  if (job.is_timed) return run_timed(job);
  const Design design = job.design();
  SimulateOptions& options = job.simulation;
  const std::uint64_t messages = std::uint64_t{design.check.messages} * design.producers.size();
  options.runs = job.runs.value_or(
      std::clamp<std::uint64_t>(kMessagesByDefault / (messages + 1), 1, options.runs));
  options.limits = job.search.limits;
  const Report report = watched(options.limits, "run", [&] { return simulate(design, options); });
  return conclude(job, report, renderer(job.format, design, report), seed_commands(job, report));
}

}  // namespace

Command simulate_command() {
  const auto job = std::make_shared<SimulateJob>();
  SimulateJob& chosen = *job;
  SimulateOptions& simulation = job->simulation;
  std::vector<Option> options = design_options(*job, {Format::Text, Format::Json, Format::Junit});
  options.insert(
      options.end(),
      {{"--seed", "S",
        "The runs use the seeds S, S+1, ... [" + std::to_string(simulation.seed) + "]",
        [&](const std::string& text) { simulation.seed = whole_number(text, 0, kLargest); }},
       {"--runs", "N",
        "How many runs [" + std::to_string(simulation.runs) + ", or fewer if they are long]",
        [&](const std::string& text) { chosen.runs = whole_number(text, 1, kLargest); }},
       {"--shard", "K/N", "Take only the Kth of every N seeds, to share the runs among machines",
        [&](const std::string& text) { take_shard(simulation, text); }},
       {"--timed", "",
        "Estimate throughput, latency and the toll of each fault, from the design's timing",
        [&](const std::string&) { chosen.is_timed = true; }}});
  return {"simulate",
          "Try seeded random runs, for designs or message counts too large to check",
          {"ackcheck simulate orders.yaml --runs 100000 --messages 50 --max-faults 10",
           "ackcheck simulate orders.yaml --seed 4711 --runs 1",
           "ackcheck simulate orders.yaml --runs 1000000 --shard 2/8",
           "ackcheck simulate orders.yaml --timed --set timing.disk-sync=1"},
          std::move(options),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
