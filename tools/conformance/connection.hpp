// A real AMQP 0-9-1 client, on rabbitmq-c.
#pragma once

#include <amqp.h>

#include <ackcheck/conformance/errors.hpp>
#include <memory>

#include "relay.hpp"
#include "reply.hpp"

namespace ackcheck::conformance {

struct Endpoint {
  std::uint16_t port = 0;
  std::string password;  // Only the broker that we started knows it.
};
inline constexpr const char* kUser = "ackcheck";

// The broker answered a method by closing the channel or the connection.
class Refusal : public StagingError {
 public:
  Refusal(int code, const std::string& text) : StagingError(text), code_(code) {}
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

// Strings and tables as rabbitmq-c takes them. They point into their source.
amqp_bytes_t bytes_of(std::string_view text);
class FieldTable {
 public:
  explicit FieldTable(const HeaderTable& fields);
  [[nodiscard]] amqp_table_t get() { return {static_cast<int>(entries_.size()), entries_.data()}; }

 private:
  std::vector<amqp_table_entry_t> entries_;
};

inline constexpr std::int64_t kBodyBytes = 8;

// The application works on one channel. A second one serves for declaring and looking, so that a
// refusal there disturbs nothing. A write that fails is not reported: the next read finds the
// close.
class Connection {
 public:
  enum class Path : std::uint8_t { Direct, ThroughRelay };

  Connection(const Endpoint& endpoint, Path path);

  [[nodiscard]] std::string broker_version() const;

  // The application's channel.
  void open_channel();  // Also another one, once the last has closed.
  void close_channel();
  [[nodiscard]] bool is_open() const { return open_; }
  void select(Confirm mode);
  // Takes the message, exchange, key, headers and flags of a Published event.
  void publish(const Event& event, bool awaited = true);
  // Whatever the broker answers to the publishes of this message so far is ignored. 0: of any.
  void stop_waiting(MessageNumber message);
  void commit();
  void subscribe(const Consumer& consumer, const HeaderTable& arguments);
  void settle(std::uint64_t tag, StepKind step, RequeueMethod method);
  // Lets the oldest frames that the relay holds reach the broker.
  void release(std::size_t count);
  [[nodiscard]] std::size_t held() const { return held_.size(); }
  // Returns once the channel has dealt with all that reached it, and `heard` has all that it sent.
  void catch_up();
  // In wire order, but for a return that awaits its confirm. The caller takes what it has read.
  std::deque<Reply>& heard() { return heard_; }
  // The deliveries for which no settlement has reached the broker, by tag.
  [[nodiscard]] const std::map<std::uint64_t, MessageNumber>& unsettled() const {
    return unsettled_;
  }

  // A method on the second channel. The reply lasts until the next call. Throws Refusal.
  template <class Reply = void, class Request>
  const Reply* call(amqp_method_number_t method, Request request) {
    return static_cast<const Reply*>(call_aside(method, &request));
  }
  // Removes the head of a queue.
  std::optional<Reply> get(const std::string& queue);

 private:
  // What the relay holds. A settlement has the range of tags that it covers.
  struct Held {
    bool is_commit = false;
    std::uint64_t first_tag = 1;
    std::uint64_t last_tag = 0;
  };
  struct Unconfirmed {
    MessageNumber message = 0;
    bool returned = false;
  };
  struct Content {
    MessageNumber message = 0;
    std::uint64_t publish = 0;  // Its number on the channel that sent it.
  };

  amqp_rpc_reply_t exchange(amqp_channel_t channel, amqp_method_number_t method, void* request);
  void call_on_channel(amqp_method_number_t method, void* request);
  void open_aside();
  const void* call_aside(amqp_method_number_t method, void* request);
  void receive();
  void hear(const amqp_method_t& method);
  void hear_confirms(EventKind kind, std::uint64_t tag, bool multiple);
  void hear_close(Detail why);
  Content read_content(amqp_channel_t channel);

  std::unique_ptr<Relay> relay_;
  std::unique_ptr<amqp_connection_state_t_, decltype(&amqp_destroy_connection)> state_;
  bool open_ = false;
  bool aside_open_ = false;
  bool confirming_ = false;
  bool committing_ = false;
  bool auto_ack_ = false;
  std::uint64_t publishes_ = 0;
  std::deque<Held> held_;
  std::map<std::uint64_t, Unconfirmed> unconfirmed_;
  std::map<std::uint64_t, MessageNumber> unsettled_;
  std::deque<Reply> heard_;
};

}  // namespace ackcheck::conformance
