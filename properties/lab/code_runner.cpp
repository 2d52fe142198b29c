#include "code_runner.hpp"

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

using detail::Awaiter;
using detail::Request;

constexpr Instruction kCode = {.kind = Instruction::Kind::Code};

}  // namespace

Awaiter<void> Delivery::process() { return {requests_, {.step = StepKind::Process}}; }
Awaiter<void> Delivery::ack() { return {requests_, {.step = StepKind::Ack}}; }
Awaiter<void> Delivery::requeue() { return {requests_, {.step = StepKind::Requeue}}; }
Awaiter<void> Delivery::reject() { return {requests_, {.step = StepKind::Reject}}; }

Awaiter<bool> Delivery::process_once(std::string marker) {
  return {requests_, {.kind = Request::Kind::ProcessOnce, .name = std::move(marker)}};
}

Awaiter<void> Delivery::publish(std::string exchange, std::optional<std::string> routing_key) {
  return {
      requests_,
      {.step = StepKind::Publish, .name = std::move(exchange), .value = std::move(routing_key)}};
}

Awaiter<std::optional<std::string>> Delivery::get(std::string name) {
  return {requests_, {.kind = Request::Kind::Get, .name = std::move(name)}};
}

Awaiter<void> Delivery::put(std::string name, std::string value) {
  return {requests_,
          {.kind = Request::Kind::Put, .name = std::move(name), .value = std::move(value)}};
}

CodeRunner::CodeRunner(const Consumer& consumer, Handlers::mapped_type code, const Plan& plan,
                       Index index, EventNamer& namer, CodeLog& log)
    : consumer_(consumer), code_(std::move(code)), plan_(plan), namer_(namer), log_(log) {
  if (consumer.deduplicate != Deduplicate::None) {
    throw InputError(consumer.at, "consumer " + in_quotes(consumer.name) +
                                      " has handler code, which takes the place of deduplicate");
  }
  // The program has the publish steps in the order of the lists.
  std::vector<Publish> declared;
  for (const HandlerSteps& steps : step_lists_of(consumer)) {
    for (const HandlerStep& step : steps) {
      if (step.kind == StepKind::Publish) declared.push_back(step.publish);
    }
  }
  for (Instruction instruction : plan.consumers[index].program) {
    if (!instruction.is(StepKind::Publish)) continue;
    instruction.handles_failure = false;
    publishes_.emplace_back(declared[publishes_.size()], instruction);
  }
}

void CodeRunner::reset() {
  frames_.clear();
  store_.clear();
  next_frame_ = kFirstFrame;
}

Index CodeRunner::start(Index instance, Index message, Index copy_kind, bool redelivered) {
  Frame& frame = frames_[next_frame_];
  const Label& label = plan_.labels[plan_.copy_kinds[copy_kind].label];
  Delivery& delivery = frame.delivery;
  delivery.id = "m" + std::to_string(namer_.number_of(message));
  delivery.key = label.key;
  delivery.headers = label.headers;
  delivery.redelivered = redelivered;
  delivery.instance = plan_.instances[instance].number;
  frame.task.emplace(code_(delivery));
  log_.client_events.push_back("starts on " + delivery.id);
  return next_frame_++;
}

const Instruction& CodeRunner::awaited(Index frame) const {
  if (frame == 0) return kCode;
  const Frame& running = frames_.at(frame);
  const Request* request = running.delivery.requests_.pending;
  const bool skips = request != nullptr && request->kind == Request::Kind::ProcessOnce &&
                     store_.contains(request->name);
  return skips ? kCode : running.awaited;
}

bool CodeRunner::resume(Index frame, bool step_failed) {
  Frame& running = frames_.at(frame);
  if (Request* request = std::exchange(running.delivery.requests_.pending, nullptr)) {
    request->failed = step_failed;
    if (!step_failed) carry_out(*request);
    request->waiter.resume();
  } else {
    running.task->runnable().resume();
  }
  running.awaited = {.kind = Instruction::Kind::End};
  if (running.task->handle_.done()) return conclude(*running.task);
  if (running.delivery.requests_.pending == nullptr) {
    throw InputError(consumer_.at, "the handler of " + in_quotes(consumer_.name) +
                                       " awaits something that is no step of its delivery");
  }
  running.awaited = instruction_for(*running.delivery.requests_.pending);
  return true;
}

void CodeRunner::destroy(Index frame) { frames_.erase(frame); }

void CodeRunner::carry_out(Request& request) {
  const std::string name = in_quotes(request.name);
  switch (request.kind) {
    case Request::Kind::Step:
      break;
    case Request::Kind::ProcessOnce:
      request.done = store_.emplace(request.name, "").second;
      if (!request.done)
        log_.client_events.push_back("finds " + name + " stored, and does not process");
      break;
    case Request::Kind::Get:
      if (const auto found = store_.find(request.name); found != store_.end())
        request.value = found->second;
      log_.client_events.push_back("gets " + name + ": " +
                                   (request.value ? in_quotes(*request.value) : "nothing"));
      break;
    case Request::Kind::Put:
      store_[request.name] = *request.value;
      log_.client_events.push_back("puts " + name + " = " + in_quotes(*request.value));
      break;
  }
}

Instruction CodeRunner::instruction_for(const Request& request) const {
  if (request.kind == Request::Kind::Get || request.kind == Request::Kind::Put) return kCode;
  if (request.step != StepKind::Publish)
    return {.kind = Instruction::Kind::Step, .step = request.step};
  for (const auto& [publish, instruction] : publishes_) {
    if (publish.exchange == request.name && (!request.value || publish.key == request.value))
      return instruction;
  }
  throw InputError(consumer_.at,
                   "the handler of " + in_quotes(consumer_.name) + " publishes to " +
                       in_quotes(request.name) +
                       (request.value ? " with key " + in_quotes(*request.value) : "") +
                       ", and the consumer has no such publish step");
}

bool CodeRunner::conclude(const Task& task) {
  try {
    task.await_resume();
  } catch (const StepFailed&) {
    return false;
  } catch (const std::exception& error) {
    log_.thrown = "the handler of " + consumer_.name + " does not throw " + in_quotes(error.what());
  }
  return true;
}

}  // namespace ackcheck
