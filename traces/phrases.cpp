#include "phrases.hpp"

#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "phrase_table.hpp"

namespace ackcheck {
namespace {

// "a, b, c and 7 more"
template <class Item, class Name>
std::string some_of(const std::vector<Item>& items, Name name) {
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name);
  return listed(shortened(std::move(names), 4));
}

std::string message_name(MessageNumber message) { return fmt::format("m{}", message); }

// The fault's own words have said it.
bool is_told_by_fault(const Beat& beat) {
  const Detail detail = beat.event.detail;
  return row_of(beat.action).fault &&
         (beat.event.kind == EventKind::StepFailed || detail == Detail::NetworkDrop ||
          detail == Detail::ClientCrash);
}

constexpr EnumSet<Cause> kQueueDeleted = {Cause::TransientQueue, Cause::AutoDeleted,
                                          Cause::ExclusiveDeleted, Cause::QueueExpired,
                                          Cause::DiskLost};

bool fits(When when, const Beat& beat) {
  const Event& event = beat.event;
  // clang-format off
  switch (when) {
    case When::Always: return true;
    case When::Again: return event.again;
    case When::InMemory: return !event.persistent;
    case When::Graceful: return event.graceful;
    case When::NoMessage: return event.message == 0;
    case When::HasCause: return event.cause != Cause::None;
    case When::HasCount: return event.count > 0;
    case When::InPublishStep: return event.step == StepKind::Publish;
    case When::NoSuchExchange: return event.cause == Cause::MissingExchange;
    case When::OnExchange: return event.actor.kind == ActorKind::Exchange;
    case When::NoOther: return beat.others.empty();
    case When::WithItsQueue: return kQueueDeleted.contains(event.cause);
    case When::InCycle: return event.cause == Cause::DeadLetterCycle;
    case When::DeadConnection: return event.detail == Detail::DeadConnection;
    case When::DeadLetterFrame: return event.detail == Detail::PublishFrame && event.actor.kind == ActorKind::Queue;
    case When::PublishFrame: return event.detail == Detail::PublishFrame;
    case When::AnswerFrame: return event.detail == Detail::AnswerFrame;
    case When::DeliveryFrame: return event.detail == Detail::DeliveryFrame;
    case When::AfterConfirm: return beat.follows_confirm;
    case When::ToBeForgotten: return event.cause == Cause::AutoAck;
    case When::ToldByFault: return is_told_by_fault(beat);
  }
  // clang-format on
  return false;
}

const Phrase& phrase_of(const Beat& beat) {
  const auto first_in = [&](const auto& table, auto kind) -> const Phrase& {
    for (const auto& row : table) {
      if (row.kind == kind && fits(row.when, beat)) return row.phrase;
    }
    throw std::logic_error(fmt::format("no phrase for {}", name_of(kind)));
  };
  return beat.event.kind == EventKind::FaultStruck ? first_in(kFaultPhrases, beat.action)
                                                   : first_in(kEventPhrases, beat.event.kind);
}

DetailReason reason_of(const Event& event) {
  const auto* detail = std::ranges::find(kDetailReasons, event.detail, &DetailReason::value);
  if (detail != kDetailReasons.end()) return *detail;
  const auto* cause = std::ranges::find(kCauseReasons, event.cause, &Named<Cause>::value);
  return {.name = cause != kCauseReasons.end() ? cause->name : name_of(event.cause)};
}

// " with key order.created, not persistent"
std::string publish_words(const Event& event) {
  std::vector<std::string> parts;
  if (!event.key.empty()) parts.push_back("key " + printable(event.key));
  if (!event.headers.empty()) parts.push_back("headers " + headers_words(event.headers));
  std::string words = parts.empty() ? "" : " with " + listed(parts);
  if (event.kind == EventKind::Published && !event.again) {
    words += fmt::format(" ({}{})", event.persistent ? "persistent" : "not persistent",
                         event.mandatory ? ", mandatory" : "");
  }
  return words;
}

}  // namespace

