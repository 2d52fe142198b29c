#include <ackcheck/conformance/reproduce.hpp>
#include <algorithm>
#include <ranges>
#include <utility>

#include "outcome.hpp"
#include "staging.hpp"

namespace ackcheck::conformance {
namespace {

// Past the default delivery limit of 20 (D9), which would end a loop that the model calls endless.
constexpr unsigned kLoopRounds = 25;
constexpr unsigned kTimedLoopRounds = 3;
constexpr Duration kTick = std::chrono::seconds(1);

bool has_action(const Run& run, ActionKind action) {
  return std::ranges::any_of(run.steps,
                             [&](const RunStep& step) { return step.step.action == action; });
}

bool involves(const RunStep& step, const Actor& actor) {
  return std::ranges::any_of(step.events, [&](const Event& event) {
    return event.actor == actor || event.other == actor;
  });
}

Run unrolled(Run run) {
  if (!run.loop_start) return run;
  const std::vector loop(run.steps.begin() + static_cast<std::ptrdiff_t>(*run.loop_start),
                         run.steps.end());
  const bool is_timed =
      std::ranges::any_of(loop, [](const RunStep& step) { return is_timer(step.step.action); });
  for (unsigned round = 1; round < (is_timed ? kTimedLoopRounds : kLoopRounds); ++round) {
    run.steps.insert(run.steps.end(), loop.begin(), loop.end());
  }
  return run;
}

std::vector<Move> moves_of(const Run& run) {
  std::vector<Move> moves;
  for (const RunStep& step : run.steps) moves.emplace_back(step.step, step.events);
  return moves;
}

// One try at taking the steps of a run.
class Attempt {
 public:
  Attempt(const Trace& trace, const Run& run, Reproduction& result)
      : trace_(&trace), run_(&run), moves_(moves_of(run)), result_(&result) {}

  // Returns whether the cluster is fit for another.
  bool play(Cluster& cluster) {
    Staging staging = scale(*trace_->design, *run_, kTick * result_->attempts);
    result_->liberties = staging.liberties;
    staging.setup.placement = [&](const Actor& actor, bool publishing) {
      return place(*trace_->design, *run_, step_, actor, publishing, cluster.nodes_up());
    };
    Lockstep lockstep(cluster, staging.setup, observed_plan(*trace_->design), {staging.timers});
    try {
      judge(lockstep);
    } catch (const Difference& difference) {
      stop(Agreement::Differs, difference.what());
    } catch (const StagingError& error) {
      stop(Agreement::NotStaged, error.what());
    }
    result_->record = lockstep.record();
    // Policies, and what a fault does to a disk or a cluster, are not worth undoing.
    const auto is_mirrored = [](const Queue& queue) { return queue.ha_mode.has_value(); };
    const bool is_changed = std::ranges::any_of(trace_->design->queues, is_mirrored) ||
                            std::ranges::any_of(moves_, downs_a_node, &Move::action);
    if (result_->on_broker.empty() || (is_changed && cluster.shape() != Cluster::Shape{}))
      return false;
    lockstep.clients().clear();
    return true;
  }

 private:
  void judge(Lockstep& lockstep) {
    while (step_ < moves_.size() && take_step(lockstep)) ++step_;
    if (step_ < moves_.size()) {
      stop(Agreement::Allowed,
           "the broker had taken another course, without " + words_for(moves_[step_]));
    }
    const bool complete = std::exchange(step_, moves_.size()) == moves_.size();
    restart_nodes(lockstep);
    const Contents contents = lockstep.final_contents();
    result_->on_broker = outcome_of(lockstep.moves(), contents, run_->culprit,
                                    row_of(trace_->violation.cause).guarantee);
    const bool same = complete && result_->on_broker == result_->in_model;
    result_->agreement = same ? Agreement::Same : Agreement::Allowed;
  }

  // False if the real run does not allow it.
  bool take_step(Lockstep& lockstep) {
    const RunStep& step = run_->steps[step_];
    if (would_take_other_traffic()) {
      latecomers_.push_back(step.step.actor);
      result_->liberties.push_back(words_for(step.step.actor) +
                                   " subscribes only when it is needed");
      return true;
    }
    if (!subscribe_latecomers(lockstep, step)) return false;
    if (is_timer(step.step.action)) lockstep.await_timers(++timers_, step.step);
    if (is_spontaneous(step.step.action)) {
      end_backlogs(lockstep.clients().topology(), step);
      return true;
    }
    const Move& wanted = moves_[step_];
    const auto is_wanted = [&](const Move& move) { return move.is_like(wanted); };
    if (const auto early = std::ranges::find_if(early_answers_, is_wanted);
        early != early_answers_.end()) {
      early_answers_.erase(early);
      return true;
    }
    auto move = lockstep.find(wanted.action, wanted.actor, is_wanted);
    // The order of answers is the broker's choice, so read on to the one that the trace wants.
    while (!move && wanted.action == ActionKind::Answer) {
      const auto earlier = lockstep.find(wanted.action, wanted.actor);
      if (!earlier) break;
      lockstep.take({early_answers_.emplace_back(*earlier)});
      move = lockstep.find(wanted.action, wanted.actor, is_wanted);
    }
    if (!move) return false;
    if (wanted.action == ActionKind::Route) make_room(lockstep.clients().topology(), step);
    if (result_->attempts > 1 && is_overtaken_by_kill()) {
      const Move& kill = moves_[++step_];
      lockstep.clients().cluster().freeze(kill.actor.number);
      result_->liberties.emplace_back("the node is frozen one frame before it is killed");
      lockstep.begin(*move);
      lockstep.take({kill});
      return true;
    }
    lockstep.take({*move});
    end_backlogs(lockstep.clients().topology(), step);
    return true;
  }

