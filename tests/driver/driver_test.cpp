// The parts of the real-broker driver that need no broker. The rest is in tests/conformance.
#include <gmock/gmock.h>
#include <sys/socket.h>

#include <ackcheck/conformance/reproduce.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/check.hpp>

#include "outcome.hpp"
#include "random_design.hpp"
#include "staging.hpp"

namespace ackcheck::conformance {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Finding first_finding(const Overrides& overrides) {
  const Design design =
      load_design(ACKCHECK_SOURCE_DIR "/tests/cases/designs/textbook.yaml", overrides);
  return check(design).guarantees.at(0).findings.at(0);
}

std::string frame(char type, const std::string& payload) {
  return type + "\0\1\0\0\0"s + static_cast<char>(payload.size()) + payload + "\xCE";
}

TEST(Relay, HoldsAPublishWithItsContentAndLetsOtherMethodsOvertake) {
  std::array<int, 2> near{};
  std::array<int, 2> far{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, near.data()), 0);
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, far.data()), 0);
  const Descriptor client(near[0]);
  const Descriptor broker(far[0]);
  const auto received = [&](std::size_t size) {
    std::string bytes(size, ' ');
    bytes.resize(std::max<ssize_t>(0, recv(broker.number(), bytes.data(), size, MSG_WAITALL)));
    return bytes;
  };
  const std::string greeting = "AMQP\0\0\x09\x01"s;
  const std::string publish = frame(1, "\0\x3C\0\x28"s) + frame(2, "\0\x3C\0\0\0\0\0\0\0\0\0\3"s) +
                              frame(3, "ab") + frame(3, "c");
  const std::string ack = frame(1, "\0\x3C\0\x50"s);
  const std::string qos = frame(1, "\0\x3C\0\x0A"s);
  {
    Relay relay(near[1], far[1]);
    for (const char byte : greeting + publish + ack + qos) send(client.number(), &byte, 1, 0);
    EXPECT_EQ(received(greeting.size() + qos.size()), greeting + qos);
    relay.release(1);
    EXPECT_EQ(received(publish.size()), publish);
  }
  EXPECT_EQ(received(ack.size()), "");  // Lost with the connection.
}

TEST(Installation, SaysHowToGetABroker) {
  EXPECT_THAT([] { find_installation(ACKCHECK_SOURCE_DIR "/docs"); },
              ThrowsMessage<StagingError>(HasSubstr("conda-forge rabbitmq-server")));
}

TEST(Reproducer, NamesAStepThatCannotBeStagedWithoutStartingABroker) {
  for (const auto& [fault, reason] :
       {std::pair{"power-loss", "--power-loss"}, std::pair{"broker-nack", "internal error"}}) {
    const Finding finding =
        first_finding({"check.faults=["s + fault + "]", "producers.checkout.ignores=[nack]"});
    const Reproduction result = Reproducer({}).reproduce(finding.trace, finding.run);
    EXPECT_EQ(result.agreement, Agreement::NotStaged);
    EXPECT_THAT(result.why, HasSubstr(reason));
    EXPECT_EQ(name_of(finding.trace.steps.at(result.step - 1).action), fault);
  }
}

TEST(Outcome, TellsWhatTheProducerHeardAndWhereTheMessageIs) {
  const Finding finding = first_finding({"check.faults=[power-loss]"});
  std::vector<Move> moves;
  for (const RunStep& step : finding.run.steps) moves.emplace_back(step.step, step.events);
  EXPECT_EQ(outcome_of(moves, contents_after(finding.run), 1, Guarantee::NoSilentLoss),
            "m1 was sent and confirmed, and is in no queue after the restart");
  EXPECT_EQ(outcome_of(moves, {{"billing", {1, 1}}}, 1, Guarantee::NoSilentLoss),
            "m1 was sent and confirmed, and is in billing twice after the restart");
}

TEST(Staging, ShortensOnlyTheTimersThatRunOut) {
  const Finding finding =
      first_finding({"check.faults=[backlog]", "queues.billing.message-ttl=60000",
                     "queues.other={message-ttl: 5}"});
  const Staging staging = scale(*finding.trace.design, finding.run, Duration(700));
  EXPECT_EQ(staging.setup.design.queues.at(0).message_ttl, 700);
  EXPECT_GT(staging.setup.design.queues.at(1).message_ttl, 3'600'000);
}

