#include <fmt/core.h>

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/properties/scenario.hpp>
#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "recorded_world.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostStepsToDrain = 10'000;

// Unlike a replay, it keeps an answer that does not fit, so that the script can be blamed for it.
class StrictChooser final : public Chooser {
 public:
  explicit StrictChooser(Answers answers) : left(std::move(answers)) {}

  Index choose(Question question, Index /*about*/, Index options) override {
    const auto next = std::ranges::find(left, question, &Answers::value_type::first);
    if (next == left.end() || next->second >= options) return 0;
    const Index answer = next->second;
    left.erase(next);
    return answer;
  }

  Answers left;
};

std::string words_for(const EventPattern& pattern) {
  std::string words = "event " + std::string(name_of(pattern.kind));
  if (pattern.message) words += fmt::format(" for m{}", *pattern.message);
  if (pattern.at) words += " at " + in_quotes(*pattern.at);
  if (pattern.cause) words += fmt::format(" with cause {}", name_of(*pattern.cause));
  if (pattern.detail) words += fmt::format(" with detail {}", name_of(*pattern.detail));
  if (pattern.again) words += *pattern.again ? ", again" : ", for the first time";
  return words;
}

std::string words_for(ActionKind action, std::string_view who) {
  return "the step " + std::string(name_of(action)) + (who.empty() ? "" : " of " + in_quotes(who));
}

bool is_called(const Actor& actor, std::string_view who) {
  return who.empty() || who == actor.name || who == fmt::format("{}#{}", actor.name, actor.number);
}

Design with_every_fault(Design design) {
  design.check.faults = Faults::all();
  design.check.max_faults = kUnlimited;
  design.check.accept.clear();
  design.check.guarantees = {Guarantee::NoSilentLoss};  // So that a loss is an event.
  for (Queue& queue : design.queues) queue.guarantees.reset();
  validate(design);
  return design;
}

}  // namespace

bool EventPattern::operator()(const Event& event) const {
  return event.kind == kind && message.value_or(event.message) == event.message &&
         (!at || event.actor.name == at ||
          (event.other.kind != ActorKind::Nobody && event.other.name == at)) &&
         cause.value_or(event.cause) == event.cause &&
         detail.value_or(event.detail) == event.detail &&
         again.value_or(event.again) == event.again;
}

struct Scenario::Script {
  Design design;
  Handlers handlers;
  RecordedWorld recorded{design, handlers, Guarantee::NoSilentLoss};
  std::size_t first_recent = 0;  // The event from which expectations look.
  bool has_expected = false;

  // With a misspelt name, an expectation that something does not happen could never fail.
  void require_known(std::string_view name) const {
    Words names = names_in(recorded.plan().places);
    std::ranges::copy(recorded.plan().exchange_names, std::back_inserter(names));
    const auto is_known = [&](std::string_view it) { return std::ranges::count(names, it) > 0; };
    if (name.empty() || name.starts_with('#') || is_known(name) ||
        is_known(name.substr(0, name.rfind('#'))))
      return;
    fail("the design has nothing called " + in_quotes(name) + did_you_mean(name, names));
  }

  std::optional<Action> find(ActionKind kind, std::string_view who) {
    require_known(who);
    const ActionRow& row = row_of(kind);
    for (const Action action :
         row.fault ? recorded.world().fault_actions() : recorded.world().ordinary_actions()) {
      if (action.kind == kind && is_called(recorded.plan().actor(row.subject, action.subject), who))
        return action;
    }
    return std::nullopt;
  }

  void take(Action action, const Answers& answers) {
    if (std::exchange(has_expected, false)) first_recent = recorded.events().size();
    StrictChooser chooser(answers);
    recorded.take(action, chooser);
    if (recorded.thrown()) fail("expected that " + *recorded.thrown());
    if (chooser.left.empty()) return;
    const auto [question, answer] = chooser.left.front();
    fail(fmt::format("the last step does not leave {} = {} open", name_of(question), answer));
  }

  bool has_seen(const EventPattern& pattern) {
    require_known(pattern.at.value_or(""));
    has_expected = true;
    return std::any_of(recorded.events().begin() + first_recent, recorded.events().end(), pattern);
  }

  [[nodiscard]] std::string story() const {
    RecordedWorld again(design, handlers, Guarantee::NoSilentLoss);
    for (const Step& step : recorded.steps()) {
      ScriptedChooser chooser(step.answers);
      again.take(step.action, chooser);
    }
    return story_text(story_of(design, again.finish()));
  }

