#include "relay.hpp"

#include <amqp.h>
#include <poll.h>
#include <sys/socket.h>

#include <ackcheck/conformance/errors.hpp>
#include <utility>

namespace ackcheck::conformance {
namespace {

// AMQP 0-9-1, section 4.2: a frame is a type, a channel, a size, the payload and an end mark.
constexpr std::size_t kProtocolHeaderSize = 8;
constexpr std::size_t kSizeAt = 3;
constexpr std::size_t kPayloadAt = 7;
constexpr std::size_t kBodySizeAt = kPayloadAt + 4;

template <class Number>
Number number_at(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  for (const char byte : bytes.substr(offset, sizeof number)) {
    number = (number << 8U) | static_cast<unsigned char>(byte);
  }
  return number;
}

bool is_held(amqp_method_number_t method) {
  return method == AMQP_BASIC_ACK_METHOD || method == AMQP_BASIC_NACK_METHOD ||
         method == AMQP_BASIC_REJECT_METHOD || method == AMQP_TX_COMMIT_METHOD;
}

// A failure shows as the end of the other direction.
void write_to(const Descriptor& socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket.number(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
    bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

// Empty once the other end is gone.
std::string read_from(const Descriptor& socket) {
  std::array<char, 4096> buffer{};
  const ssize_t size = recv(socket.number(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace

Relay::Relay(int client, int broker)
    : client_(client), broker_(broker), thread_([this] { pump(); }) {}

Relay::~Relay() {
  shutdown(client_.number(), SHUT_RDWR);
  thread_.join();
  const linger reset{.l_onoff = 1, .l_linger = 0};
  setsockopt(broker_.number(), SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
}

void Relay::release(std::size_t count) {
  const std::string bytes = take(count);
  const std::scoped_lock lock(mutex_);
  write_to(broker_, bytes);
}

void Relay::discard(std::size_t count) { take(count); }

std::string Relay::take(std::size_t count) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, std::chrono::seconds(30),
                         [&] { return ended_ || held_.size() >= count; })) {
    throw StagingError("the client has no frame in flight");
  }
  std::string bytes;
  for (; count > 0 && !held_.empty(); --count) {
    bytes += held_.front();
    held_.pop_front();
  }
  return bytes;
}

void Relay::pump() {
  std::array<pollfd, 2> ends{
      {{.fd = broker_.number(), .events = POLLIN}, {.fd = client_.number(), .events = POLLIN}}};
  while (true) {
    if (poll(ends.data(), ends.size(), -1) < 0) continue;
    const bool from_broker = ends.front().revents != 0;
    const std::string bytes = read_from(from_broker ? broker_ : client_);
    if (bytes.empty()) break;
    if (from_broker) {
      write_to(client_, bytes);
    } else {
      unsorted_ += bytes;
      sort_frames();
    }
  }
  shutdown(client_.number(), SHUT_RDWR);
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  changed_.notify_all();
}

void Relay::sort_frames() {
  const std::scoped_lock lock(mutex_);
  while (unsorted_.size() > kPayloadAt) {
    const std::size_t payload = number_at<std::uint32_t>(unsorted_, kSizeAt);
    const std::size_t size = greeted_ ? kPayloadAt + payload + 1 : kProtocolHeaderSize;
    if (unsorted_.size() < size) break;
    const std::string frame = unsorted_.substr(0, size);
    unsorted_.erase(0, size);
    greeted_ = true;

    const auto method = frame.front() == AMQP_FRAME_METHOD
                            ? number_at<amqp_method_number_t>(frame, kPayloadAt)
                            : amqp_method_number_t{0};
    if (method == AMQP_BASIC_PUBLISH_METHOD) {
      parcel_ = frame;
    } else if (!parcel_.empty()) {
      parcel_ += frame;
      body_left_ = frame.front() == AMQP_FRAME_HEADER ? number_at<std::uint64_t>(frame, kBodySizeAt)
                                                      : body_left_ - payload;
      if (body_left_ == 0) held_.push_back(std::exchange(parcel_, {}));
    } else if (is_held(method)) {
      held_.push_back(frame);
    } else {
      write_to(broker_, frame);
    }
  }
  changed_.notify_all();
}

}  // namespace ackcheck::conformance
