// Chance. No rule draws a random number: where RabbitMQ is free to do one thing or another, it
// asks.
#pragma once

#include <ackcheck/broker/index.hpp>
#include <span>

namespace ackcheck {

// What an action leaves open. The answer 0 is always possible, and is the plainest one.
enum class Question : std::uint8_t {
  Key,               // Which of the producer's keys and headers the message takes.
  WhichPublish,      // Which of those that wait for an answer, oldest first.
  WhichHandler,      // Which of those that can take the step, oldest first.
  WhichDead,         // Which dead connection, oldest first.
  WhichSubscriber,   // Who takes a message that cannot wait.
  DeliversFirst,     // 1: a queue at its length limit makes room by delivering its head.
  FirstNoticed,      // Which lost subscriber a quorum queue deals with next after a restart.
  NextHolder,        // Which of the others it hands its head to meanwhile, from 1. 0: none.
  DeliveriesLost,    // How many of the newest deliveries were still in flight, or get dropped.
  AcceptsBurst,      // 1: a quorum queue over its limit takes a message that was already under way.
  Graceful,          // 1: the node is stopped, not killed.
  PublisherWasHere,  // 1: the connection was to the node that went down.
  ConsumerWasHere,
  QueueWasHere,
  Leader,             // The node that leads a mirrored queue.
  MirrorNode,         // The node that gets a mirror.
  Promoted,           // The mirror that takes over.
  MessagesLost,       // How many of the newest messages at risk do not survive.
  CommitLost,         // 1: this message of an unfinished commit does not survive.
  ComesBack,          // 1: this removed message is back after the crash.
  DeadLetterWaits,    // 1: it is still on its way when the step ends.
  DeadLetterArrives,  // 1: one that was on its way gets there in the middle of the step.
  WhichDeadLetter,    // Which of those that may arrive next, oldest first.
  DeadLettersLost,    // 1: those on their way go down with the node.
  Replayed,           // How many of its latest dead letters a quorum queue sends again.
  ClosesNext,         // Which queue loses a channel next as the node stops, from 1. 0: none.
  ExpiresFirst,       // 1: the head expires before the node has stopped.
  MoreDead,           // 1: more dead connections like this one remain. Only in abstract searches.
  BacklogLasts,       // 1: the limit that has just bitten goes on biting.
  WaitsForMajority,   // 1: a quorum queue without a majority keeps the publish waiting.
  RepeatDropped,      // 1: the client drops a delivery that it has from an earlier channel too.
  RemovalWritten,     // 1: the removal of an earlier copy of this message has reached the disk.
  FirstTarget,        // 1: this queue gets the message ahead of the other targets.
  ExpiresAtStart,     // 1: the head has expired by the time that its queue starts again.
  TakesHeld,          // 1: a quorum queue over its limit is going to take this held dead letter.
  RefusedTries,       // How many tries of a held dead letter its full target dead-letters.
  StaysHeld,          // 1: a dead letter that a retry passes on stays in its queue as well.
  StopsFlagging,      // Behind which lost message the redelivered flag fails, from 1. 0: none.
};

// Decides what an action leaves open.
class Chooser {
 public:
  virtual ~Chooser() = default;
  // Returns a number below `options`, which is at least 2.
  virtual Index choose(Question question, Index about, Index options) = 0;
  // Returns one of the values.
  virtual Index choose_from(Question question, Index about, std::span<const Index> values) {
    return values[values.size() < 2 ? 0 : choose(question, about, values.size())];
  }
  // A question that the rules answer themselves. A trace records a yes, and playing it repeats it.
  virtual bool decided(Question /*question*/, Index /*about*/, bool answer) { return answer; }
};

}  // namespace ackcheck
