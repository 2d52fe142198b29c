#include <fmt/format.h>

#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/wording.hpp>

#include "phrases.hpp"

namespace ackcheck {
namespace {

// All that one subject does in a row.
struct Clause {
  std::string subject;
  std::vector<std::string> predicates;
  bool stands_alone = false;
};

std::vector<Clause> clauses_of(const Scene& scene, const Cast& cast) {
  std::vector<Clause> clauses;
  const Beat* previous = nullptr;
  for (const Beat& beat : scene.beats) {
    const bool just_named = previous != nullptr && previous->messages == beat.messages;
    Wording wording = wording_of(beat, cast, just_named);
    if (wording.predicate.empty()) continue;
    const bool stands_alone = wording.mark == Mark::Fault || wording.mark == Mark::Violation;
    if (clauses.empty() || clauses.back().subject != wording.subject ||
        clauses.back().stands_alone || stands_alone) {
      clauses.push_back({std::move(wording.subject), {}, stands_alone});
    }
    clauses.back().predicates.push_back(std::move(wording.predicate));
    previous = stands_alone ? nullptr : &beat;
  }
  return clauses;
}

std::string sentence_of(const std::vector<Clause>& clauses) {
  std::string text;
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    std::string words = clauses[i].subject + " " + listed(clauses[i].predicates);
    if (i > 0 && (clauses[i].stands_alone || clauses[i - 1].stands_alone)) {
      // A name keeps its letter case.
      const bool has_article = words.starts_with("the ") || words.starts_with("a ");
      words = ". " + (has_article ? capitalised(words) : words);
    } else if (i > 0) {
      const bool is_last = i + 1 == clauses.size() || clauses[i + 1].stands_alone;
      const bool is_second = i == 1 || clauses[i - 2].stands_alone;
      words.insert(0, is_last && is_second ? ", and " : "; ");
    }
    text += words;
  }
  return text;
}

}  // namespace

std::vector<StoryLine> story_of(const Design& design, const Run& run, std::size_t most_steps) {
  using enum StoryLine::Kind;
  const Cast cast(design);
  std::vector<StoryLine> story;
  for (const Scene& scene : outline_of(run, most_steps)) {
    if (scene.left_out > 0) story.push_back({Note, 0, "... " + left_out_words(scene.left_out)});
    if (scene.index == run.loop_start) {
      story.push_back({Note, 0, "From here " + loop_words(run, scene.index) + ":"});
    }
    const bool is_fault = row_of(run.steps[scene.index].step.action).fault.has_value();
    story.push_back({is_fault ? Fault : Step, scene.index + 1,
                     (is_fault ? "FAULT: " : "") + sentence_of(clauses_of(scene, cast))});
  }
  return story;
}

std::vector<StoryLine> story_of(const Trace& trace, const Run& run, std::size_t most_steps) {
  std::vector<StoryLine> story = story_of(*trace.design, run, most_steps);
  std::string conclusion = conclusion_of(trace.violation, run, Cast(*trace.design));
  if (!conclusion.empty()) story.push_back({StoryLine::Kind::Note, 0, std::move(conclusion)});
  return story;
}

std::string story_text(const std::vector<StoryLine>& story, bool colour) {
  std::size_t digits = 1;
  for (const StoryLine& line : story) digits = std::max(digits, std::to_string(line.number).size());
  std::string text;
  for (const StoryLine& line : story) {
    const std::string number = line.number == 0 ? "" : std::to_string(line.number);
    const bool is_red = colour && line.kind == StoryLine::Kind::Fault;
    text += fmt::format("   {:>{}}  {}\n", number, digits,
                        painted(line.text, is_red ? Paint::Red : Paint::None));
  }
  return text;
}

std::string step_words(const NamedStep& step) {
  const Actor& actor = step.actor;
  const std::string number = actor.number == 0 ? "" : fmt::format(" #{}", actor.number);
  const std::string who =
      actor.name.empty() ? std::string(name_of(actor.kind)) : place_words(actor);
  return fmt::format("{} ({}{})", name_of(step.action), who, number);
}

}  // namespace ackcheck
