#include <ackcheck/sim/steps.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

// Returns how often this step has asked the question before.
Index count_asking(std::vector<std::pair<Question, Index>>& asked, Question question, Index about) {
  asked.emplace_back(question, about);
  return std::ranges::count(asked, asked.back()) - 1;
}

}  // namespace

unsigned count_faults(const Steps& steps) {
  return std::ranges::count_if(steps, [](const Step& step) { return step.action.is_fault(); });
}

NamedStep name_step(const Plan& plan, const Step& step) {
  const ActionKind kind = step.action.kind;
  NamedStep named = {kind, plan.actor(row_of(kind).subject, step.action.subject)};
  for (const Answer& answer : step.answers) {
    named.answers.push_back({answer.question,
                             plan.actor(row_of(answer.question).subject, answer.about),
                             answer.repeat, answer.value});
  }
  return named;
}

std::optional<Step> find_step(const Plan& plan, const NamedStep& step) {
  const std::optional<Index> subject = plan.find(row_of(step.action).subject, step.actor);
  if (!subject) return std::nullopt;
  Step found = {{step.action, *subject}};
  for (const NamedAnswer& answer : step.answers) {
    if (const auto about = plan.find(row_of(answer.question).subject, answer.about)) {
      found.answers.push_back({answer.question, *about, answer.repeat, answer.value});
    }
  }
  return found;
}

bool allows(World& world, Action action) {
  const auto allowed = action.is_fault() ? world.fault_actions() : world.ordinary_actions();
  return std::ranges::find(allowed, action) != allowed.end();
}

Index NotingChooser::choose(Question question, Index about, Index options) {
  return note(question, about, source_.choose(question, about, options));
}

Index NotingChooser::choose_from(Question question, Index about, std::span<const Index> values) {
  return note(question, about, source_.choose_from(question, about, values));
}

bool NotingChooser::decided(Question question, Index about, bool answer) {
  return note(question, about, source_.decided(question, about, answer) ? 1 : 0) != 0;
}

Index NotingChooser::note(Question question, Index about, Index value) {
  const Index repeat = count_asking(asked_, question, about);
  if (value != 0) notes_.push_back({question, about, repeat, value});
  return value;
}

Index ScriptedChooser::choose(Question question, Index about, Index options) {
  return std::min(look_up(question, about), options - 1);
}

Index ScriptedChooser::choose_from(Question question, Index about, std::span<const Index> values) {
  const Index value = look_up(question, about);
  return std::ranges::count(values, value) > 0 ? value : values.front();
}

bool ScriptedChooser::decided(Question question, Index about, bool answer) {
  return look_up(question, about) != 0 || answer;
}

Index ScriptedChooser::look_up(Question question, Index about) {
  if (script_.empty()) return 0;
  const Index repeat = count_asking(asked_, question, about);
  for (const Answer& answer : script_) {
    if (answer == Answer{question, about, repeat, answer.value}) return answer.value;
  }
  return 0;
}

}  // namespace ackcheck