TEST(Staging, PutsAQueueOnTheNodeThatIsLostWithIt) {
  const Finding finding = first_finding({"check.faults=[node-loss]", "broker.nodes=3"});
  const auto nodes_for = [&](const Actor& actor, bool publishing) {
    return place(*finding.trace.design, finding.run, 0, actor, publishing, {1, 2, 3});
  };
  EXPECT_THAT(nodes_for({ActorKind::Queue, "billing"}, false), ElementsAre(1));
  EXPECT_THAT(nodes_for({ActorKind::Producer, "checkout"}, true), ElementsAre(2, 3));
}

// Takes moves in the model alone, as if the clients had heard `logs`.
struct Rehearsal {
  PossibleStates states;
  Candidates candidates = {states.first()};
  std::vector<Log> logs;

  explicit Rehearsal(const Overrides& overrides)
      : states(observed_plan(load_design(ACKCHECK_SOURCE_DIR "/tests/cases/designs/textbook.yaml",
                                         overrides)),
               {}, Scope::Schedule) {}

  [[nodiscard]] Move move(ActionKind kind, Index subject = 0) const {
    return states.moves_of(candidates.front(), {kind, subject}).back();
  }
  void take(const Move& next) { candidates = states.after(candidates, {&next, 1}, logs); }
  [[nodiscard]] std::ptrdiff_t count_allowing(ActionKind kind, Index subject = 0) const {
    return std::ranges::count_if(candidates, [&](const Candidate& candidate) {
      return std::ranges::count(states.actions_of(candidate), Action{kind, subject}) > 0;
    });
  }
};

TEST(PossibleStates, KnowsWhetherAQueueWasOnTheNodeThatWentDown) {
  for (const bool was_there : {false, true}) {
    Rehearsal run({"broker.nodes=3"});
    Move crash = run.move(ActionKind::BrokerCrash);
    crash.hosted = {{"billing", was_there}};
    run.take(crash);
    ASSERT_EQ(run.candidates.size(), 1);
    EXPECT_EQ(run.count_allowing(ActionKind::Connect), was_there ? 0 : 1);
  }
}

TEST(PossibleStates, LetsNobodyHandleADeliveryThatNeverArrived) {
  using enum ActionKind;
  Rehearsal run({"consumers.biller.instances=2"});
  run.take(run.move(Connect));
  run.take(run.move(Send));
  run.logs = {
      {{ActorKind::Consumer, "biller", 1}, Log::Line::Consuming, {{EventKind::Delivered, 1}}},
      {{ActorKind::Consumer, "biller", 2}},
      {{ActorKind::Producer, "checkout"}, Log::Line::Publishing}};
  run.take(run.move(Route));
  run.take(run.move(Connect, 1));
  const Move stop = run.move(BrokerCrash);
  ASSERT_TRUE(stop.client_events.front().graceful);
  for (Log& log : run.logs)
    log.heard.push_back({.kind = EventKind::ChannelClosed, .why = Detail::NodeDown});
  run.take(stop);
  EXPECT_GT(run.count_allowing(HandleStale, 0), 0);
  EXPECT_EQ(run.count_allowing(HandleStale, 1), 0);
}

TEST(Move, SaysWhetherAPublishIsAwaited) {
  for (const std::string confirm : {"none", "single"}) {
    const Rehearsal run({"producers.checkout={exchange: orders, confirm: " + confirm + "}"});
    EXPECT_EQ(run.move(ActionKind::Send).client_events.at(0).awaited, confirm == "single");
  }
}

TEST(RandomDesign, DependsOnTheSeedAlone) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const std::string text = write_design(random_design(seed, {}));
    EXPECT_EQ(write_design(random_design(seed, {})), text);
    EXPECT_EQ(write_design(parse_design(text, "random")), text);
  }
}

}  // namespace
}  // namespace ackcheck::conformance
