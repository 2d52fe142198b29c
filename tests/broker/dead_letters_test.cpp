// The ids are rows of docs/broker-behaviour.md.
#include "session.hpp"

namespace ackcheck::live {
namespace {

using namespace std::chrono_literals;

class DeadLetters : public Session {
 protected:
  using Session::Session;

  void declare_with_target(const std::string& queue, const std::string& target,
                           const QueueSettings& settings, std::optional<Milliseconds> ttl = {}) {
    broker.declare_queue(channel, queue, {settings, ttl, "", target});
  }
};

TEST_F(DeadLetters, D1_L1_RejectedAndDroppedMessagesGoOn) {
  declare("dead");
  declare_with_target("q", "dead", {.has_length_limit = true, .max_length = 2});
  send("q", "abc");
  broker.get(channel, "q");
  broker.reject(channel, 1, false);
  EXPECT_EQ(drain("dead"), "a b");
  EXPECT_EQ(drain("q"), "c");
}

TEST_F(DeadLetters, EachMessageWaitsOutItsTtl) {
  declare("q");
  declare_with_target("delay", "q", kDurable, 100ms);
  send("delay", "a");
  broker.advance_clock(60ms);
  send("delay", "b");
  broker.advance_clock(60ms);
  EXPECT_EQ(drain("q"), "a");
  broker.advance_clock(40ms);
  EXPECT_EQ(drain("q"), "b");
}

TEST_F(DeadLetters, D17_D18_OnlyARejectionLetsAMessageComeRound) {
  declare_with_target("q", "delay", kDurable, 50ms);
  declare_with_target("delay", "q", kDurable, 10ms);
  send("q", "a");
  broker.get(channel, "q");
  broker.reject(channel, 1, false);
  broker.advance_clock(10ms);
  EXPECT_EQ(drain("q"), "a");
  send("q", "b");
  broker.advance_clock(50ms);
  broker.advance_clock(10ms);
  EXPECT_EQ(drain("q") + drain("delay"), "");
}

TEST_F(DeadLetters, D5_AHeldOneWaitsForItsTarget) {
  QueueSettings holding = kQuorum;
  holding.holds_dead_letters = true;
  declare_with_target("holds", "late", holding);
  declare_with_target("drops", "late", kQuorum);
  send("holds", "a");
  send("drops", "b");
  for (const char* queue : {"holds", "drops"}) broker.get(channel, queue);
  broker.nack(channel, 2, false, true);
  declare("late");
  EXPECT_EQ(drain("late"), "a");
}

class OnVersion43 : public DeadLetters {
 protected:
  OnVersion43() : DeadLetters({.version = BrokerVersion::V4_3}) {}
};

TEST_F(OnVersion43, D12_OnlyARejectCountsTowardsTheDeliveryLimit) {
  declare("dead");
  QueueSettings limited = kQuorum;
  limited.delivery_limit = 1;
  declare_with_target("q", "dead", limited);
  send("q", "a");
  broker.consume(channel, "q");
  for (const Index tag : {1, 2, 3}) broker.nack(channel, tag, true);
  broker.reject(channel, 4, true);
  EXPECT_EQ(drain("dead"), "");
  broker.reject(channel, 5, true);
  EXPECT_EQ(drain("dead"), "a");
}

}  // namespace
}  // namespace ackcheck::live
