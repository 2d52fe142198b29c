#include "move.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ackcheck::conformance {
namespace {

auto essence_of(const Event& client_event) {
  const bool stale = client_event.kind == EventKind::SettlementSent && client_event.again;
  return std::tuple_cat(
      std::tie(client_event.kind, client_event.actor, client_event.other, client_event.message,
               client_event.detail, client_event.step, client_event.key, client_event.headers,
               client_event.graceful, client_event.publishing, client_event.awaited),
      std::tuple(stale));
}

bool chooses_which(ActionKind action) {
  using enum ActionKind;
  return EnumSet{Handle, HandleStale, PublishFails, HandlerError, Poison, NoticeDead}.contains(
      action);
}

}  // namespace

bool is_spontaneous(ActionKind action) {
  using enum ActionKind;
  return is_timer(action) ||
         EnumSet{Deliver, DeliverToDead, ForwardDeadLetter, SyncMirrors}.contains(action);
}

bool is_timer(ActionKind action) {
  using enum ActionKind;
  return EnumSet{ExpireMessage, BacklogExpireMessage, ExpireQueue, BacklogExpireQueue,
                 ConsumerTimeout}
      .contains(action);
}

bool downs_a_node(ActionKind action) {
  return row_of(action).subject == Subject::Node && action != ActionKind::Restart;
}

bool is_client_event(const Event& event) {
  using enum EventKind;
  if (event.kind == ChannelClosed) {
    return EnumSet{Detail::NetworkDrop, Detail::ClientCrash, Detail::ClosedByClient,
                   Detail::CommitFailed}
        .contains(event.detail);
  }
  return EnumSet{FaultStruck, Published,  CommitSent, Returned,       Confirmed,   Nacked,
                 Committed,   Subscribed, Processed,  SettlementSent, NotConnected}
      .contains(event.kind);
}

std::optional<Reply> heard_in(const Event& event) {
  using enum EventKind;
  if (event.kind == Delivered) return Reply{Delivered, event.message, event.again};
  if (event.kind == ChannelClosed) return Reply{.kind = ChannelClosed, .why = event.detail};
  if (!EnumSet{Returned, Confirmed, Nacked, Committed}.contains(event.kind)) return std::nullopt;
  return Reply{event.kind, event.message};
}

Move::Move(const NamedStep& step, const std::vector<Event>& events)
    : action(step.action), actor(step.actor) {
  std::ranges::copy_if(events, std::back_inserter(client_events), is_client_event);
  for (const NamedAnswer& answer : step.answers) {
    const bool picks =
        answer.question == Question::WhichHandler || answer.question == Question::WhichDead;
    if (picks && answer.repeat == 0 && chooses_which(action)) which = answer.value;
  }
}

bool Move::is_like(const Move& other) const {
  return action == other.action && actor == other.actor && which == other.which &&
         std::ranges::equal(client_events, other.client_events, {}, essence_of, essence_of);
}

bool operator==(const Move& a, const Move& b) {
  return a.is_like(b) &&
         std::ranges::equal(a.client_events, b.client_events, {}, &Event::count, &Event::count);
}

std::vector<Reply> Move::answers() const {
  std::vector<Reply> answers;
  for (const Event& client_event : client_events) {
    const auto heard = heard_in(client_event);
    if (heard && action == ActionKind::Answer) answers.push_back(*heard);
  }
  return answers;
}

std::string words_for(const Actor& actor) {
  if (actor.kind == ActorKind::Node) return fmt::format("node {}", actor.number);
  return actor.number > 1 ? fmt::format("{} #{}", actor.name, actor.number) : actor.name;
}

std::string words_for(const Reply& heard) {
  if (heard.kind == EventKind::ChannelClosed) return fmt::format("closed ({})", name_of(heard.why));
  if (heard.kind == EventKind::Committed) return "committed";
  return fmt::format("m{} {}", heard.message,
                     heard.redelivered ? "redelivered" : name_of(heard.kind));
}

std::string words_for(const Move& move) {
  std::string words = fmt::format("{} ({})", name_of(move.action), words_for(move.actor));
  for (const Event& client_event : move.client_events) {
    if (client_event.kind == EventKind::Published) {
      words += fmt::format(R"(, m{} to "{}" with key "{}")", client_event.message,
                           client_event.other.name, client_event.key);
    } else if (client_event.kind == EventKind::SettlementSent) {
      words += fmt::format(", {} m{}, tag {}", name_of(client_event.step), client_event.message,
                           client_event.count);
    } else if (client_event.kind == EventKind::NotConnected) {
      words += fmt::format(", no connection for m{}", client_event.message);
    } else if (const auto heard = heard_in(client_event)) {
      words += ", " + words_for(*heard);
    } else if (client_event.graceful) {
      words += ", graceful";
    }
  }
  return words;
}

}  // namespace ackcheck::conformance
