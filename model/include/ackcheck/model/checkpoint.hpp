// How long work is cut short. Loops call checkpoint(), and know nothing of clocks or memory.
#pragma once

#include <functional>
#include <stdexcept>

namespace ackcheck {

// Its text is a phrase such as "the time limit of 120 s was reached".
struct LimitReached : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// While it lives, the checkpoints of its thread call `enforce`, which may throw LimitReached.
class Supervision {
 public:
  using Enforce = std::function<void()>;

  explicit Supervision(const Enforce* enforce);
  Supervision(const Supervision&) = delete;
  Supervision& operator=(const Supervision&) = delete;
  ~Supervision();

  // This thread's, for the threads that help it. Null if there is none.
  static const Enforce* current();

 private:
  const Enforce* outer_;
};

// Takes a few nanoseconds, and does nothing without a Supervision.
void checkpoint();

}  // namespace ackcheck
