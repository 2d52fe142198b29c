// The ids are rows of docs/broker-behaviour.md.
#include "session.hpp"

namespace ackcheck::live {
namespace {

using Publishing = Session;

TEST_F(Publishing, P1_P2_OnlyAMandatoryMessageIsReturned) {
  broker.select_confirms(channel);
  broker.publish(channel, "amq.direct", {"a", "nowhere"});
  broker.publish(channel, "amq.direct", {"b", "nowhere"}, true);
  EXPECT_EQ(heard(), "+1 <b +2");
}

TEST_F(Publishing, P3_AMissingExchangeClosesTheChannel) {
  declare("q");
  broker.publish(channel, "missing", {"a"});
  send("q", "b");
  EXPECT_EQ(heard(), "closed");
  EXPECT_EQ(why_closed, CloseReason::NoSuchExchange);
  EXPECT_EQ(drain("q"), "");
}

TEST_F(Publishing, BindingsTakeEffectAsTheyAreMade) {
  declare("q");
  declare("spare");
  broker.declare_exchange(channel, "x", {ExchangeType::Topic, true, "amq.fanout"});
  broker.declare_exchange(channel, "y", {ExchangeType::Fanout});
  broker.bind_queue(channel, "spare", {"amq.fanout"});
  broker.publish(channel, "x", {"a", "order.made"});
  broker.bind_exchange(channel, "y", {"x", "order.*"});
  broker.publish(channel, "x", {"b", "order.made"});  // It matches, and gets nowhere (P10).
  broker.bind_queue(channel, "q", {"y"});
  broker.bind_queue(channel, "q", {"x", "#.made"});
  broker.publish(channel, "x", {"c", "order.made"});
  EXPECT_EQ(drain("q"), "c");
  EXPECT_EQ(drain("spare"), "a");
}

TEST_F(Publishing, L3_L6_OneFullQueueMakesANackAndTheOtherKeepsItsCopy) {
  declare("small",
          {.has_length_limit = true, .max_length = 1, .overflow = Overflow::RejectPublish});
  declare("large");
  for (const char* queue : {"small", "large"}) broker.bind_queue(channel, queue, {"amq.fanout"});
  broker.select_confirms(channel);
  for (const char* body : {"a", "b"}) broker.publish(channel, "amq.fanout", {body});
  EXPECT_EQ(heard(), "+1 -2");
  EXPECT_EQ(drain("small"), "a");
  EXPECT_EQ(drain("large"), "a b");
}

TEST_F(Publishing, T1_T2_ATransactionShowsOnlyAtItsCommit) {
  declare("q");
  broker.select_transactions(channel);
  send("q", "a");
  broker.rollback(channel);
  send("q", "b");
  broker.publish(channel, "", {"c", "nowhere"}, true);
  EXPECT_EQ(drain("q"), "");
  EXPECT_EQ(heard(), "");
  broker.commit(channel);
  EXPECT_EQ(heard(), "<c commit-ok");
  EXPECT_EQ(drain("q"), "b");
}

TEST_F(Publishing, T3_T5_ATransactionIsRoutedAsItIsPublished) {
  declare("q");
  broker.select_transactions(channel);
  broker.publish(channel, "amq.fanout", {"a"});
  broker.bind_queue(channel, "q", {"amq.fanout"});
  broker.commit(channel);
  send("q", "b");
  broker.publish(channel, "missing", {"c"});
  EXPECT_EQ(heard(), "commit-ok closed");
  EXPECT_EQ(drain("q"), "");
}

TEST_F(Publishing, MessagesKeepTheirBodiesAsTheirRoomIsUsedAgain) {
  declare("kept");
  declare("passing");
  send("kept", "ab");
  for (int round = 0; round < 50; ++round) {
    send("passing", "xyz");
    ASSERT_EQ(drain("passing"), "x y z");
  }
  EXPECT_EQ(drain("kept"), "a b");
}

}  // namespace
}  // namespace ackcheck::live
