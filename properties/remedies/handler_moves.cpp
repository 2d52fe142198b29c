// Changes to the steps of a consumer.
#include <ackcheck/model/effective.hpp>

#include "moves.hpp"

namespace ackcheck {
namespace {

bool is_ack(const HandlerStep& step) {
  return step.kind == StepKind::Ack || step.kind == StepKind::AckMultiple;
}

// Offers each list of steps that `rewrite(steps, is_handler)` changes.
template <class Rewrite>
void rewrite_lists(const Suspects& suspects, Changes& changes, std::string_view what,
                   unsigned effort, Rewrite rewrite) {
  for (const Consumer& consumer : suspects.consumers) {
    if (consumer.ack == AckMode::Auto) continue;
    for (auto [key, steps] : step_lists(consumer)) {
      const std::string before = yaml_of(steps);
      rewrite(steps, key == "handler");
      const std::string after = yaml_of(steps);
      if (after == before) continue;
      changes.push_back({fmt::format("{} in {} of {}", what, key, words_for(consumer)),
                         {edit(consumer, key, after)},
                         effort});
    }
  }
}

// Replaces what a consumer does about a failure, unless it passes the message on.
void replace_failure_steps(const Suspects& suspects, Changes& changes, std::string_view what,
                           StepKind kind) {
  rewrite_lists(suspects, changes, what, kNewPart, [kind](HandlerSteps& steps, bool is_handler) {
    if (!is_handler && !has_step(steps, StepKind::Publish)) steps = {{kind}};
  });
}

}  // namespace

bool settles(const HandlerStep& step) {
  return is_ack(step) || step.kind == StepKind::Requeue || step.kind == StepKind::Reject;
}

void ack_manually(const Suspects& suspects, Changes& changes) {
  for (const Consumer& consumer : suspects.consumers) {
    if (consumer.ack == AckMode::Manual) continue;
    Change change{fmt::format("let {} ack manually, once its work is done", words_for(consumer)),
                  {edit(consumer, "ack", "manual")}};
    if (consumer.handler && std::ranges::none_of(*consumer.handler, settles)) {
      HandlerSteps steps = *consumer.handler;
      steps.push_back({StepKind::Ack});
      change.edits.push_back(edit(consumer, "handler", yaml_of(steps)));
    }
    changes.push_back(std::move(change));
  }
}

void ack_last(const Suspects& suspects, Changes& changes) {
  rewrite_lists(suspects, changes, "ack only after the work", kSetting,
                [](HandlerSteps& steps, bool is_handler) {
                  if (is_handler && std::ranges::all_of(steps, is_ack)) {
                    steps.insert(steps.begin(), {StepKind::Process});
                  }
                  std::ranges::stable_partition(steps, std::not_fn(is_ack));
                });
}

void ack_singly(const Suspects& suspects, Changes& changes) {
  rewrite_lists(suspects, changes, "ack one message at a time", kSetting,
                [](HandlerSteps& steps, bool /*is_handler*/) {
                  for (HandlerStep& step : steps) {
                    if (is_ack(step)) step.kind = StepKind::Ack;
                  }
                });
}

void add_missing_ack(const Suspects& suspects, Changes& changes) {
  rewrite_lists(suspects, changes, "add the missing ack", kSetting,
                [](HandlerSteps& steps, bool is_handler) {
                  const bool is_done = is_handler || has_step(steps, StepKind::Publish);
                  if (is_done && std::ranges::none_of(steps, settles))
                    steps.push_back({StepKind::Ack});
                });
}

void requeue_failures(const Suspects& suspects, Changes& changes) {
  replace_failure_steps(suspects, changes, "requeue the message", StepKind::Requeue);
}

void reject_failures(const Suspects& suspects, Changes& changes) {
  replace_failure_steps(suspects, changes, "reject the message", StepKind::Reject);
}

void retry_in_place(const Suspects& suspects, Changes& changes) {
  replace_failure_steps(suspects, changes, "retry in place", StepKind::Retry);
}

}  // namespace ackcheck