Wording wording_of(const Beat& beat, const Participants& participants, bool just_named) {
  const Phrase& phrase = phrase_of(beat);
  const auto actor_name = [&](const Actor& actor) { return participants.name(actor); };
  const std::string messages =
      beat.messages.empty() ? "a message" : some_of(beat.messages, message_name);
  const std::string actors = some_of(beat.actors, actor_name);
  const std::string others = some_of(beat.others, actor_name);
  const std::string how = publish_words(beat.event);
  const DetailReason reason = reason_of(beat.event);
  const bool is_one = (phrase.subject == "{m}" ? beat.messages.size() : beat.actors.size()) <= 1;
  const StepKind kind = beat.event.step;
  const std::string_view step = kind == StepKind::AckMultiple ? "multiple ack" : name_of(kind);
  const std::string a_step = fmt::format("{} {}", kind == StepKind::Ack ? "an" : "a", step);
  const std::string count =
      fmt::format("{} deliver{}", beat.event.count, beat.event.count == 1 ? "y" : "ies");
  const auto fill = [&](std::string_view pattern, std::string_view m) {
    using fmt::arg;
    return fmt::format(fmt::runtime(pattern == "{closing}" ? reason.closing : pattern), arg("m", m),
                       arg("actor", actors), arg("other", others), arg("s", is_one ? "s" : ""),
                       arg("es", is_one ? "es" : ""), arg("is", is_one ? "is" : "are"),
                       arg("its", is_one ? "its" : "their"), arg("why", reason.name),
                       arg("how", how), arg("step", step), arg("a_step", a_step),
                       arg("count", count), arg("deed", printable(beat.event.key)));
  };
  const std::string_view pronoun = beat.messages.size() == 1 ? "it" : "them";
  return {fill(phrase.subject, messages), fill(phrase.predicate, just_named ? pronoun : messages),
          phrase.mark, fill(phrase.label, messages)};
}

std::string conclusion_of(const Violation& violation, const Run& run,
                          const Participants& participants) {
  if (!run.property.empty()) return "So this is not true: " + printable(run.property) + ".";
  const std::string message = run.culprit == 0 ? "a message" : message_name(run.culprit);
  const std::string place = participants.name(violation.place);
  const auto say = [&](std::string_view pattern) {
    return fmt::format(fmt::runtime(pattern), fmt::arg("m", message), fmt::arg("place", place));
  };
  // clang-format off
  switch (violation.cause) {
    case Cause::NeverReconciled: return say("The system never comes to rest, so {m} is never found missing.");
    case Cause::OnlyReported: return say("Nobody sends {m} again, so it is never processed.");
    case Cause::Gone: return say("No copy of {m} is left for {place}, so it is never processed.");
    case Cause::Parked: return say("Nothing brings {m} back, so it is never processed.");
    case Cause::Starved: return say("From here on, {m} is never processed.");
    case Cause::NoQueue: return say("No queue ever takes {m}.");
    case Cause::NeverSent: return say("From here on, {place} never gets to send {m}.");
    case Cause::PartialRoute: return say("The broker returns only a message that reaches no queue at all.");
    case Cause::Redelivered:
    case Cause::SecondCopy: return say("So {m} has been processed twice.");
    case Cause::Overtaken: return say("So {m} was overtaken by a message that was sent after it.");
    case Cause::EndlessRedelivery:
    case Cause::EndlessResend: return say("Nothing in the design ends this.");
    case Cause::LeftUnacked: return say("From here on, {m} stays unacked.");
    case Cause::LeftWaiting: return say("From here on, {m} waits in the queue for ever.");
    default: return "";
  }
  // clang-format on
}

std::string loop_words(const Run& run, std::size_t loop_start) {
  const std::size_t first = loop_start + 1;
  if (first == run.steps.size()) return fmt::format("step {} repeats for ever", first);
  return fmt::format("steps {} to {} repeat for ever", first, run.steps.size());
}

}  // namespace ackcheck
