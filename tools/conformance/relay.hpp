// A stretch of network between one client and the broker, on which frames can be held and lost.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "system.hpp"

namespace ackcheck::conformance {

// Holds each publish, commit, ack, nack and reject of the client until it is released. Other
// methods overtake these, and what the broker sends passes at once. Destroying the relay resets the
// broker's connection, and what was held is lost.
class Relay {
 public:
  // Takes over two connected sockets.
  Relay(int client, int broker);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  // Passes the oldest held methods on, with their content, in one write.
  void release(std::size_t count);
  void discard(std::size_t count);

 private:
  std::string take(std::size_t count);
  void pump();
  void sort_frames();

  Descriptor client_;
  Descriptor broker_;
  std::string unsorted_;  // The client's bytes, short of a whole frame.
  bool greeted_ = false;  // The protocol header, which is no frame, has passed.
  std::string parcel_;    // A publish that lacks some of its content.
  std::uint64_t body_left_ = 0;

  std::mutex mutex_;  // Guards the next two, and writes to the broker.
  std::deque<std::string> held_;
  bool ended_ = false;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace ackcheck::conformance
