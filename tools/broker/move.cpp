#include "move.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ackcheck::broker {
namespace {

auto essence_of(const Event& deed) {
  const bool stale = deed.kind == EventKind::SettlementSent && deed.again;
  return std::tuple_cat(
      std::tie(deed.kind, deed.actor, deed.other, deed.message, deed.detail, deed.step, deed.key,
               deed.headers, deed.graceful, deed.publishing, deed.awaited),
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

bool is_deed(const Event& event) {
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

std::optional<Heard> heard_in(const Event& event) {
  using enum EventKind;
  if (event.kind == Delivered) return Heard{Delivered, event.message, event.again};
  if (event.kind == ChannelClosed) return Heard{.kind = ChannelClosed, .why = event.detail};
  if (!EnumSet{Returned, Confirmed, Nacked, Committed}.contains(event.kind)) return std::nullopt;
  return Heard{event.kind, event.message};
}

Move::Move(const NamedStep& step, const std::vector<Event>& events)
    : action(step.action), actor(step.actor) {
  std::ranges::copy_if(events, std::back_inserter(deeds), is_deed);
  for (const NamedAnswer& answer : step.answers) {
    const bool picks =
        answer.question == Question::WhichHandler || answer.question == Question::WhichDead;
    if (picks && answer.repeat == 0 && chooses_which(action)) which = answer.value;
  }
}

bool Move::is_like(const Move& other) const {
  return action == other.action && actor == other.actor && which == other.which &&
         std::ranges::equal(deeds, other.deeds, {}, essence_of, essence_of);
}

bool operator==(const Move& a, const Move& b) {
  return a.is_like(b) && std::ranges::equal(a.deeds, b.deeds, {}, &Event::count, &Event::count);
}

std::vector<Heard> Move::answers() const {
  std::vector<Heard> answers;
  for (const Event& deed : deeds) {
    const auto heard = heard_in(deed);
    if (heard && action == ActionKind::Answer) answers.push_back(*heard);
  }
  return answers;
}

std::string words_for(const Actor& actor) {
  if (actor.kind == ActorKind::Node) return fmt::format("node {}", actor.number);
  return actor.number > 1 ? fmt::format("{} #{}", actor.name, actor.number) : actor.name;
}

std::string words_for(const Heard& heard) {
  if (heard.kind == EventKind::ChannelClosed) return fmt::format("closed ({})", name_of(heard.why));
  if (heard.kind == EventKind::Committed) return "committed";
  return fmt::format("m{} {}", heard.message,
                     heard.redelivered ? "redelivered" : name_of(heard.kind));
}

std::string words_for(const Move& move) {
  std::string words = fmt::format("{} ({})", name_of(move.action), words_for(move.actor));
  for (const Event& deed : move.deeds) {
    if (deed.kind == EventKind::Published) {
      words +=
          fmt::format(R"(, m{} to "{}" with key "{}")", deed.message, deed.other.name, deed.key);
    } else if (deed.kind == EventKind::SettlementSent) {
      words += fmt::format(", {} m{}, tag {}", name_of(deed.step), deed.message, deed.count);
    } else if (deed.kind == EventKind::NotConnected) {
      words += fmt::format(", no connection for m{}", deed.message);
    } else if (const auto heard = heard_in(deed)) {
      words += ", " + words_for(*heard);
    } else if (deed.graceful) {
      words += ", graceful";
    }
  }
  return words;
}

}  // namespace ackcheck::broker
