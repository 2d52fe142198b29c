// What the story and the chart show of a run: which steps, and their events with repeats merged.
#pragma once

#include <ackcheck/model/run.hpp>

namespace ackcheck {

// Events of one step that differ only in their messages, or only in whom they reach.
struct Beat {
  Event event;  // The first of them.
  ActionKind action = ActionKind::Send;
  std::vector<MessageNumber> messages;
  std::vector<Actor> actors;
  std::vector<Actor> others;
  bool follows_confirm = false;  // Its step begins with a confirm.
};

struct Scene {
  std::size_t index = 0;  // In run.steps.
  std::string gap;        // What is not shown just before it, such as "9 steps not shown".
  std::vector<Beat> beats;
};

std::vector<Scene> outline_of(const Run& run, std::size_t most_steps);

}  // namespace ackcheck
