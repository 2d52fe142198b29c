#include <ackcheck/sim/thread_pool.hpp>
#include <utility>

namespace ackcheck {

ThreadPool::~ThreadPool() {
  job_ = nullptr;
  if (!threads_.empty()) barrier_.arrive_and_wait();
}

void ThreadPool::run(std::function<void(unsigned)> job) {
  job_ = std::move(job);
  enforce_ = Supervision::current();
  if (!std::exchange(has_started_, true)) start_threads();
  barrier_.arrive_and_wait();
  do_job(0);
  for (unsigned member = threads_.size() + 1; member < failures_.size(); ++member) do_job(member);
  barrier_.arrive_and_wait();
  std::exception_ptr first;
  for (std::exception_ptr& failure : failures_) {
    if (!first) first = failure;
    failure = nullptr;
  }
  if (first) std::rethrow_exception(first);
}

void ThreadPool::start_threads() {
  unsigned member = 1;
  try {
    for (; member < failures_.size(); ++member)
      threads_.emplace_back(&ThreadPool::serve, this, member);
  } catch (const std::exception&) {  // The system has no thread left, or no memory for one.
    for (; member < failures_.size(); ++member) barrier_.arrive_and_drop();
  }
}

void ThreadPool::serve(unsigned member) {
  for (barrier_.arrive_and_wait(); job_; barrier_.arrive_and_wait()) {
    do_job(member);
    barrier_.arrive_and_wait();
  }
}

void ThreadPool::do_job(unsigned member) {
  const Supervision supervision(enforce_);
  try {
    job_(member);
  } catch (...) {
    failures_[member] = std::current_exception();
  }
}

}  // namespace ackcheck
