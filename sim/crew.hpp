#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <utility>
#include <vector>

namespace ackcheck {

// Threads that do one job at a time, together. They start with the first job.
class Crew {
 public:
  explicit Crew(unsigned size) : barrier_(size), failures_(size) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() {
    job_ = nullptr;
    if (!threads_.empty()) barrier_.arrive_and_wait();
  }

  // Calls job(member) for each member, the caller being member 0, and waits for all.
  void run(std::function<void(unsigned)> job) {
    job_ = std::move(job);
    for (unsigned member = threads_.size() + 1; member < failures_.size(); ++member) {
      threads_.emplace_back([this, member] {
        while (take_part(member)) {
        }
      });
    }
    take_part(0);
    for (std::exception_ptr& failure : failures_) {
      if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    }
  }

 private:
  bool take_part(unsigned member) {
    barrier_.arrive_and_wait();
    if (!job_) return false;
    try {
      job_(member);
    } catch (...) {
      failures_[member] = std::current_exception();
    }
    barrier_.arrive_and_wait();
    return true;
  }

  std::barrier<> barrier_;
  std::function<void(unsigned)> job_;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::jthread> threads_;
};

}  // namespace ackcheck
