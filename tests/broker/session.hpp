// A live broker with one open channel, and its replies in a few characters.
#pragma once

#include <gmock/gmock.h>

#include <ackcheck/broker/live_broker.hpp>

namespace ackcheck::live {

// The plainest answer, but to the questions that a test has answered.
struct Answers : Chooser {
  Index choose(Question question, Index /*about*/, Index options) override {
    return std::min(given[question], options - 1);
  }

  std::map<Question, Index> given;
};

inline const QueueSettings kDurable = {.durable = true};
inline const QueueSettings kQuorum = {.type = QueueType::Quorum, .durable = true};

class Session : public testing::Test {
 protected:
  explicit Session(const BrokerSettings& settings = {}) : broker(settings, answers) {}

  ChannelId open() { return broker.open().value(); }
  void declare(const std::string& queue, const QueueSettings& settings = kDurable) {
    broker.declare_queue(channel, queue, {settings});
  }
  // Each character is a message.
  void send(const std::string& queue, std::string_view bodies, bool persistent = true) {
    for (const char body : bodies) broker.publish(channel, "", {{body}, queue, persistent});
  }

  // "a bR": two deliveries, the second flagged. "+1 -2 <c": a confirm, a nack and a return.
  std::string heard(ChannelId on) {
    std::string text;
    for (const Reply& reply : broker.take_replies(on)) {
      const std::string number = std::to_string(reply.number);
      const std::array<std::string, 6> words = {reply.message.body + (reply.redelivered ? "R" : ""),
                                                "+" + number,
                                                "-" + number,
                                                "<" + reply.message.body,
                                                "commit-ok",
                                                "closed"};
      text += (text.empty() ? "" : " ") + words.at(static_cast<std::size_t>(reply.kind));
      if (reply.kind == Reply::Kind::Close) why_closed = reply.why;
    }
    return text;
  }
  std::string heard() { return heard(channel); }

  // Takes all that is ready.
  std::string drain(const std::string& queue) {
    const ChannelId reader = open();
    while (broker.get(reader, queue, true)) {
    }
    return heard(reader);
  }

  void restart(Outage outage) {
    broker.go_down(0, outage);
    broker.restart(0);
    channel = open();
  }

  Answers answers;
  LiveBroker broker;
  ChannelId channel = open();
  std::optional<CloseReason> why_closed;
};

}  // namespace ackcheck::live
