#include <fmt/format.h>

#include <ackcheck/import/survey.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/thread_pool.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <deque>

#include "bare_export.hpp"
#include "tally.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostWarningsOfAKind = 8;

// Applies each to the designs that take it. One that none takes is an error.
void override_entries(std::vector<Design>& designs, const Overrides& overrides) {
  for (const std::string& change : overrides) {
    std::size_t refusals = 0;
    for (Design& design : designs) {
      try {
        design = with_overrides(design, {change});
      } catch (const InputError&) {
        if (++refusals == designs.size()) throw;
      }
    }
  }
}

// The design of each virtual host, by its name.
std::vector<std::pair<std::string, Design>> designs_of(const formats::Definitions& definitions,
                                                       const SurveyOptions& options) {
  Overrides overrides = options.overrides;
  std::vector<const formats::VirtualHost*> vhosts = {take_vhost(definitions, overrides)};
  if (vhosts.front() == nullptr) {
    vhosts.clear();
    for (const formats::VirtualHost& vhost : definitions.vhosts()) vhosts.push_back(&vhost);
  }
  if (vhosts.empty()) vhosts = {&definitions.largest()};
  Overrides general;
  Overrides of_entries;
  for (const std::string& change : overrides) {
    if (change.starts_with("producers") || change.starts_with("consumers")) {
      throw InputError(definitions.at(),
                       "--set " + change +
                           ": an export has no clients; `ackcheck import` makes a design that has");
    }
    (change.starts_with("queues.") || change.starts_with("exchanges.") ? of_entries : general)
        .push_back(change);
  }
  std::vector<Design> designs;
  designs.reserve(vhosts.size());
  for (const auto* vhost : vhosts)
    designs.push_back(design_on(definitions, *vhost, assumed_bounds(definitions), general));
  override_entries(designs, of_entries);
  std::vector<std::pair<std::string, Design>> hosts;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    if (options.set_bounds) options.set_bounds(designs[index]);
    hosts.emplace_back(vhosts[index]->name, std::move(designs[index]));
  }
  return hosts;
}

// The probes are small, so each gets one thread. They share the time and the memory.
void run(std::vector<Trial>& trials, const CheckOptions& options, const Budget& budget) {
  const Limits& whole = options.limits;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::uint64_t> states = 0;
  ThreadPool(std::clamp<std::size_t>(trials.size(), 1, budget.threads())).run([&](unsigned member) {
    for (std::size_t index = next++; index < trials.size(); index = next++) {
      Trial& trial = trials[index];
      if (const auto reason = budget.reason_to_stop()) {
        trial.report = report_cut_short(guarantees_of(trial.probe->design), *reason);
        continue;
      }
      Limits share = whole;
      share.threads = 1;
      share.on_progress = nullptr;
      share.time_spent += std::chrono::duration<double>(budget.seconds_used());
      trial.report = check(trial.probe->design, {options.reductions, share});
      states += trial.report.stats.states;
      if (member == 0 && whole.on_progress) whole.on_progress({states});
    }
  });
}

std::vector<Warning> warnings_of(const std::deque<Host>& hosts) {
  std::vector<Warning> warnings;
  std::map<std::string, std::size_t> counts;
  for (const Host& host : hosts) {
    for (Warning& warning : lint(host.design)) {
      if (warning.id == "older-version" && counts.contains(warning.id)) continue;
      if (++counts[warning.id] > kMostWarningsOfAKind) continue;
      if (hosts.size() > 1 && warning.id != "older-version")
        warning.text += " (virtual host " + in_quotes(host.name) + ")";
      warnings.push_back(std::move(warning));
    }
  }
  for (const auto& [id, count] : counts) {
    if (count > kMostWarningsOfAKind) {
      warnings.push_back({id, counted(count - kMostWarningsOfAKind, "more warning") +
                                  " of this kind; a design with `definitions:` shows all"});
    }
  }
  return warnings;
}

std::string census_of(const std::deque<Host>& hosts) {
  std::map<Role, std::size_t> roles;
  std::size_t queues = 0;
  for (const Host& host : hosts) {
    queues += host.design.queues.size();
    for (unsigned queue = 0; queue < host.design.queues.size(); ++queue)
      ++roles[host.roles.role_of(queue)];
  }
  return fmt::format("{} in {}: {} taken for work queues, {} for delay queues, {} for parking",
                     counted(queues, "queue"), counted(hosts.size(), "virtual host"),
                     grouped(roles[Role::Work]), grouped(roles[Role::Delay]),
                     grouped(roles[Role::Parking]));
}

std::vector<std::string> assumptions_of(const formats::Definitions& definitions,
                                        const Design& design) {
  std::vector<std::string> assumed = {
      "the best producers: confirms, mandatory, persistent messages, an outbox, and a key made up "
      "for each binding",
      "the best consumers: ack after processing; on a failure reject if there is a dead-letter "
      "exchange, or else requeue"};
  const auto is_set = [&](const char* key) {
    const auto origin = design.broker.origins.find(key);
    return origin != design.broker.origins.end() && origin->second.source.starts_with("--set");
  };
  if (!is_set("nodes")) {
    assumed.push_back(counted(design.broker.nodes, "node") +
                      ", since an export does not say; change it with --set broker.nodes=N");
  }
  if (!is_set("version") &&
      (definitions.version().is_nothing() || !definitions.version().origin().source.empty())) {
    assumed.push_back(fmt::format(
        "RabbitMQ {}, since the export does not say; change it with --set broker.version=V",
        name_of(design.broker.version)));
  }
  return assumed;
}

}  // namespace

Survey survey(const formats::Definitions& definitions, const SurveyOptions& options) {
  const Budget budget(options.search.limits);
  auto designs = designs_of(definitions, options);
  const Design bounds = {.broker = designs.front().second.broker,
                         .check = designs.front().second.check};
  GuaranteeSet asked;
  for (const auto& [name, design] : designs) asked.insert(guarantees_of(design));
  std::deque<Host> hosts;
  const auto stopped = budget.attempt([&] {
    for (auto& [name, design] : designs) hosts.emplace_back(name, std::move(design));
  });
  if (stopped) return {.bounds = bounds, .report = report_cut_short(asked, *stopped)};
  std::vector<Trial> trials;
  for (const Host& host : hosts) {
    for (const Probe& probe : host.probes.all()) trials.push_back({&host, &probe});
  }
  run(trials, options.search, budget);

  Survey result{.bounds = bounds, .overview = {.subject = census_of(hosts)}};
  Report& report = result.report;
  for (const Guarantee guarantee : asked.values()) {
    Tally tally(guarantee);
    for (const Trial& trial : trials) tally.add(trial);
    for (const Host& host : hosts) tally.add_unknowns(host);
    GuaranteeReport& answer = report.guarantees.emplace_back(tally.finish(result.overview));
    if (trials.empty()) {
      answer = {.guarantee = guarantee,
                .gaps = {"the export has no queues, so nothing was checked"}};
    }
    report.stats.states += answer.stats.states;
    report.stats.transitions += answer.stats.transitions;
  }
  if (const auto reason = budget.attempt([&] { report.warnings = warnings_of(hosts); })) {
    report.warnings = {{"more-warnings", "there may be more warnings: " + *reason}};
  }
  report.assumptions = assumptions_of(definitions, bounds);
  report.stats.seconds = budget.seconds_used();
  return result;
}

}  // namespace ackcheck
