// Runs the coroutines of one consumer for the model, and keeps its store.
#pragma once

#include <ackcheck/properties/handler.hpp>
#include <ackcheck/sim/play.hpp>
#include <deque>

namespace ackcheck {

// What all the code of one run has to say.
struct CodeLog {
  std::deque<std::string> client_events;  // One for each CodeRan event.
  std::optional<std::string> thrown;      // An exception that left a handler, in words.
};

class CodeRunner final : public HandlerCode {
 public:
  CodeRunner(const Consumer& consumer, Handlers::mapped_type code, const Plan& plan, Index index,
             EventNamer& namer, CodeLog& log);

  void reset();

  Index start(Index instance, Index message, Index copy_kind, bool redelivered) override;
  [[nodiscard]] const Instruction& awaited(Index frame) const override;
  bool resume(Index frame, bool step_failed) override;
  void destroy(Index frame) override;

 private:
  struct Frame {
    Delivery delivery;
    std::optional<Task> task;
    Instruction awaited;
  };

  void carry_out(detail::Request& request);
  [[nodiscard]] Instruction instruction_for(const detail::Request& request) const;
  bool conclude(const Task& task);

  const Consumer& consumer_;
  Handlers::mapped_type code_;
  const Plan& plan_;
  EventNamer& namer_;
  CodeLog& log_;
  std::vector<std::pair<Publish, Instruction>> publishes_;
  std::map<std::string, std::string> store_;
  std::map<Index, Frame> frames_;
  Index next_frame_ = kFirstFrame;
};

}  // namespace ackcheck
