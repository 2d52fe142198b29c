#include "outcome.hpp"

#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <utility>

namespace ackcheck::conformance {
namespace {

using Words = std::vector<std::string>;

std::string times(std::string_view what, std::ptrdiff_t count) {
  if (count == 1) return std::string(what);
  return count == 2 ? fmt::format("{} twice", what) : fmt::format("{} {} times", what, count);
}

// Such as "sent twice, confirmed and processed from jobs".
std::string history_of(const std::vector<Move>& moves, MessageNumber message) {
  Words steps;
  bool in_commit = false;
  for (const Move& move : moves) {
    for (const Event& client_event : move.client_events) {
      using enum EventKind;
      if (client_event.kind == Committed && std::exchange(in_commit, false))
        steps.emplace_back("committed");
      if (client_event.message != message) continue;
      const bool by_producer = move.actor.kind == ActorKind::Producer;
      if (client_event.kind == Published) steps.emplace_back(by_producer ? "sent" : "passed on");
      if (client_event.kind == NotConnected) steps.emplace_back("left without a connection");
      in_commit |= client_event.kind == Published && by_producer;
      if (client_event.kind == Processed)
        steps.push_back("processed from " + client_event.other.name);
      if (client_event.kind == SettlementSent) {
        steps.emplace_back(client_event.step == StepKind::Requeue  ? "requeued"
                           : client_event.step == StepKind::Reject ? "rejected"
                                                                   : "acked");
      }
      if (EnumSet{Returned, Confirmed, Nacked}.contains(client_event.kind)) {
        steps.emplace_back(name_of(client_event.kind));
      }
    }
  }
  Words counted_steps;
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    if (std::find(steps.begin(), step, *step) != step) continue;
    counted_steps.push_back(times(*step, std::ranges::count(steps, *step)));
  }
  return steps.empty() ? "never sent" : listed(counted_steps);
}

std::string whereabouts_of(const Contents& contents, MessageNumber message, bool restarted) {
  Words queues;
  for (const auto& [queue, messages] : contents) {
    const auto copies = std::ranges::count(messages, message);
    if (copies > 0) queues.push_back(times(queue, copies));
  }
  const std::string where = queues.empty() ? "is in no queue" : "is in " + listed(queues);
  return restarted ? where + " after the restart" : where;
}

}  // namespace

Contents contents_after(const Run& run) {
  Contents contents;
  for (const RunStep& step : run.steps) {
    for (const QueueContents& queue : step.changed) {
      std::vector<MessageNumber>& messages = contents[queue.queue] = {};
      for (const QueuedMessage& queued : queue.head) {
        // No client can see a dead letter that a queue holds.
        if (queued.status != QueuedMessage::Status::DeadLetter) messages.push_back(queued.message);
      }
    }
  }
  return contents;
}

std::string outcome_of(const std::vector<Move>& moves, const Contents& contents,
                       MessageNumber culprit, Guarantee guarantee) {
  MessageNumber last = culprit;
  Words order;
  for (const Move& move : moves) {
    for (const Event& client_event : move.client_events) {
      if (culprit == 0) last = std::max(last, client_event.message);
      if (client_event.kind == EventKind::Processed)
        order.push_back(fmt::format("m{}", client_event.message));
    }
  }
  const bool restarted = std::ranges::any_of(moves, downs_a_node, &Move::action);
  Words parts;
  for (MessageNumber message = std::max(culprit, 1U); message <= last; ++message) {
    parts.push_back(fmt::format("m{} was {}, and {}", message, history_of(moves, message),
                                whereabouts_of(contents, message, restarted)));
  }
  if (guarantee == Guarantee::InOrder)
    parts.push_back("the order of processing was " + joined(order));
  return parts.empty() ? "nothing was sent" : joined(parts, "; ");
}

}  // namespace ackcheck::conformance
