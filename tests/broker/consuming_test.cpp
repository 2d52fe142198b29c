// The ids are rows of docs/broker-behaviour.md.
#include "session.hpp"

namespace ackcheck::live {
namespace {

using Consuming = Session;

TEST_F(Consuming, K2_AClosedChannelsDeliveriesGoBackToTheFront) {
  declare("q");
  send("q", "abc");
  broker.qos(channel, 2);
  broker.consume(channel, "q");
  EXPECT_EQ(heard(), "a b");
  broker.close(channel);
  EXPECT_EQ(drain("q"), "aR bR c");
}

TEST_F(Consuming, ConsumersTakeTurns) {
  declare("q");
  const ChannelId other = open();
  broker.consume(channel, "q");
  broker.consume(other, "q");
  send("q", "abcd");
  EXPECT_EQ(heard(), "a c");
  EXPECT_EQ(heard(other), "b d");
}

TEST_F(Consuming, K5_AMultipleAckSettlesTheLowerTagsOfEveryQueue) {
  for (const char* queue : {"p", "q"}) {
    declare(queue);
    broker.consume(channel, queue);
  }
  send("p", "a");
  send("q", "b");
  send("p", "cd");
  broker.ack(channel, 3, true);
  broker.close(channel);
  EXPECT_EQ(drain("p"), "dR");
  EXPECT_EQ(drain("q"), "");
}

TEST_F(Consuming, K6_ASecondAckClosesTheChannel) {
  declare("q");
  send("q", "ab");
  broker.consume(channel, "q");
  broker.ack(channel, 1);
  broker.ack(channel, 1);
  EXPECT_EQ(heard(), "a b closed");
  EXPECT_EQ(why_closed, CloseReason::UnknownTag);
  EXPECT_EQ(drain("q"), "bR");
}

TEST_F(Consuming, K12_ADeadConnectionTakesDeliveriesUntilItIsNoticed) {
  declare("q");
  const ChannelId dying = open();
  broker.qos(dying, 1);
  broker.consume(dying, "q");
  broker.close(dying, CloseReason::NetworkDrop);
  send("q", "ab");
  EXPECT_EQ(drain("q"), "b");
  broker.notice_dead_connections();
  EXPECT_EQ(drain("q"), "aR");
}

TEST_F(Consuming, K16_TheHighestPriorityGoesFirstUpToTheMaximum) {
  declare("ranked", {.arguments = {.max_priority = 2}});
  declare("plain");
  for (const char* queue : {"ranked", "plain"}) {
    for (const auto& [body, priority] :
         {std::pair("a", 0U), {"b", 2U}, {"c", 1U}, {"d", 9U}, {"e", 0U}}) {
      broker.publish(channel, "", {.body = body, .key = queue, .priority = priority});
    }
  }
  EXPECT_EQ(drain("ranked"), "b d c a e");
  EXPECT_EQ(drain("plain"), "a b c d e");
}

TEST_F(Consuming, K17_ACancelledConsumerKeepsItsDeliveries) {
  declare("q");
  send("q", "ab");
  broker.cancel(channel, broker.consume(channel, "q").value());
  send("q", "c");
  EXPECT_EQ(drain("q"), "c");
  broker.ack(channel, 1);
  broker.close(channel);
  EXPECT_EQ(heard(), "a b closed");
  EXPECT_EQ(drain("q"), "bR");
}

TEST_F(Consuming, L8_AnAutoDeleteQueueGoesWithItsLastConsumerButNotAfterAGet) {
  declare("q", {.auto_delete = true});
  send("q", "a");
  const ChannelId getter = open();
  EXPECT_TRUE(broker.get(getter, "q"));
  broker.close(getter);
  broker.cancel(channel, broker.consume(channel, "q").value());
  EXPECT_EQ(heard(), "aR");
  EXPECT_THROW(broker.get(channel, "q"), std::out_of_range);
}

TEST_F(Consuming, TheSingleActiveConsumerIsFollowedByTheNext) {
  declare("q", {.single_active_consumer = true});
  const ChannelId second = open();
  const ConsumerId first = broker.consume(channel, "q", true).value();
  broker.consume(second, "q", true);
  send("q", "ab");
  broker.cancel(channel, first);
  send("q", "c");
  EXPECT_EQ(heard(), "a b");
  EXPECT_EQ(heard(second), "c");
}

TEST_F(Consuming, T4_AnAckInATransactionCountsOnlyOnceCommitted) {
  declare("q");
  send("q", "ab");
  broker.select_transactions(channel);
  broker.consume(channel, "q");
  broker.ack(channel, 1);
  broker.rollback(channel);
  broker.ack(channel, 2);
  broker.commit(channel);
  broker.close(channel);
  EXPECT_EQ(drain("q"), "aR");
}

}  // namespace
}  // namespace ackcheck::live
