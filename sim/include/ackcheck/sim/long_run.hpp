// Runs that go on until a queue or a prefetch window is full, however large it is.
#pragma once

#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/steps.hpp>

namespace ackcheck {

// Each call takes steps from where the last one ended, and none after a breach like `wanted`.
class LongRun {
 public:
  // It takes no step once `events_left` is used up.
  LongRun(const Plan& plan, const Breach& wanted, const Budget& budget, std::int64_t& events_left);

  // Skips the steps that are not allowed.
  void follow(std::span<const Step> steps);
  // Sends so many messages, and lets the system come to rest after each. With a queue, each turns
  // out to be poison there.
  void send(const Step& sending, std::uint64_t count, Index poison_queue = kNone);
  // Lets the broker and one client, or all, work on without new messages until so many more copies
  // have come to the queue. Returns false if they stop coming.
  bool flood(Index queue, std::uint64_t copies, std::optional<Index> client_place);

  [[nodiscard]] const Steps& steps() const { return steps_; }
  [[nodiscard]] bool has_breach() const { return has_breach_; }
  [[nodiscard]] QueueContents contents(Index queue) const { return world_->contents(queue, 1); }

 private:
  [[nodiscard]] bool is_over() const;
  // Takes a step that sends nothing new. Returns false if there is none.
  bool work(std::optional<Index> client_place);
  // Returns false if no handler of the queue is about to process a healthy message.
  bool poison(Index queue);
  void take(const Step& step);

  const Plan& plan_;
  Breach wanted_;
  const Budget& budget_;
  std::int64_t& events_left_;
  std::uint64_t patience_;  // More steps than one message takes to come to rest.
  std::unique_ptr<GrowableWorld> world_;
  std::vector<RawEvent> events_;  // Of the last step.
  Steps steps_;
  bool has_breach_ = false;
};

}  // namespace ackcheck
