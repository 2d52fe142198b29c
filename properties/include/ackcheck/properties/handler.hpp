// Your own code in place of a consumer's handler. Each co_await is one step of the simulation, so
// handlers race, and a crash can fall between any two. A crash destroys the coroutine's frame.
//
//     Task bill(Delivery& delivery) {
//       co_await delivery.process_once(delivery.id);
//       co_await delivery.ack();
//     }
//
// Runs are played again while they shrink: keep state in the coroutine and the store, nowhere else.
#pragma once

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/run.hpp>
#include <coroutine>
#include <functional>
#include <list>
#include <stdexcept>
#include <utility>

namespace ackcheck {

// What a failed process or publish throws. If it leaves the handler, the consumer's on-failure
// steps run. Any other exception that leaves it fails the test.
class StepFailed : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

struct Request {
  enum class Kind : std::uint8_t { Step, ProcessOnce, Get, Put };

  Kind kind = Kind::Step;
  StepKind step = StepKind::Process;
  std::string name;  // The key in the store, or the exchange.
  std::optional<std::string> value;
  bool failed = false;
  bool done = false;
  std::coroutine_handle<> waiter;
};

struct Requests {
  std::list<Request> all;
  Request* pending = nullptr;
};

// It owns nothing, since g++ 12 destroys the operand of `co_await (a ? b : c)` twice.
template <class Result>
class [[nodiscard]] Awaiter : public std::suspend_always {
 public:
  Awaiter(Requests& requests, Request request)
      : requests_(&requests), request_(&requests.all.emplace_back(std::move(request))) {}

  void await_suspend(std::coroutine_handle<> waiter) {
    request_->waiter = waiter;
    requests_->pending = request_;
  }
  Result await_resume() {
    if (request_->failed) throw StepFailed(std::string(name_of(request_->step)) + " failed");
    if constexpr (std::is_same_v<Result, bool>) {
      return request_->done;
    } else if constexpr (!std::is_void_v<Result>) {
      return std::move(request_->value);
    }
  }

 private:
  Requests* requests_;
  Request* request_;
};

}  // namespace detail

class Delivery {
 public:
  std::string id;  // "m1", as in the story. Every copy of a message has the same.
  std::string key;
  HeaderTable headers;
  bool redelivered = false;
  unsigned instance = 1;

  // The business effect.
  detail::Awaiter<void> process();
  // Inserts the marker into the store and processes, in one transaction. If the marker is there
  // already it does neither, and gives false.
  detail::Awaiter<bool> process_once(std::string marker);
  detail::Awaiter<void> ack();
  detail::Awaiter<void> requeue();
  detail::Awaiter<void> reject();
  // Takes the consumer's first publish step to this exchange (and with this key, if one is given).
  // The design's steps say how it publishes, and what is owed onward.
  detail::Awaiter<void> publish(std::string exchange, std::optional<std::string> routing_key = {});

  // The store is durable, and all instances of the consumer share it.
  detail::Awaiter<std::optional<std::string>> get(std::string name);
  detail::Awaiter<void> put(std::string name, std::string value);

 private:
  friend class CodeRunner;
  detail::Requests requests_;
};

// What a handler returns. One Task may await another.
class [[nodiscard]] Task : public std::suspend_always {
 public:
  struct promise_type {
    struct Return : std::suspend_always {
      static std::coroutine_handle<> await_suspend(
          std::coroutine_handle<promise_type> ended) noexcept {
        return ended.promise().caller;
      }
    };
    // g++ 12.2 can lay a frame out wrongly, and then its two addresses differ.
    struct Start : std::suspend_always {
      promise_type* promise = nullptr;
      void await_suspend(std::coroutine_handle<> frame) const noexcept {
        promise->is_miscompiled = frame != Handle::from_promise(*promise);
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    Start initial_suspend() { return {{}, this}; }
    static Return final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { thrown = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr thrown;
    bool is_miscompiled = false;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  ~Task() {
    if (handle_ && !handle_.promise().is_miscompiled) handle_.destroy();
  }

  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) {
    handle_.promise().caller = caller;
    return runnable();
  }
  void await_resume() const {
    if (handle_.promise().thrown) std::rethrow_exception(handle_.promise().thrown);
  }

 private:
  friend class CodeRunner;
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}

  [[nodiscard]] Handle runnable() const {
    if (!handle_.promise().is_miscompiled) return handle_;
    throw InputError(
        {},
        "this compiler miscompiles co_await in a condition; put its result in a variable first");
  }

  Handle handle_;
};

// By the consumer's name.
using Handlers = std::map<std::string, std::function<Task(Delivery&)>>;

}  // namespace ackcheck
