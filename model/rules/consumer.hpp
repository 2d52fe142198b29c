// A consuming application: each delivery runs through the steps of its handler.
#pragma once

#include "publishing.hpp"
#include "subscription.hpp"

namespace ackcheck::ACKCHECK_RULES {

// One delivery of an instance, on its channel or from an earlier one.
struct Handler {
  Instance& instance;
  bool stale = false;
  Index position = 0;

  [[nodiscard]] List<Job>& list() const { return stale ? instance.stale : instance.jobs; }
  [[nodiscard]] Job& job() const { return list()[position]; }
  [[nodiscard]] bool in_code() const {
    if (kPacked || instance.plan->code == nullptr) return false;
    const Index next = job().next;
    return next == 0 || next >= HandlerCode::kFirstFrame;
  }
  [[nodiscard]] const Instruction& instruction() const {
    if (in_code()) return instance.plan->code->awaited(job().next);
    return instance.plan->program[job().next];
  }
};

// Numbers the handlers of an instance across both its lists, the stale ones first.
inline Handler handler_at(Instance& instance, Index number) {
  const Index stale = instance.stale.size();
  return number < stale ? Handler{instance, true, number}
                        : Handler{instance, false, number - stale};
}

inline Marks& marks_of(System& sys, const Handler& handler) {
  return sys.marks[handler.job().message * sys.plan.mark_columns + handler.instance.plan->marks];
}

// How many of a list's jobs have a handler running.
inline Index running(const Instance& instance, const List<Job>& jobs) {
  return std::min(jobs.size(), instance.plan->concurrency);
}

// Handlers up to this number, as handler_at() counts them, may be running.
inline Index count_running(const Instance& instance) {
  return instance.stale.size() + running(instance, instance.jobs);
}

inline bool can_step(const System& sys, const Handler& handler) {
  if (handler.job().waiting) return false;
  const Instruction& instruction = handler.instruction();
  if (instruction.is(StepKind::Publish)) return sys.any_node_up();
  // A close is an orderly one: it follows the frames before it.
  return !instruction.is(StepKind::Close) || handler.stale || handler.instance.settlements.empty();
}

inline bool is_skipped(System& sys, const Handler& handler) {
  return handler.instance.plan->deduplicate == Deduplicate::Atomic && marks_of(sys, handler).marker;
}

// Whether its next step is one that would process the message, but for a fault.
inline bool is_about_to_process(System& sys, const Handler& handler) {
  return handler.position < handler.instance.plan->concurrency &&
         handler.instruction().is(StepKind::Process) &&
         !sys.messages[handler.job().message].poisoned && !is_skipped(sys, handler);
}

inline void destroy_frame(const Instance& instance, Index next) {
  if (!kPacked && next >= HandlerCode::kFirstFrame) instance.plan->code->destroy(next);
}

inline void finish(System& sys, const Handler& handler) {
  Instance& instance = handler.instance;
  const Job job = handler.job();
  destroy_frame(instance, job.next);
  handler.list().erase(handler.position);
  if (!job.settled && !handler.stale && !instance.plan->auto_ack) {
    Queue& queue = sys.queue_of(instance);
    if (const Index position = find_delivery(queue, instance, job.tag); position != kNone) {
      queue.entries[position].abandoned = 1;
      ++instance.state->abandoned;
      ACKCHECK_TELL(sys, Abandoned, .actor = at(instance), .message = job.message);
    }
  }
  end_job(sys, instance, job);
}

inline void go_to(System& sys, const Handler& handler, Index instruction) {
  handler.job().next = small(instruction);
  if (handler.instruction().kind == Instruction::Kind::End) finish(sys, handler);
}

inline void go_to_failure_steps(System& sys, const Handler& handler) {
  const ConsumerPlan& plan = *handler.instance.plan;
  const Job& job = handler.job();
  if (handler.instruction().handles_failure) {
    const Index requeue = plan.on_second_failure;
    const Index end = requeue + 1;
    return go_to(sys, handler, job.settled || plan.auto_ack ? end : requeue);
  }
  if (plan.max_attempts != kUnlimited) {
    Small& failures = marks_of(sys, handler).failures;
    if (failures < plan.max_attempts) count_up(failures, plan.place);
    if (failures == plan.max_attempts) {
      note_reached(sys, Threshold::MaxAttempts, plan.place);
      return go_to(sys, handler, plan.on_exhausted);
    }
  }
  go_to(sys, handler, job.redelivered ? plan.on_redelivered_failure : plan.on_failure);
}

inline void resume_code(System& sys, const Handler& handler, bool step_failed) {
  const Index frame = handler.job().next;
  if (handler.instance.plan->code->resume(frame, step_failed)) return go_to(sys, handler, frame);
  go_to_failure_steps(sys, handler);
  destroy_frame(handler.instance, frame);
}

inline void go_on(System& sys, const Handler& handler) {
  if (handler.in_code()) return resume_code(sys, handler, false);
  go_to(sys, handler, handler.job().next + 1);
}

inline void fail_step(System& sys, const Handler& handler) {
  ACKCHECK_TELL(sys, StepFailed, .actor = at(handler.instance), .message = handler.job().message,
                .step = handler.instruction().step);
  if (handler.in_code()) return resume_code(sys, handler, true);
  go_to_failure_steps(sys, handler);
}

inline void run_code(System& sys, const Handler& handler) {
  const Instance& instance = handler.instance;
  Job& job = handler.job();
  ACKCHECK_TELL(sys, CodeRan, .actor = at(instance), .message = job.message);
  if (job.next == 0) {
    job.next = small(
        instance.plan->code->start(instance.index, job.message, job.copy_kind, job.redelivered));
  }
  go_on(sys, handler);
}

inline void skip_processing(System& sys, const Handler& handler) {
  const Job& job = handler.job();
  ACKCHECK_TELL(sys, Skipped, .actor = at(handler.instance), .message = job.message);
  if (sys.plan.guarantee == Guarantee::NoSilentLoss) {
    for (const Index index : sys.copy_kind(job.copy_kind).meets) {
      ExpectedDelivery& expectation = expectation_of(sys, job.message, index);
      if (expectation.holders > 0)
        set_blame(expectation, Cause::MarkedUnprocessed, handler.instance.plan->place);
    }
    handler.job().skipped = 1;
  }
  go_to(sys, handler, handler.instruction().if_marked);
}

inline void process(System& sys, const Handler& handler) {
  const Job& job = handler.job();
  if (is_skipped(sys, handler)) return skip_processing(sys, handler);
  if (sys.messages[job.message].poisoned) return fail_step(sys, handler);
  if (handler.instance.plan->deduplicate == Deduplicate::Atomic) marks_of(sys, handler).marker = 1;
  const bool repeated = job.repeated || job.retried || handler.stale;
  const bool again = record_processing(sys, job.message, sys.copy_kind(job.copy_kind), repeated);
  ACKCHECK_TELL(sys, Processed, .actor = at(handler.instance),
                .other = at(sys.queue_of(handler.instance)), .message = job.message,
                .again = again);
  go_on(sys, handler);
}

inline void use_marker(System& sys, const Handler& handler, Instruction::Kind kind) {
  Small& marker = marks_of(sys, handler).marker;
  const Index message = handler.job().message;
  if (marker && kind != Instruction::Kind::SetMarker) return skip_processing(sys, handler);
  if (kind == Instruction::Kind::TestMarker) {
    ACKCHECK_TELL(sys, MarkerChecked, .actor = at(handler.instance), .message = message);
  } else {
    marker = 1;
    ACKCHECK_TELL(sys, MarkerSet, .actor = at(handler.instance), .message = message);
  }
  go_on(sys, handler);
}

// Whether a step before this one, in the same list, has published a copy that stands for the
// expectation.
inline bool has_passed_on(const System& sys, const Handler& handler, Index expectation) {
  const Job& job = handler.job();
  if (handler.in_code()) return job.published;
  const std::vector<Instruction>& program = handler.instance.plan->program;
  for (Index at = job.next; at-- > 0;) {
    if (program[at].kind == Instruction::Kind::End) break;
    if (!program[at].is(StepKind::Publish)) continue;
    const Route& route = sys.route(sys.copy_kind(job.copy_kind).published[program[at].publish]);
    if (std::ranges::binary_search(route.expected.tracked, expectation)) return true;
  }
  return false;
}

// Whether an ack would now come too soon for this expectation. The handler may yet make up for
// that.
inline bool is_left_undone(System& sys, const Handler& handler, Index expectation) {
  const Job& job = handler.job();
  return expectation_of(sys, job.message, expectation).open &&
         !has_passed_on(sys, handler, expectation) &&
         !(job.skipped &&
           std::ranges::binary_search(sys.copy_kind(job.copy_kind).meets, expectation));
}

inline void blame_ack(System& sys, const Handler& handler) {
  const Job& job = handler.job();
  for (const Index expectation : sys.copy_kind(job.copy_kind).expected.tracked) {
    if (handler.stale || !is_left_undone(sys, handler, expectation)) continue;
    set_blame(expectation_of(sys, job.message, expectation), Cause::AckedUnprocessed,
              handler.instance.plan->place);
  }
}

inline void send_settlement(System& sys, const Handler& handler, StepKind step) {
  Instance& instance = handler.instance;
  Job& job = handler.job();
  job.settled = 1;
  if (handler.stale && !(instance.plan->sends_stale_acks && instance.state->subscribed)) {
    ACKCHECK_TELL(sys, SettlementDropped, .actor = at(instance), .message = job.message,
                  .step = step);
  } else {
    instance.settlements.push_back(
        {.tag = job.tag, .step = static_cast<Small>(step), .stale = handler.stale});
    if (step == StepKind::Ack || step == StepKind::AckMultiple) blame_ack(sys, handler);
    ACKCHECK_TELL(sys, SettlementSent, .actor = at(instance), .other = at(sys.queue_of(instance)),
                  .message = job.message, .step = step, .count = job.tag, .again = handler.stale);
  }
  go_on(sys, handler);
}

inline Index route_of(const System& sys, const Handler& handler) {
  return sys.copy_kind(handler.job().copy_kind).published[handler.instruction().publish];
}

inline bool waits_for(const System& sys, const Handler& handler, Index message, Index route) {
  const Job& job = handler.job();
  return job.waiting && job.message == message && route_of(sys, handler) == route;
}

inline void publish_onward(System& sys, const Handler& handler) {
  Instance& instance = handler.instance;
  Job& job = handler.job();
  const Index route = route_of(sys, handler);
  publish(sys, sys.publishers[instance.publisher], job.message, route, false);
  job.published = handler.in_code();
  if (!sys.route(route).confirmed) return go_on(sys, handler);
  Small ahead = 0;
  for (Index at = 0; at < count_running(instance); ++at) {
    if (waits_for(sys, handler_at(instance, at), job.message, route)) ++ahead;
  }
  job.waiting = ahead + 1;
}

// Whether the queue has been told to forget the message, so that the handler answers for it alone.
inline bool has_only_copy(const Handler& handler) {
  return handler.instance.plan->auto_ack || (handler.job().settled && !handler.stale);
}

inline void fail_publish(System& sys, const Handler& handler) {
  const Route& route = sys.route(route_of(sys, handler));
  Job& job = handler.job();
  job.published = 0;
  if (has_only_copy(handler)) {
    blame_publish(sys, job.message, route.expected, letting_go(handler.instance), route.place);
  }
  fail_step(sys, handler);
}

// While no node is up, a publish that would wait for its confirm may fail at once.
inline bool can_fail_to_publish(const System& sys, const Handler& handler) {
  if (sys.any_node_up() || !handler.instruction().is(StepKind::Publish)) return false;
  const Route& route = sys.route(route_of(sys, handler));
  return route.confirmed && !route.ignores.contains(Outcome::Disconnect);
}

inline void fail_to_publish(System& sys, Instance& instance) {
  const auto can_fail = [&](Index at) { return can_fail_to_publish(sys, {instance, true, at}); };
  const Handler handler = {
      instance, true,
      sys.choose_where(Question::WhichHandler, 0, running(instance, instance.stale), can_fail)};
  ACKCHECK_TELL(sys, NotConnected, .actor = at(instance),
                .other = at_exchange(sys.route(route_of(sys, handler)).exchange),
                .message = handler.job().message);
  fail_publish(sys, handler);
}

// Ends the wait of the handler whose publish this is, after so many that are alike, and returns it.
inline Handler stop_waiting_for(System& sys, Instance& instance, const Publication& publication,
                                Index ahead = 0) {
  Index own = kNone;
  for (Index at = 0; at < count_running(instance); ++at) {
    const Handler handler = handler_at(instance, at);
    Small& waiting = handler.job().waiting;
    if (waiting <= ahead || !waits_for(sys, handler, publication.message, publication.route)) {
      continue;
    }
    if (--waiting > ahead) continue;
    waiting = 0;
    own = at;
  }
  return handler_at(instance, own);
}

// The handler that waits for this publish learns how it went.
inline void resume(System& sys, const Handler& handler, const Publication& publication,
                   std::optional<Outcome> outcome) {
  const Route& route = sys.route(publication.route);
  if (outcome && !route.ignores.contains(*outcome)) return fail_publish(sys, handler);
  if (outcome) {
    blame_publish(sys, publication.message, route.expected, ignoring(*outcome), route.place);
  }
  go_on(sys, handler);
}

inline void take_answer(System& sys, Instance& instance, Index position) {
  Publisher& publisher = sys.publishers[instance.publisher];
  const Publication publication = publisher.publications[position];
  const std::optional<Outcome> outcome = send_answer(sys, publisher, publication, false);
  const Index ahead = std::count_if(
      publisher.publications.begin(), publisher.publications.begin() + position,
      [&](const Publication& earlier) {
        return earlier.message == publication.message && earlier.route == publication.route;
      });
  erase_publication(publisher, position);
  if (outcome == Outcome::Return) {
    const Route& route = sys.route(publication.route);
    release(sys, publication.message, route.expected, Cause::Unroutable, route.place);
  }
  resume(sys, stop_waiting_for(sys, instance, publication, ahead), publication, outcome);
}

inline void disconnect_publisher(System& sys, Instance& instance, Detail why) {
  close_publisher(sys, sys.publishers[instance.publisher], why, [&](const Publication& sent) {
    resume(sys, stop_waiting_for(sys, instance, sent), sent, Outcome::Disconnect);
  });
}

inline bool has_anything_to_lose(const System& sys, const Instance& instance) {
  return instance.state->subscribed || !instance.stale.empty() ||
         (instance.publisher != kNone && !sys.publishers[instance.publisher].publications.empty());
}

inline void crash(System& sys, Instance& instance) {
  if (!instance.state->subscribed) {
    ACKCHECK_TELL(sys, ChannelClosed, .actor = at(instance), .detail = Detail::ClientCrash);
  }
  if (instance.publisher != kNone) {
    close_publisher(
        sys, sys.publishers[instance.publisher], Detail::ClientCrash, [&](const Publication& sent) {
          const Handler handler = stop_waiting_for(sys, instance, sent);
          if (sent.status != PublishStatus::InFlight || !has_only_copy(handler)) return;
          const Route& route = sys.route(sent.route);
          blame_publish(sys, sent.message, route.expected, Cause::LostInFlight, route.place);
        });
  }
  for (List<Job>* jobs : {&instance.stale, &instance.jobs}) {
    for (const Job& job : *jobs) {
      destroy_frame(instance, job.next);
      end_job(sys, instance, job);
    }
    jobs->clear();
  }
  close_channel(sys, instance, Detail::ClientCrash);
}

inline void close_own_channel(System& sys, const Handler& handler) {
  Instance& instance = handler.instance;
  const bool on_channel = !handler.stale;
  if (!on_channel) {
    ACKCHECK_TELL(sys, SettlementDropped, .actor = at(instance), .message = handler.job().message,
                  .step = StepKind::Close);
  }
  handler.job().settled = 1;  // The close gives it back.
  go_on(sys, handler);
  if (on_channel) close_channel(sys, instance, Detail::ClosedByClient);
}

inline void take_step(System& sys, const Handler& handler) {
  const Instruction& instruction = handler.instruction();
  if (instruction.kind == Instruction::Kind::End) {
    if (handler.stale || handler.instance.plan->auto_ack) {
      ACKCHECK_TELL(sys, Abandoned, .actor = at(handler.instance),
                    .message = handler.job().message);
    }
    return finish(sys, handler);
  }
  if (!kPacked && instruction.kind == Instruction::Kind::Code) return run_code(sys, handler);
  if (instruction.kind != Instruction::Kind::Step)
    return use_marker(sys, handler, instruction.kind);
  switch (instruction.step) {
    case StepKind::Process:
      return process(sys, handler);
    case StepKind::Ack:
    case StepKind::AckMultiple:
    case StepKind::Requeue:
    case StepKind::Reject:
      return send_settlement(sys, handler, instruction.step);
    case StepKind::Retry:
      ACKCHECK_TELL(sys, Retried, .actor = at(handler.instance), .message = handler.job().message);
      handler.job().retried = 1;
      return go_to(sys, handler, 0);
    case StepKind::Close:
      return close_own_channel(sys, handler);
    case StepKind::Crash:
      return crash(sys, handler.instance);
    case StepKind::Publish:
      return publish_onward(sys, handler);
  }
}

// A process step fails: once, or from now on wherever this message is processed.
inline void fail_processing(System& sys, Instance& instance, bool for_good) {
  const auto qualifies = [&](Index at) {
    return is_about_to_process(sys, handler_at(instance, at));
  };
  const Handler handler = handler_at(
      instance, sys.choose_where(Question::WhichHandler, 0, count_running(instance), qualifies));
  const Index message = handler.job().message;
  ACKCHECK_TELL(sys, FaultStruck, .actor = at(instance), .message = message);
  if (for_good) {
    sys.messages[message].poisoned = 1;
    exempt(sys, message);
  }
  fail_step(sys, handler);
}

}  // namespace ackcheck::ACKCHECK_RULES
