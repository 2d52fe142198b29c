// The part of a model step that the driver has to do. The rest of the step is up to the broker.
#pragma once

#include <ackcheck/model/run.hpp>
#include <map>

#include "reply.hpp"

namespace ackcheck::conformance {

// The broker takes these by itself, when it likes.
bool is_spontaneous(ActionKind action);
bool is_timer(ActionKind action);
bool downs_a_node(ActionKind action);

// Whether a client brings the event about, or reads it at this step.
bool is_client_event(const Event& event);
// The event as a client hears it, if it is one that comes from the broker.
std::optional<Reply> heard_in(const Event& event);

struct Move {
  ActionKind action = ActionKind::Send;
  Actor actor;
  unsigned which = 0;  // Of an instance's handlers, or of a queue's dead connections.
  std::vector<Event> client_events;
  // Of a node that really went down: whether each classic queue was on it. No client can see that.
  std::map<std::string, bool> hosted;

  Move(const NamedStep& step, const std::vector<Event>& events);

  // A trace does not record delivery tags, so moves that differ only in those are alike.
  [[nodiscard]] bool is_like(const Move& other) const;
  friend bool operator==(const Move& a, const Move& b);
  // What an Answer takes from its publisher's inbox.
  [[nodiscard]] std::vector<Reply> answers() const;
};

std::string words_for(const Actor& actor);
std::string words_for(const Reply& heard);
std::string words_for(const Move& move);

}  // namespace ackcheck::conformance
