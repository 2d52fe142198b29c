// The model. It answers three questions: the first state, the actions that a state allows, and what
// an action does.
#pragma once

#include <ackcheck/model/plan.hpp>
#include <algorithm>
#include <span>

namespace ackcheck {

struct Action {
  ActionKind kind = ActionKind::Send;
  Index subject = 0;  // Of the kind that the action's row names.

  [[nodiscard]] bool is_fault() const { return row_of(kind).fault.has_value(); }
  // It costs no fault, yet no way out of a bad state may count on it.
  [[nodiscard]] bool is_timeout() const { return kind == ActionKind::ConsumerTimeout; }
  friend bool operator==(Action, Action) = default;
};

// A cause at a place, in a plan's indexes.
struct Breach {
  Cause cause = Cause::None;
  Index place = 0;
  Index message = kNone;

  [[nodiscard]] bool is_like(const Breach& other) const {
    return cause == other.cause && place == other.place;
  }
  // Whether one of the items has a breach like this one.
  template <class Items, class BreachOf = std::identity>
  [[nodiscard]] bool is_among(const Items& items, BreachOf breach_of = {}) const {
    return std::ranges::any_of(
        items, [this](const Breach& other) { return is_like(other); }, breach_of);
  }
};

// An Event in a plan's indexes.
struct RawEvent {
  struct Party {
    enum class Kind : std::uint8_t { Nobody, Place, Exchange, Instance, Publisher, Node };
    Kind kind = Kind::Nobody;
    Index index = 0;
  };

  EventKind kind = EventKind::FaultStruck;
  Party actor;
  Party other;
  Index message = kNone;
  Cause cause = Cause::None;
  Detail detail = Detail::None;
  StepKind step = StepKind::Process;
  Index label = kNone;
  Index count = 0;
  bool persistent = false;
  bool mandatory = false;
  bool again = false;
  bool graceful = false;
  bool publishing = false;
  bool awaited = false;
};

// How a message can end up.
enum class Ending : std::uint8_t { Processed, Reported, Parked, Waived };
ACKCHECK_NAMES(Ending, "processed", "reported", "parked", "waived")

// A configured number that a run may or may not get to.
enum class Threshold : std::uint8_t { Retries, MaxLength, DeliveryLimit, MaxAttempts };
ACKCHECK_NAMES(Threshold, "retries", "max-length", "delivery-limit", "max-attempts")

// A loop can pile up leftovers of one message without end. A search follows this many that are
// alike, and says so if a run would have had more. sim/reductions/repeats.hpp has the cases.
inline constexpr Index kMostAlike = 2;

// What has happened in any run of a world so far. It is no part of the state.
struct Coverage {
  EnumSet<Ending> endings;
  std::vector<EnumSet<Threshold>> reached;  // Per place.
  bool has_processed = false;               // Something that the guarantee is about.
  bool has_cut_repeats = false;             // See kMostAlike.

  void add(const Coverage& other) {
    endings.insert(other.endings);
    has_processed |= other.has_processed;
    has_cut_repeats |= other.has_cut_repeats;
    reached.resize(other.reached.size());
    for (Index place = 0; place < reached.size(); ++place)
      reached[place].insert(other.reached[place]);
  }
};

// Spans that a world returns last until the next call of the same function. Its plan must outlive
// it.
class World {
 public:
  virtual ~World() = default;

  // Goes back to the first state.
  virtual void reset() = 0;
  // What the state allows, in an order that depends on nothing else.
  virtual std::span<const Action> ordinary_actions() = 0;
  virtual std::span<const Action> fault_actions() = 0;
  // Takes an action that the state allows, and returns how that breaks the guarantee.
  virtual std::span<const Breach> apply(Action action, Chooser& chooser) = 0;

  // Whether the state is one that the guarantee wants to be reachable once faults stop.
  virtual bool at_goal() = 0;
  // What is wrong with a state that has no way out. `loop` has the actions that go on for ever.
  virtual std::vector<Breach> diagnose(std::span<const Action> loop) = 0;

  virtual std::uint64_t fingerprint() = 0;
  [[nodiscard]] virtual const Coverage& coverage() const = 0;
};

}  // namespace ackcheck
