#include "tally.hpp"

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

struct Rank {
  Cause cause;
  std::string_view setting;  // The start of the keys that have a say in it.
};

// Slips that one line repairs come first, and what takes other queue types or machines comes last.
constexpr auto kRanks = std::to_array<Rank>({
    {Cause::DeadLetterUnroutable, "dead-letter-"},
    {Cause::DeadLetterCycle, "dead-letter-"},
    {Cause::MessageExpired, "message-ttl"},
    {Cause::DroppedHead, "max-length"},
    {Cause::DeliveryLimit, "delivery-limit"},
    {Cause::QueueExpired, "expires"},
    {Cause::TransientQueue, "durable"},
    {Cause::PartialRoute, "bindings"},
    {Cause::AutoDeleted, "auto-delete"},
    {Cause::ExclusiveDeleted, "exclusive"},
    {Cause::DeadLetterRefused, "dead-letter-"},
    {Cause::UnsynchronisedMirror, "ha-"},
    {Cause::NotSynced, "ha-"},
    {Cause::DiskLost, "ha-"},
    {Cause::NotWritten, "type"},
});

std::size_t rank_of(Cause cause, bool is_dead_end) {
  // A route that only a fault takes away is no slip.
  if (cause == Cause::DeadLetterUnroutable && !is_dead_end) return kRanks.size();
  return std::ranges::find(kRanks, cause, &Rank::cause) - kRanks.begin();
}

std::string route_remark(const Host& host, const Queue& queue) {
  const std::string name = queue.dead_letter_exchange.value_or("");
  const Topology& topology = host.roles.topology();
  const unsigned exchange = topology.exchange_index(name);
  const std::string subject = "the dead-letter exchange " + in_quotes(name);
  if (!topology.exchanges()[exchange].exists) return subject + " does not exist";
  if (!name.empty() && !host.roles.has_bindings(exchange)) return subject + " has no bindings";
  return subject + " has no route for " +
         (queue.dead_letter_routing_key ? "the key " + in_quotes(*queue.dead_letter_routing_key)
                                        : "a key that the queue's messages can have");
}

Occurrence occurrence_of(const Host& host, const Queue& queue, Cause cause, std::size_t rank) {
  Occurrence it{.queue = queue.name, .vhost = host.name, .at = queue.at};
  if (cause == Cause::DeadLetterUnroutable) {
    it.remarks = {rank == 0 ? route_remark(host, queue)
                            : "there is a route, but a fault can take its queue or exchange away"};
  }
  if (cause == Cause::PartialRoute) it.remarks = {"an exchange on the way to it is not durable"};
  if (rank == kRanks.size()) return it;
  std::ranges::copy_if(provenance_of(queue), std::back_inserter(it.remarks),
                       [&](const std::string& line) {
                         return line.starts_with(kRanks.at(rank).setting) ||
                                std::ranges::count(queue.hidden_policies, line) > 0;
                       });
  return it;
}

}  // namespace

void Tally::add(const Trial& trial) {
  const Probe& probe = *trial.probe;
  if (!guarantees_of(probe.design).contains(report_.guarantee)) return;
  const auto& answers = trial.report.guarantees;
  const auto answer = std::ranges::find(answers, report_.guarantee, &GuaranteeReport::guarantee);
  report_.stats.states += answer->stats.states;
  report_.stats.transitions += answer->stats.transitions;
  report_.faults_covered = std::min(report_.faults_covered, answer->faults_covered);
  for (const Ending ending : answer->endings.values()) report_.endings.insert(ending);
  has_processed_ |= !answer->processes_nothing;
  if (answer->processes_nothing) {
    gap_if_idle_ = answer->gaps;
  } else if (!trial.host->probes.unknowns().contains(probe.paths.front().front())) {
    for (const std::string& gap : answer->gaps) add_gap(trial, gap);
  }
  for (const Finding& finding : answer->findings) add_finding(trial, finding);
}

void Tally::add_unknowns(const Host& host) {
  for (const auto& [queue, what] : host.probes.unknowns()) {
    // A hundred shovels make one line.
    const std::string kind =
        what.find(" type ") == std::string::npos ? what.substr(0, what.find('"')) : what;
    add_gap(kind, "the model does not cover " + what, {&host, queue});
  }
}

void Tally::add_gap(const std::string& kind, const std::string& text, const Place& place) {
  gaps_.try_emplace(kind, Gap{text, place}).first->second.places.insert(place);
}

void Tally::add_gap(const Trial& trial, const std::string& text) {
  for (const auto& path : trial.probe->paths) add_gap(text, text, {trial.host, path.front()});
}

void Tally::add_finding(const Trial& trial, const Finding& finding) {
  const auto& [cause, actor] = finding.trace.violation;
  const std::vector<Queue>& queues = trial.probe->design.queues;
  // What a client loses counts against the queue that it serves.
  const auto named = std::ranges::find(queues, actor.name, &Queue::name);
  const std::size_t position =
      actor.kind == ActorKind::Queue && named != queues.end() ? named - queues.begin() : 0;
  const std::pair key(rank_of(cause, trial.probe->dead_ends.contains(position)), cause);
  const auto& accepted = trial.host->design.check.accept;
  const auto length = [](const Finding& it) {
    return std::pair(it.faults.size(), it.trace.steps.size());
  };
  for (const auto& path : trial.probe->paths) {
    const Place place{trial.host, path[position]};
    const Violation here{cause, {ActorKind::Queue, place.queue().name}};
    if (std::ranges::count(accepted, here.id(), &Acceptance::finding) > 0) continue;
    Group& group = groups_[key];
    group.places.insert(place);
    if (group.example == nullptr || length(finding) < length(*group.example))
      group.example = &finding;
  }
}

GuaranteeReport Tally::finish(Overview& overview) {
  for (const auto& [key, group] : groups_) {
    auto& occurrences = overview.occurrences[group.example->trace.violation.id()];
    if (occurrences.empty()) report_.findings.push_back(*group.example);
    for (const Place& place : group.places) {
      occurrences.push_back(occurrence_of(*place.host, place.queue(), key.second, key.first));
    }
  }
  for (const auto& [kind, gap] : gaps_) {
    const std::size_t others = gap.places.size() - 1;
    report_.gaps.push_back(
        fmt::format("{} (queue {}{})", gap.text, in_quotes(gap.first.queue().name),
                    others > 0 ? ", and likewise " + grouped(others) + " more" : ""));
  }
  if (!has_processed_ && report_.gaps.empty()) report_.gaps = gap_if_idle_;
  report_.verdict = report_.gaps.empty() ? Verdict::Holds : Verdict::Inconclusive;
  if (!report_.findings.empty()) report_.verdict = Verdict::Violated;
  return std::move(report_);
}

}  // namespace ackcheck
