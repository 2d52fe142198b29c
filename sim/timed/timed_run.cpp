#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/growable_world.hpp>
#include <ackcheck/sim/timed.hpp>
#include <algorithm>
#include <unordered_set>

#include "timetable.hpp"

namespace ackcheck {
namespace {

class TimedRun : private Chooser {
 public:
  TimedRun(const Design& design, const Plan& plan, const TimedSetup& setup)
      : timing_(design.timing),
        plan_(plan),
        fault_(setup.fault),
        random_(setup.seed),
        timetable_(design, plan, setup.is_flat_out, random_),
        world_(make_growable_world(plan)) {
    world_->observe(&events_);
    if (!fault_) return;
    constexpr unsigned kMicroseconds = 500'000;
    onset_ = (kMicroseconds + random_.below(kMicroseconds)) / 1000.0;
    const bool may_be_consumer = fault_ == Fault::NetworkDrop;
    victim_ = random_.below(
        std::max<Index>(1, plan.producers.size() + (may_be_consumer ? plan.instances.size() : 0)));
    // The model itself holds a consumer's dead connection open.
    strike_ = onset_ + (victim_ < plan.producers.size() ? silence_of(*fault_, timing_) : 0);
  }

  TimedResult run() && {
    const std::uint64_t patience = 1000 + (std::uint64_t{10} * plan_.total_messages());
    while (const std::optional<Action> action = next()) {
      result_.is_endless = result_.steps++ - last_news_ > patience;
      if (result_.is_endless) break;
      checkpoint();
      events_.clear();
      world_->apply(*action, *this);
      timetable_.note(now_, *action, events_);
      for (const RawEvent& event : events_) count(event);
      const bool is_publishing =
          action->kind == ActionKind::Route || action->kind == ActionKind::Answer;
      if (is_publishing && action->subject < plan_.producers.size()) result_.publishing_time = now_;
    }
    result_.lost = lost_.size();
    result_.duplicated = duplicated_.size();
    return std::move(result_);
  }

 private:
  // Clients and queues are on the node that goes down, and the clock says what is written.
  Index choose(Question question, Index about, Index options) override {
    switch (question) {
      case Question::Key:
        return random_.below(options);
      case Question::PublisherWasHere:
      case Question::ConsumerWasHere:
      case Question::QueueWasHere:
        return 1;
      case Question::MessagesLost: {
        const bool loses_cache =
            fault_ == Fault::PowerLoss && plan_.queues[about].type != QueueType::Quorum;
        return loses_cache ? options - 1
                           : std::min(options - 1, timetable_.unwritten(about, onset_));
      }
      default:
        return 0;
    }
  }

  [[nodiscard]] bool is_pending() const { return fault_ && !result_.fault_struck; }

  // Between the onset of a silent fault and its discovery, frames go nowhere.
  [[nodiscard]] bool is_held_up(Action action) const {
    if (fault_ == Fault::PowerLoss || fault_ == Fault::NodeLoss) {
      return row_of(action.kind).subject != Subject::Producer;
    }
    const bool is_cut = fault_ == Fault::NetworkDrop && action.kind == ActionKind::Route;
    return action.subject == victim_ && (is_cut || action.kind == ActionKind::Answer);
  }

  std::optional<Action> strike() {
    std::vector<Action> candidates;
    for (const Action action : world_->fault_actions()) {
      if (row_of(action.kind).fault != fault_) continue;
      const Index target =
          action.subject + (action.kind == ActionKind::DropConsumer ? plan_.producers.size() : 0);
      const bool has_victim = fault_ == Fault::NetworkDrop || fault_ == Fault::ConfirmTimeout;
      if (!has_victim || target == victim_) candidates.push_back(action);
    }
    if (candidates.empty()) return std::nullopt;
    result_.fault_struck = true;
    return candidates[random_.below(candidates.size())];
  }

  // Moves the clock on to the action that is due first.
  std::optional<Action> next() {
    std::optional<Action> first;
    double first_due = Timetable::kNever;
    for (const Action action : world_->ordinary_actions()) {
      double due = std::max(now_, timetable_.due(action));
      if (is_pending() && due >= onset_ && is_held_up(action)) due = std::max(due, strike_);
      if (due < first_due) std::tie(first, first_due) = std::pair(action, due);
    }
    if (is_pending() && first_due >= strike_) {
      now_ = std::max(now_, strike_);
      if (const std::optional<Action> fault = strike()) return fault;
    }
    if (first) now_ = first_due;
    return first;
  }

  void count(const RawEvent& event) {
    const Index message = event.message;
    if (message != kNone && message >= first_sent_.size()) first_sent_.resize(message + 1, -1);
    if (event.kind == EventKind::Published && first_sent_[message] < 0) {
      first_sent_[message] = now_;
      ++result_.messages;
      last_news_ = result_.steps;
    } else if (event.kind == EventKind::Forgotten && now_ > first_sent_[message]) {
      result_.confirm_latencies.push_back(now_ - first_sent_[message]);
    } else if (event.kind == EventKind::Reported) {
      ++result_.reported;
    } else if (event.kind == EventKind::Lost) {
      lost_.insert(message);
    } else if (event.kind == EventKind::Processed) {
      if (!processed_.insert((std::uint64_t{message} << 32U) | event.other.index).second) {
        duplicated_.insert(message);
        return;
      }
      result_.processing_time = now_ + (timing_.round_trip / 2) + timing_.processing;
      result_.processing_latencies.push_back(result_.processing_time - first_sent_[message]);
      last_news_ = result_.steps;
    }
  }

  const Timing& timing_;
  const Plan& plan_;
  std::optional<Fault> fault_;
  Random random_;
  Timetable timetable_;
  std::unique_ptr<GrowableWorld> world_;
  std::vector<RawEvent> events_;
  double now_ = 0;
  double onset_ = 0;
  double strike_ = 0;
  Index victim_ = 0;  // A producer, or after them a consumer instance.
  std::uint64_t last_news_ = 0;
  std::vector<double> first_sent_;
  std::unordered_set<std::uint64_t> processed_;  // A message in a queue.
  std::unordered_set<Index> duplicated_;
  std::unordered_set<Index> lost_;
  TimedResult result_;
};

}  // namespace

double silence_of(Fault fault, const Timing& timing) {
  if (fault == Fault::ConfirmTimeout) return timing.confirm_timeout;
  const bool is_silent =
      fault == Fault::NetworkDrop || fault == Fault::PowerLoss || fault == Fault::NodeLoss;
  return is_silent ? timing.dead_connection : 0;
}

TimedResult run_timed(const Design& design, const Plan& plan, const TimedSetup& setup) {
  return TimedRun(design, plan, setup).run();
}

}  // namespace ackcheck
