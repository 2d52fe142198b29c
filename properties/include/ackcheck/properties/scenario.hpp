// One run, scripted step by step:
//
//     Scenario(design).publish().confirm().deliver().crash_broker().restart()
//         .deliver().expect({.kind = EventKind::Delivered, .again = true});
#pragma once

#include <ackcheck/properties/handler.hpp>

namespace ackcheck {

// A step that is not possible, or an expectation that is not met. what() ends with the story.
class ScenarioError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Matches the events that agree with every field that is set.
struct EventPattern {
  EventKind kind = EventKind::FaultStruck;
  std::optional<MessageNumber> message;
  std::optional<std::string> at;  // The name of either party.
  std::optional<Cause> cause;
  std::optional<Detail> detail;
  std::optional<bool> again;

  bool operator()(const Event& event) const;
};

// Settles what a step leaves open, in the order in which it asks. All other answers are 0.
using Answers = std::vector<std::pair<Question, unsigned>>;

// Any fault may be scripted, but each producer has only check.messages messages. `who` is a name,
// "name#2" for a consumer's second instance, or "#2" for the second node. If it is empty, it is the
// first that can take the step. All functions throw ScenarioError.
class Scenario {
 public:
  explicit Scenario(Design design, Handlers handlers = {});
  ~Scenario();

  // Any one step of the model.
  Scenario& take(ActionKind action, std::string_view who = {}, const Answers& answers = {});
  // The producer sends a message, and the broker routes it.
  Scenario& publish(std::string_view who = {});
  // The broker's oldest answer arrives: a confirm, a nack or a return.
  Scenario& confirm(std::string_view who = {});
  // The producer commits, and the broker routes the transaction and answers.
  Scenario& commit(std::string_view who = {});
  // The consumer subscribes if it has not yet, and gets the next message.
  Scenario& deliver(std::string_view who = {});
  // The oldest handler takes its next step.
  Scenario& handle(std::string_view who = {});
  // The broker takes the consumer's oldest ack, requeue or reject.
  Scenario& settle(std::string_view who = {});
  Scenario& crash_broker(const Answers& answers = {});
  Scenario& restart();
  // Everything happens that can without a fault or a timeout, until the system is at rest.
  Scenario& drain();

  // These two look at what the steps since the previous expectations did.
  Scenario& expect(const EventPattern& pattern);
  Scenario& expect_no(const EventPattern& pattern);
  // "1R 2 (3) [4]": m1 is ready and redelivered, m2 ready, m3 unacked, m4 held as a dead letter.
  Scenario& expect_queue(std::string_view queue, std::string_view contents);
  Scenario& expect_impossible(ActionKind action, std::string_view who = {});

  [[nodiscard]] const std::vector<Event>& events() const;
  [[nodiscard]] std::string story() const;

 private:
  struct Script;
  std::unique_ptr<Script> script_;
};

}  // namespace ackcheck
