#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/shrink.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

constexpr std::size_t kLongestForPairs = 60;

auto size_of(const Steps& steps) {
  std::uint64_t answers = 0;
  std::uint64_t subjects = 0;
  for (const Step& step : steps) {
    subjects += step.action.subject;
    for (const Answer& answer : step.answers) answers += answer.value;
  }
  return std::tuple(count_faults(steps), steps.size(), answers, subjects);
}

class Shrinker {
 public:
  Shrinker(Steps steps, const Attempt& attempt, std::uint64_t most_steps)
      : best_(std::move(steps)), attempt_(attempt), steps_left_(most_steps) {}

  Steps run() {
    while (leave_out_stretches() || simplify_answers() || leave_out_pairs()) {
    }
    return std::move(best_);
  }

 private:
  bool consider(const Steps& candidate) {
    checkpoint();
    steps_left_ -= std::min<std::uint64_t>(steps_left_, candidate.size() + 1);
    std::optional<Steps> failing = attempt_(candidate);
    if (!failing || size_of(*failing) >= size_of(best_)) return false;
    best_ = std::move(*failing);
    return true;
  }

  static Steps without(Steps steps, std::size_t begin, std::size_t count) {
    steps.erase(steps.begin() + begin, steps.begin() + std::min(steps.size(), begin + count));
    return steps;
  }

  bool leave_out_stretches() {
    bool smaller = false;
    for (std::size_t count = (best_.size() + 1) / 2; count > 0; count /= 2) {
      for (std::size_t begin = 0; begin < best_.size() && steps_left_ > 0;) {
        const bool worked = consider(without(best_, begin, count));
        smaller |= worked;
        if (!worked) begin += count;
      }
    }
    return smaller;
  }

  // A step often makes sense only with a later one, such as a send and its routing.
  bool leave_out_pairs() {
    if (best_.size() > kLongestForPairs) return false;
    for (std::size_t second = 1; second < best_.size(); ++second) {
      for (std::size_t first = 0; first < second && steps_left_ > 0; ++first) {
        if (consider(without(without(best_, second, 1), first, 1))) return true;
      }
    }
    return false;
  }

  bool simplify_answers() {
    bool smaller = false;
    for (std::size_t at = 0; at < best_.size(); ++at) {
      for (std::size_t which = 0;
           at < best_.size() && which < best_[at].answers.size() && steps_left_ > 0; ++which) {
        Steps candidate = best_;
        candidate[at].answers.erase(candidate[at].answers.begin() + which);
        smaller |= consider(candidate);
      }
    }
    return smaller;
  }

  Steps best_;
  const Attempt& attempt_;
  std::uint64_t steps_left_;
};

}  // namespace

Steps shrink(Steps steps, const Attempt& attempt, std::uint64_t most_steps) {
  return Shrinker(std::move(steps), attempt, most_steps).run();
}

}  // namespace ackcheck
