// A run in plain English.
#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck {

struct StoryLine {
  enum class Kind : std::uint8_t { Step, Fault, Note };

  Kind kind = Kind::Step;
  std::size_t number = 0;  // Of the step, from 1. A note has none.
  std::string text;
};

// A longer run shows its faults, its end and the steps of the message in question. Of steps that
// happen again and again, it shows the first and the last round.
inline constexpr std::size_t kStepsShown = 60;
inline constexpr std::size_t kEveryStep = SIZE_MAX;

// One line a step, with notes where steps are left out and where a loop begins.
std::vector<StoryLine> story_of(const Design& design, const Run& run,
                                std::size_t most_steps = kStepsShown);
// Likewise, and it ends by saying how the run breaks the guarantee, unless its last step has.
std::vector<StoryLine> story_of(const Trace& trace, const Run& run,
                                std::size_t most_steps = kStepsShown);

// Indented by three columns. `colour` adds a terminal's escape codes, and `columns`, if not 0, is
// where lines wrap.
std::string story_text(const std::vector<StoryLine>& story, bool colour = false,
                       std::size_t columns = 0);

// Such as "deliver (consumer biller)", for a step that was not played.
std::string step_words(const NamedStep& step);

}  // namespace ackcheck