  // Whether this step subscribes a consumer that has no part to play until its queue has filled up.
  [[nodiscard]] bool would_take_other_traffic() const {
    const RunStep& step = run_->steps[step_];
    if (step.step.action != ActionKind::Connect || step.events.size() > 1) return false;
    for (const RunStep& later : std::span(run_->steps).subspan(step_ + 1)) {
      if (involves(later, step.step.actor)) return false;
      const bool fills = later.step.action == ActionKind::BacklogFill;
      if (fills && later.step.actor == step.events.front().other) return true;
    }
    return false;
  }

  bool subscribe_latecomers(Lockstep& lockstep, const RunStep& step) {
    for (auto consumer = latecomers_.begin(); consumer != latecomers_.end();) {
      if (!involves(step, *consumer)) {
        ++consumer;
        continue;
      }
      const auto connect = lockstep.find(ActionKind::Connect, *consumer);
      if (!connect) return false;
      lockstep.take({*connect});
      consumer = latecomers_.erase(consumer);
    }
    return true;
  }

  static void make_room(DeclaredTopology& topology, const RunStep& step) {
    std::set<Actor> refusing;  // One commit may meet a full queue, and then room in it.
    for (const Event& event : step.events) {
      if (event.kind == EventKind::Refused) refusing.insert(event.other);
      if (event.kind == EventKind::Enqueued && !refusing.contains(event.other)) {
        topology.make_room(topology.queue(event.other.name));
      }
    }
  }

  // Other traffic leaves a queue that has refused a message, unless the backlog lasts.
  static void end_backlogs(DeclaredTopology& topology, const RunStep& step) {
    std::map<Actor, std::ptrdiff_t> ends;
    for (const Event& event : step.events) {
      if (event.kind == EventKind::Refused && event.detail == Detail::Full) ++ends[event.other];
    }
    for (const NamedAnswer& answer : step.step.answers) {
      if (answer.question == Question::BacklogLasts) --ends[answer.about];
    }
    for (const auto& [queue, count] : ends) {
      if (count > 0) topology.remove_other_traffic(topology.queue(queue.name));
    }
  }

  // A broker that is given the time writes what it has, so some losses need it to be given none.
  [[nodiscard]] bool is_overtaken_by_kill() const {
    const ActionKind action = moves_[step_].action;
    return (action == ActionKind::Route || action == ActionKind::Settle) &&
           step_ + 1 < moves_.size() && downs_a_node(moves_[step_ + 1].action) &&
           !moves_[step_ + 1].client_events.front().graceful;
  }

  // The last to go down must be the first to come back, or it would be waited for.
  static void restart_nodes(Lockstep& lockstep) {
    const std::vector<Move> moves = lockstep.moves();
    for (const Move& move : std::views::reverse(moves)) {
      if (!downs_a_node(move.action)) continue;
      const auto restart = lockstep.find(ActionKind::Restart, move.actor);
      if (restart) lockstep.take({*restart});
    }
  }

  void stop(Agreement agreement, const std::string& why) {
    result_->agreement = agreement;
    result_->why = why;
    if (step_ == moves_.size()) return;
    const std::size_t length = trace_->steps.size();
    const std::size_t start = trace_->loop_start.value_or(0);
    result_->step = 1 + (step_ < length ? step_ : start + ((step_ - start) % (length - start)));
  }

  const Trace* trace_;
  const Run* run_;
  std::vector<Move> moves_;
  std::vector<Move> early_answers_;  // Read before the trace got to them.
  std::vector<Actor> latecomers_;    // Consumers that the trace has subscribed, and we have not.
  Reproduction* result_;
  std::size_t step_ = 0;
  unsigned timers_ = 0;
};

// Finds what can be told without starting a broker.
bool has_impossible_step(const Run& run, const ReproduceOptions& options, Reproduction& result) {
  for (std::size_t step = 0; step < run.steps.size() && result.why.empty(); ++step) {
    const ActionKind action = run.steps[step].step.action;
    if (action == ActionKind::BrokerNack) {
      result.why = "a real queue cannot be made to have an internal error";
    } else if (action == ActionKind::PowerLoss && !options.power_loss) {
      result.why = "a power cut needs --power-loss, and root to mount a disk image";
    }
    if (!result.why.empty()) result.step = step + 1;
  }
  return !result.why.empty();
}

}  // namespace

Reproducer::Reproducer(Installation installation, ReproduceOptions options)
    : installation_(std::move(installation)), options_(options) {}

Reproducer::~Reproducer() = default;

Reproduction Reproducer::reproduce(const Trace& trace, const Run& run) {
  const Run whole = unrolled(run);
  const Cluster::Shape shape{trace.design->broker.nodes, has_action(run, ActionKind::PowerLoss)};
  const std::string in_model = outcome_of(moves_of(whole), contents_after(whole), run.culprit,
                                          row_of(trace.violation.cause).guarantee);
  Reproduction result{.in_model = in_model};
  if (has_impossible_step(run, options_, result)) return result;
  for (unsigned attempt = 1; attempt <= options_.attempts; ++attempt) {
    result = {.attempts = attempt, .in_model = in_model};
    try {
      if (cluster_ && cluster_->shape() != shape) cluster_.reset();
      if (!cluster_) cluster_ = std::make_unique<Cluster>(installation_, shape);
      result.version = cluster_->version();
      result.version_differs = cluster_->model_version() != trace.design->broker.version;
      if (!Attempt(trace, whole, result).play(*cluster_)) cluster_.reset();
    } catch (const StagingError& error) {
      result.agreement = Agreement::NotStaged;
      result.why = error.what();
      cluster_.reset();
    }
    if (result.agreement != Agreement::Allowed) break;
  }
  return result;
}

}  // namespace ackcheck::conformance
