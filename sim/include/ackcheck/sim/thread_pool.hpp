#pragma once

#include <ackcheck/model/checkpoint.hpp>
#include <barrier>
#include <exception>
#include <functional>
#include <thread>
#include <vector>

namespace ackcheck {

// Threads that do one job at a time, together. They start with the first job.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned size) : barrier_(size), failures_(size) {}
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  // Calls job(member) for each member, under the caller's Supervision, and waits for all. The
  // caller is member 0, and afterwards each member whose thread could not start.
  void run(std::function<void(unsigned)> job);

 private:
  void start_threads();
  void serve(unsigned member);
  void do_job(unsigned member);

  std::barrier<> barrier_;
  std::function<void(unsigned)> job_;
  const Supervision::Enforce* enforce_ = nullptr;
  std::vector<std::exception_ptr> failures_;
  bool has_started_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace ackcheck
