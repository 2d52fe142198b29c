// The ids are rows of docs/broker-behaviour.md.
#include <random>

#include "session.hpp"

namespace ackcheck::live {
namespace {

using Outages = Session;

TEST_F(Outages, R1_R3_OnlyPersistentMessagesOfDurableQueuesSurvive) {
  declare("durable");
  declare("transient", {});
  send("durable", "a");
  send("durable", "b", false);
  broker.go_down(0, Outage::Stop);
  EXPECT_EQ(heard(), "closed");
  EXPECT_EQ(broker.open(), std::nullopt);
  broker.restart(0);
  EXPECT_EQ(drain("durable"), "a");
  EXPECT_THROW(drain("transient"), std::out_of_range);
}

TEST_F(Outages, R10_W1_AKillTakesWhatIsUnconfirmedAndAPowerCutMore) {
  answers.given[Question::MessagesLost] = 9;
  declare("q");
  const ChannelId careful = open();
  broker.select_confirms(careful);
  broker.publish(careful, "", {"a", "q", true});
  send("q", "b");
  restart(Outage::Kill);
  broker.get(channel, "q");
  EXPECT_FALSE(broker.get(channel, "q"));
  EXPECT_EQ(heard(), "aR");
  restart(Outage::PowerLoss);
  EXPECT_EQ(drain("q"), "");
}

TEST_F(Outages, R16_AStopCanDropAPersistentMessageForATransientOne) {
  for (const Index closes_first : {0, 1}) {
    answers.given[Question::ClosesNext] = closes_first;
    declare("q", {.durable = true, .has_length_limit = true, .max_length = 1});
    send("q", "a");
    broker.get(channel, "q");
    send("q", "b", false);
    restart(Outage::Stop);
    EXPECT_EQ(drain("q"), closes_first == 1 ? "" : "aR");
  }
}

class OnVersion41 : public Session {
 protected:
  OnVersion41() : Session({.version = BrokerVersion::V4_1}) {}
};

TEST_F(OnVersion41, R4_ATransientExchangeGoesWithItsBindings) {
  declare("q");
  broker.declare_exchange(channel, "x", {ExchangeType::Fanout});
  broker.bind_queue(channel, "q", {"x"});
  restart(Outage::Stop);
  broker.declare_exchange(channel, "x", {ExchangeType::Fanout});
  broker.publish(channel, "x", {"a"}, true);
  EXPECT_EQ(heard(), "<a");
}

class OnThreeNodes : public Session {
 protected:
  OnThreeNodes() : Session({.nodes = 3}) {}

  void do_anything(std::mt19937& random, ChannelId on) {
    const std::string queue = {"cqd"[random() % 3]};
    const Index tag = 1 + random() % 3;
    const bool flag = random() % 2 == 0;
    // clang-format off
    switch (random() % 12) {
      case 0: broker.consume(on, queue, flag); break;
      case 1: broker.get(on, queue, flag); break;
      case 2: broker.cancel(on, tag); break;
      case 3: broker.ack(on, tag, flag); break;
      case 4: broker.nack(on, tag, random() % 2 == 0, flag); break;
      case 5: broker.qos(on, tag); break;
      case 6: broker.advance_clock(Milliseconds(tag)); break;
      default: broker.publish(on, "", {"m", queue, flag});
    }
    // clang-format on
  }
};

TEST_F(OnThreeNodes, C3_AQuorumQueueConfirmsOnceItHasAMajorityAgain) {
  answers.given[Question::WaitsForMajority] = 1;
  declare("q", kQuorum);
  broker.select_confirms(channel);
  broker.go_down(0, Outage::Kill);
  send("q", "a");
  EXPECT_EQ(heard(), "+1");
  broker.go_down(1, Outage::Kill);
  send("q", "b");
  EXPECT_EQ(heard(), "");
  broker.restart(0);
  EXPECT_EQ(heard(), "+2");
}

// The broker checks its invariants after each step, and throws if one is broken.
TEST_F(OnThreeNodes, AnyOperationsInAnyOrderKeepTheInvariants) {
  setenv("ACKCHECK_INVARIANTS", "1", 1);
  broker.declare_queue(channel, "c",
                       {{.durable = true, .has_length_limit = true, .max_length = 2}, {}, "", "q"});
  broker.declare_queue(
      channel, "q",
      {{.type = QueueType::Quorum, .durable = true, .delivery_limit = 1}, {}, "", "d"});
  broker.declare_queue(
      channel, "d", {{.durable = true, .single_active_consumer = true}, Milliseconds(5), "", "c"});
  std::mt19937 random(1);
  std::size_t deliveries = 0;
  for (int round = 0; round < 300; ++round) {
    const std::array channels = {open(), open()};
    broker.select_confirms(channels[0]);
    for (int step = 0; step < 20; ++step) do_anything(random, channels.at(random() % 2));
    broker.close(channels[1], CloseReason::NetworkDrop);
    for (Index question = 0; question < 40; ++question)
      answers.given[static_cast<Question>(question)] = random() % 2;
    const Index node = random() % 3;
    broker.go_down(node, static_cast<Outage>(random() % 3));
    for (int step = 0; step < 5; ++step) do_anything(random, channels[0]);
    broker.restart(node);
    broker.notice_dead_connections();
    broker.close(channels[0]);
    deliveries +=
        std::ranges::count(broker.take_replies(channels[0]), Reply::Kind::Deliver, &Reply::kind);
  }
  EXPECT_GT(deliveries, 300);
}

}  // namespace
}  // namespace ackcheck::live
