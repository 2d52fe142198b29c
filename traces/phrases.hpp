// How each event is told in a story and drawn in a chart.
#pragma once

#include "outline.hpp"
#include "participants.hpp"

namespace ackcheck {

enum class Mark : std::uint8_t {
  None,
  Arrow,      // From the actor to the other.
  Reply,      // Likewise, dashed.
  LostArrow,  // Likewise, stopping midway.
  Box,        // On the actor's lane.
  OtherBox,   // On the other's lane.
  Warning,
  Recovery,
  Fault,
  Violation,
};

constexpr bool is_arrow(Mark mark) {
  return mark == Mark::Arrow || mark == Mark::Reply || mark == Mark::LostArrow;
}

struct Wording {
  std::string subject;
  std::string predicate;  // Empty if the story need not tell it.
  Mark mark = Mark::None;
  std::string label;
};

// `just_named`: the sentence has named the beat's messages already, so "it" will do.
Wording wording_of(const Beat& beat, const Participants& participants, bool just_named = false);

// How the run breaks the guarantee, as a sentence. Empty if its last step has said so.
std::string conclusion_of(const Violation& violation, const Run& run,
                          const Participants& participants);
// "steps 4 to 6 repeat for ever"
std::string loop_words(const Run& run, std::size_t loop_start);

}  // namespace ackcheck
