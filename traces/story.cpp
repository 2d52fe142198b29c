#include <fmt/format.h>

#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/wording.hpp>
#include <utility>

#include "phrases.hpp"

namespace ackcheck {
namespace {

// All that one subject does in a row.
struct Clause {
  std::string subject;
  std::vector<std::string> predicates;
  bool stands_alone = false;
};

std::vector<Clause> clauses_of(const Scene& scene, const Participants& participants) {
  std::vector<Clause> clauses;
  const Beat* previous = nullptr;
  for (const Beat& beat : scene.beats) {
    // A fault has many effects, and across them "it" would be unclear.
    const bool just_named = previous != nullptr && previous->messages == beat.messages &&
                            (previous->actors == beat.actors || !row_of(beat.action).fault) &&
                            previous->event.kind != EventKind::FrameLost;
    Wording wording = wording_of(beat, participants, just_named);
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

// A name keeps its letter case.
std::string as_opening(const std::string& words) {
  const bool has_article =
      words.starts_with("the ") || words.starts_with("a ") || words.starts_with("no copy ");
  return has_article ? capitalised(words) : words;
}

// Two clauses in a row make one sentence, and more than two make one each.
std::string sentences_of(const std::vector<Clause>& clauses) {
  const auto is_break = [&](std::size_t i) {
    return i == 0 || i == clauses.size() || clauses[i].stands_alone || clauses[i - 1].stands_alone;
  };
  std::string text;
  for (std::size_t i = 0; i < clauses.size(); ++i) {
    const bool is_same =
        i == 1 && clauses[0].stands_alone && clauses[0].subject == clauses[1].subject;
    const std::string words =
        (is_same ? "It" : clauses[i].subject) + " " + listed(clauses[i].predicates);
    if (i == 0) {
      text = words;
    } else if (!is_break(i) && is_break(i - 1) && is_break(i + 1)) {
      text += ", and " + words;
    } else {
      text += ". " + as_opening(words);
    }
  }
  return text;
}

}  // namespace

std::vector<StoryLine> story_of(const Design& design, const Run& run, std::size_t most_steps) {
  using enum StoryLine::Kind;
  const Participants participants(design);
  std::vector<StoryLine> story;
  for (const Scene& scene : outline_of(run, most_steps)) {
    if (!scene.gap.empty()) story.push_back({Note, 0, "... " + scene.gap});
    if (scene.index == run.loop_start) {
      story.push_back({Note, 0, "From here " + loop_words(run, scene.index) + ":"});
    }
    const bool is_fault = row_of(run.steps[scene.index].step.action).fault.has_value();
    story.push_back({is_fault ? Fault : Step, scene.index + 1,
                     (is_fault ? "FAULT: " : "") + sentences_of(clauses_of(scene, participants))});
  }
  return story;
}

std::vector<StoryLine> story_of(const Trace& trace, const Run& run, std::size_t most_steps) {
  std::vector<StoryLine> story = story_of(*trace.design, run, most_steps);
  std::string conclusion = conclusion_of(trace.violation, run, Participants(*trace.design));
  if (!conclusion.empty()) story.push_back({StoryLine::Kind::Note, 0, std::move(conclusion)});
  return story;
}

std::string story_text(const std::vector<StoryLine>& story, bool colour, std::size_t columns) {
  std::size_t digits = 1;
  for (const StoryLine& line : story) digits = std::max(digits, std::to_string(line.number).size());
  std::string text;
  for (const StoryLine& line : story) {
    std::string number = line.number == 0 ? "" : std::to_string(line.number);
    const bool is_red = colour && line.kind == StoryLine::Kind::Fault;
    for (const std::string& part : wrapped_beside(line.text, digits + 5, columns)) {
      text += fmt::format("   {:>{}}  {}\n", std::exchange(number, ""), digits,
                          painted(part, is_red ? Paint::Red : Paint::None));
    }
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