  [[noreturn]] void fail(const std::string& what) const {
    throw ScenarioError(what + ". The story so far:\n" + story());
  }
};

Scenario::Scenario(Design design, Handlers handlers)
    : script_(new Script{with_every_fault(std::move(design)), std::move(handlers)}) {}

Scenario::~Scenario() = default;

Scenario& Scenario::take(ActionKind action, std::string_view who, const Answers& answers) {
  const std::optional<Action> found = script_->find(action, who);
  if (!found) {
    const std::string hint = fmt::format(" (check.messages is {})", script_->design.check.messages);
    script_->fail(words_for(action, who) + " is not possible now" +
                  (action == ActionKind::Send ? hint : ""));
  }
  script_->take(*found, answers);
  return *this;
}

Scenario& Scenario::publish(std::string_view who) {
  return take(ActionKind::Send, who).take(ActionKind::Route, who);
}

Scenario& Scenario::confirm(std::string_view who) { return take(ActionKind::Answer, who); }

Scenario& Scenario::commit(std::string_view who) {
  take(ActionKind::Commit, who).take(ActionKind::Route, who);
  // A missing exchange closes the channel instead.
  return script_->find(ActionKind::Answer, who) ? confirm(who) : *this;
}

Scenario& Scenario::deliver(std::string_view who) {
  if (!script_->find(ActionKind::Deliver, who) && script_->find(ActionKind::Connect, who))
    take(ActionKind::Connect, who);
  return take(ActionKind::Deliver, who);
}

Scenario& Scenario::handle(std::string_view who) { return take(ActionKind::Handle, who); }

Scenario& Scenario::settle(std::string_view who) { return take(ActionKind::Settle, who); }

Scenario& Scenario::crash_broker(const Answers& answers) {
  return take(ActionKind::BrokerCrash, {}, answers);
}

Scenario& Scenario::restart() { return take(ActionKind::Restart); }

Scenario& Scenario::drain() {
  // Taking turns starves no action.
  for (std::size_t turn = 0; turn < kMostStepsToDrain; ++turn) {
    std::vector<Action> actions;
    std::ranges::remove_copy_if(script_->recorded.world().ordinary_actions(),
                                std::back_inserter(actions), &Action::is_timeout);
    if (actions.empty()) return *this;
    script_->take(actions[turn % actions.size()], {});
  }
  script_->fail(fmt::format("the system is not at rest after {} steps", kMostStepsToDrain));
}

Scenario& Scenario::expect(const EventPattern& pattern) {
  if (!script_->has_seen(pattern)) script_->fail("expected an " + words_for(pattern));
  return *this;
}

Scenario& Scenario::expect_no(const EventPattern& pattern) {
  if (script_->has_seen(pattern)) script_->fail("expected no " + words_for(pattern));
  return *this;
}

Scenario& Scenario::expect_queue(std::string_view queue, std::string_view contents) {
  RecordedWorld& recorded = script_->recorded;
  const auto index = recorded.plan().find(Subject::Queue, {ActorKind::Queue, std::string(queue)});
  if (!index)
    script_->fail("unknown queue " + in_quotes(queue) +
                  did_you_mean(queue, names_in(script_->design.queues)));
  std::vector<std::string> copies;
  for (const QueuedMessage& copy : recorded.world().contents(*index, kNone).head) {
    const std::string number = std::to_string(recorded.namer().number_of(copy.message));
    copies.push_back(number + (copy.redelivered ? "R" : ""));
    if (copy.status == QueuedMessage::Status::Unacked) copies.back() = "(" + number + ")";
    if (copy.status == QueuedMessage::Status::DeadLetter) copies.back() = "[" + number + "]";
  }
  const std::string actual = joined(copies, " ");
  if (actual != contents) {
    script_->fail(fmt::format(R"(expected queue {} to hold "{}", but it holds "{}")",
                              in_quotes(queue), contents, actual));
  }
  return *this;
}

Scenario& Scenario::expect_impossible(ActionKind action, std::string_view who) {
  if (script_->find(action, who))
    script_->fail("expected " + words_for(action, who) + " to be impossible");
  return *this;
}

const std::vector<Event>& Scenario::events() const { return script_->recorded.events(); }

std::string Scenario::story() const { return script_->story(); }

}  // namespace ackcheck
