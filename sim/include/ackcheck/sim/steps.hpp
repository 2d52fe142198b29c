// A step is an action with the answers to its questions. A list of steps is a run.
#pragma once

#include <ackcheck/sim/growable_world.hpp>

namespace ackcheck {

// As NamedAnswer, in a plan's indexes.
struct Answer {
  Question question = Question::Key;
  Index about = 0;
  Index repeat = 0;
  Index value = 0;

  friend bool operator==(const Answer&, const Answer&) = default;
};

struct Step {
  Action action;
  std::vector<Answer> answers;  // Those that are not 0.

  friend bool operator==(const Step&, const Step&) = default;
};
using Steps = std::vector<Step>;

unsigned count_faults(const Steps& steps);

NamedStep name_step(const Plan& plan, const Step& step);
// Fails if the plan lacks the step's actor. An answer about an actor that it lacks is left out.
std::optional<Step> find_step(const Plan& plan, const NamedStep& step);

// Whether the world's state allows the action.
bool allows(World& world, Action action);

// Passes on the answers of another chooser, and writes them down.
class NotingChooser final : public Chooser {
 public:
  NotingChooser(Chooser& source, std::vector<Answer>& notes) : source_(source), notes_(notes) {}

  Index choose(Question question, Index about, Index options) override;
  Index choose_from(Question question, Index about, std::span<const Index> values) override;
  bool decided(Question question, Index about, bool answer) override;

 private:
  Index note(Question question, Index about, Index value);

  Chooser& source_;
  std::vector<Answer>& notes_;
  std::vector<std::pair<Question, Index>> asked_;
};

// Gives the answers of a step, and 0 to any other question.
class ScriptedChooser final : public Chooser {
 public:
  explicit ScriptedChooser(std::span<const Answer> script) : script_(script) {}

  Index choose(Question question, Index about, Index options) override;
  Index choose_from(Question question, Index about, std::span<const Index> values) override;
  bool decided(Question question, Index about, bool answer) override;

 private:
  Index look_up(Question question, Index about);

  std::span<const Answer> script_;
  std::vector<std::pair<Question, Index>> asked_;
};

// Goes through every way to answer an action's questions. Each way has a code, 0 for the first.
//
//     EveryChoice choices;
//     do { restore the state; world.apply(action, choices); } while (choices.next());
class EveryChoice final : public Chooser {
 public:
  Index choose(Question /*question*/, Index /*about*/, Index options) override {
    if (position_ == path_.size()) path_.push_back({0, options});
    return path_[position_++].answer;
  }

  // Returns false after the last way, and is then ready for another action.
  bool next() {
    position_ = 0;
    while (!path_.empty() && ++path_.back().answer == path_.back().options) path_.pop_back();
    return !path_.empty();
  }

  // Of the way just taken. It stops growing at 2^32.
  [[nodiscard]] std::uint64_t code() const {
    std::uint64_t code = 0;
    for (std::size_t at = path_.size(); at-- > 0;) {
      code = std::min<std::uint64_t>(code * path_[at].options + path_[at].answer, 1ULL << 32);
    }
    return code;
  }

 private:
  struct Fork {
    Index answer;
    Index options;
  };

  std::vector<Fork> path_;
  std::size_t position_ = 0;
};

// Answers as the way with this code did.
class CodedChooser final : public Chooser {
 public:
  explicit CodedChooser(Index code) : code_(code) {}

  Index choose(Question /*question*/, Index /*about*/, Index options) override {
    if (code_ == 0) return 0;
    const Index answer = code_ % options;
    code_ /= options;
    return answer;
  }

 private:
  Index code_;
};

}  // namespace ackcheck
