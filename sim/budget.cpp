#include <fmt/core.h>

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/budget.hpp>
#include <ackcheck/sim/footprint.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

// Each phase has this much more of the memory than the one before. The last part is for the report.
constexpr std::uint64_t kPartsOfMemory = 25;
constexpr std::uint64_t kPartsForSearching = 22;

}  // namespace

std::uint64_t memory_limit_of(const Limits& limits) {
  return limits.memory_bytes == 0 ? memory_allowed() / 2 : limits.memory_bytes;
}

std::string time_limit_words(const Limits& limits) {
  return fmt::format("the time limit of {:g} s was reached", limits.time.count());
}

std::string memory_limit_words(const Limits& limits) {
  return fmt::format("the memory limit of {} MB was reached", memory_limit_of(limits) >> 20U);
}

Budget::Budget(Limits limits) : limits_(std::move(limits)) {
  if (limits_.threads == 0) limits_.threads = cores_allowed();
  limits_.threads = std::min(limits_.threads, threads_allowed());
  limits_.memory_bytes = memory_limit_of(limits_);
}

double Budget::seconds_used() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

std::optional<std::string> Budget::reason_to_stop(std::uint64_t more_bytes) const {
  return noted(limit_reached(Phase::Searching, more_bytes));
}

std::optional<std::string> Budget::attempt(const std::function<void()>& work, Phase phase) const {
  const Supervision::Enforce enforce = [this, phase] {
    if (const auto reason = limit_reached(phase, 0)) throw LimitReached(*reason);
  };
  const Supervision supervision(&enforce);
  try {
    work();
    return std::nullopt;
  } catch (const LimitReached& limit) {
    return noted(limit.what());
  } catch (const std::bad_alloc&) {
    return noted("memory ran out");
  }
}

std::optional<std::string> Budget::attempt_in_full(const std::function<void()>& work) const {
  const std::uint64_t given_before = reasons_given_;
  attempt(work);
  if (reasons_given_ == given_before) return std::nullopt;
  const std::scoped_lock lock(last_reason_mutex_);
  return last_reason_;
}

void Budget::report(std::uint64_t more_done, unsigned faults) {
  done_ += more_done;
  if (limits_.on_progress) limits_.on_progress({done_, faults});
}

std::optional<std::string> Budget::limit_reached(Phase phase, std::uint64_t more_bytes) const {
  const auto later = static_cast<unsigned>(phase);
  const double now = seconds_used();
  const double overtime = later * limits_.grace.count();
  if (limits_.cancel != nullptr && *limits_.cancel) {
    if (cancel_seen_at_ < 0) cancel_seen_at_ = now;
    if (later == 0 || now >= cancel_seen_at_ + overtime) return kInterrupted;
  }
  const double limit = limits_.time.count();
  if (now + limits_.time_spent.count() >= limit + overtime) return time_limit_words(limits_);
  if (hurried_ && later == 0 && now * 10 >= limit) {
    return fmt::format("the search for more ended at a tenth of the time limit of {:g} s", limit);
  }
  const std::uint64_t room = limits_.memory_bytes / kPartsOfMemory * (kPartsForSearching + later);
  if (more_bytes > room || is_resident_over(room - more_bytes)) {
    return memory_limit_words(limits_);
  }
  return std::nullopt;
}

std::optional<std::string> Budget::noted(std::optional<std::string> reason) const {
  if (!reason) return reason;
  const std::scoped_lock lock(last_reason_mutex_);
  last_reason_ = *reason;
  ++reasons_given_;
  return reason;
}

}  // namespace ackcheck
