// When each action falls due, going by the events so far. It decides nothing about what they do.
#pragma once

#include <ackcheck/model/world.hpp>
#include <ackcheck/sim/random.hpp>
#include <deque>

namespace ackcheck {

class Timetable {
 public:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  // The arguments must outlive it.
  Timetable(const Design& design, const Plan& plan, bool is_flat_out, Random& random);

  // May be in the past.
  [[nodiscard]] double due(Action action) const;
  void note(double now, Action action, std::span<const RawEvent> events);
  // How many of the messages that the queue took in it has not written by now.
  [[nodiscard]] Index unwritten(Index queue, double now) const;

 private:
  using Times = std::deque<double>;  // Oldest first.

  struct PublisherTimes {
    Times arrivals;  // Of the frames in flight.
    Times answers;
    double broker_free = 0;  // When the broker can take its next frame.
    double next_send = 0;
    unsigned failures = 0;  // Since the last confirm.
  };
  struct QueueTimes {
    Times ready;    // When each waiting message can first be delivered.
    Times written;  // Of the newest messages.
    double free = 0;
    double flush_start = 0;
    double flush_end = 0;
    double dead_noticed = 0;
  };
  struct InstanceTimes {
    Times settlements;
    double free = 0;
    double connect = 0;
  };

  double backoff(unsigned failures);
  // Returns when the queue can confirm the message.
  double take_in(double now, Index queue, bool persistent);
  void note_publishing(double now, Action action, double stored);
  void note_event(double now, const RawEvent& event);
  void note_close(double now, const RawEvent& event);
  [[nodiscard]] Index queue_at(RawEvent::Party party) const;

  const Design& design_;
  const Timing& timing_;
  const Plan& plan_;
  bool is_flat_out_;
  Random& random_;
  std::vector<PublisherTimes> publishers_;
  std::vector<QueueTimes> queues_;
  std::vector<InstanceTimes> instances_;
  double restart_ = 0;
};

}  // namespace ackcheck
