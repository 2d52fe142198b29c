// Sections P and T of docs/broker-behaviour.md.
#include <gmock/gmock.h>

#include "behaviour.hpp"

namespace ackcheck::test {
namespace {

using enum ActionKind;
using enum EventKind;

const std::string kNoRoute = "producers.p.keys=[nowhere]";
const std::string kBatch = "producers.p.confirm=batch";
const std::string kTransaction = "producers.p.confirm=transaction";

TEST(Publishing, P1_AnUnroutableMessageIsConfirmedAndDropped) {
  given({kNoRoute, "producers.p.mandatory=false"})
      .publish()
      .confirm()
      .expect({Confirmed, 1})
      .expect_no({Returned})
      .expect(lost(Cause::Unroutable));
}

TEST(Publishing, P2_AMandatoryOneIsReturnedAndThenConfirmed) {
  given({kNoRoute})
      .publish()
      .confirm()
      .expect({Returned, 1})
      .expect({Confirmed, 1})
      .expect_no({Nacked})
      .expect_no({Lost});
  given({kNoRoute, "producers.p.confirm=none"})
      .publish()
      .confirm()
      .expect({Returned, 1})
      .expect_no({Confirmed});
}

TEST(Publishing, P3_P4_AMissingExchangeClosesTheChannelAndDiscardsWhatFollows) {
  given({"producers.p.exchange=typo"})
      .take(Send)
      .take(Send)
      .take(Route)
      .expect(closed(Detail::NoSuchExchange))
      .expect_no({Returned})
      .expect_no({Nacked})
      .expect({FrameLost, 2})
      .expect_impossible(Route);
}

TEST(Publishing, P5_P6_AnAlternateExchangeWithARouteTakesThePlaceOfAReturn) {
  given({kNoRoute, "exchanges.x.alternate-exchange=y"})
      .publish()
      .confirm()
      .expect_queue("other", "1")
      .expect_no({Returned});
  given({"exchanges.x.alternate-exchange=y"}).publish().expect_queue("other", "");
  for (const std::string alternate : {"missing", "x"}) {
    given({kNoRoute, "exchanges.x.alternate-exchange=" + alternate})
        .publish()
        .confirm()
        .expect({Returned, 1});
  }
}

TEST(Publishing, P7_OneQueueIsEnoughForMandatory) {
  given({"producers.p.expects=[other]"})
      .publish()
      .confirm()
      .expect_no({Returned})
      .expect_queue("q", "1")
      .expect(lost(Cause::PartialRoute));
}

TEST(Publishing, P8_TheDefaultExchangeRoutesByQueueName) {
  given({"producers.p.exchange=''", "producers.p.keys=[other]"})
      .publish()
      .expect_queue("other", "1");
  given({"producers.p.exchange=''"}).publish().confirm().expect({Returned, 1});
}

TEST(Publishing, P9_SeveralPathsAndACycleGiveOneCopy) {
  given({"exchanges.y.bindings=[{exchange: x, key: k}]", "exchanges.x.bindings=[{exchange: y}]",
         "queues.q.bindings=[{exchange: x, key: k}, {exchange: y}]"})
      .publish()
      .expect_queue("q", "1")
      .expect_queue("other", "1");
}

TEST(Publishing, P10_P11_EachExchangeDecidesOnItsOwnAlternate) {
  given({kNoRoute, "exchanges.x.alternate-exchange=y",
         "exchanges.z={bindings: [{exchange: x, key: nowhere}]}"})
      .publish()
      .confirm()
      .expect({Returned, 1})
      .expect_queue("other", "");
  given({"exchanges.z={alternate-exchange: y, bindings: [{exchange: x, key: k}]}"})
      .publish()
      .expect_queue("q", "1")
      .expect_queue("other", "1");
}

TEST(Publishing, AnExchangeThatIsNotModelledShowsInTheStory) {
  Scenario scenario({.exchanges = {{.name = "x", .unknown = "the type x-delayed-message"}},
                     .producers = {{.name = "p", .exchange = "x"}}});
  EXPECT_THAT(scenario.publish().story(), testing::HasSubstr("x takes m1 where the model cannot"));
}

TEST(Publishing, P17_ConfirmsMayComeOutOfOrder) {
  given()
      .publish()
      .publish()
      .take(Answer, "p", {{Question::WhichPublish, 1}})
      .expect({Confirmed, 2})
      .expect_no({Confirmed, 1});
}

TEST(Publishing, P21_ARetryAfterALostConfirmMakesASecondCopy) {
  given({"producers.p.retries=1"}).publish().take(DropPublisher).publish().expect_queue("q", "1 1");
}

TEST(Publishing, P22_AFrameInFlightGoesWithItsConnection) {
  given({"producers.p.confirm=none"})
      .publish()
      .take(Send)
      .take(DropPublisher)
      .expect(lost(Cause::LostInFlight, 2))
      .expect_queue("q", "1");
}

TEST(Batches, OneTakesNoMoreOnceAnAnswerHasCome) {
  given({kBatch}).publish().publish().confirm().expect_impossible(Send).confirm().publish();
}

TEST(Batches, OneThatHadANackHasFailedEvenIfDisconnectsAreIgnored) {
  given({kBatch, "producers.p.ignores=[disconnect]"})
      .take(Send)
      .take(BrokerNack, "q")
      .take(Route)
      .publish()
      .confirm()
      .take(DropPublisher)
      .expect({Reported, 1})
      .expect({Reported, 2});
}

TEST(Producers, ACrashAlsoTakesWhatWaitsToBeSentAgain) {
  given({"producers.p.retries=1"})
      .take(Send)
      .take(DropPublisher)
      .take(ProducerCrash)
      .expect(lost(Cause::ProducerCrashed));
}

TEST(Transactions, T1_NothingIsVisibleBeforeTheCommit) {
  given({kTransaction})
      .take(Send)
      .take(Send)
      .expect_impossible(Route)
      .commit()
      .expect({Committed})
      .expect_queue("q", "1 2");
  given({kTransaction}).take(Send).take(DropPublisher).expect({Reported, 1}).expect_queue("q", "");
}

TEST(Transactions, T2_TheCommitOfAReturnedMessageSucceeds) {
  given({kTransaction, kNoRoute}).take(Send).commit().expect({Returned, 1}).expect({Committed});
}

TEST(Transactions, T5_AMissingExchangeClosesTheChannel) {
  given({kTransaction, "producers.p.exchange=typo"})
      .take(Send)
      .commit()
      .expect(closed(Detail::NoSuchExchange))
      .expect_no({Committed});
}

TEST(Transactions, T7_AFullClassicQueueFailsTheCommitAndKeepsWhatFitted) {
  given({kTransaction, kRejectPublish, "queues.q.max-length=1"})
      .take(Send)
      .take(Send)
      .commit()
      .expect(closed(Detail::CommitFailed))
      .expect_no({Committed})
      .expect_queue("q", "1");
}

TEST(Transactions, T8_AQuorumQueueMayTakeAWholeTransactionOverItsLimit) {
  given({kTransaction, kQuorum, kRejectPublish, "queues.q.max-length=1"})
      .take(Send)
      .take(Send)
      .take(Send)
      .take(Commit)
      .take(Route, "p", {{Question::AcceptsBurst, 1}})
      .confirm()
      .expect({Committed})
      .expect_queue("q", "1 2 3");
}

TEST(Transactions, T11_WithoutAMajorityTheMessageIsDroppedAndTheCommitSucceeds) {
  given({kTransaction, kQuorum, "broker.nodes=3"})
      .crash_broker()
      .crash_broker()
      .take(Send)
      .commit()
      .restart()
      .take(Answer)
      .expect({Committed})
      .expect(lost(Cause::CommitDropped));
}

TEST(Transactions, T9_AFullQuorumQueueDropsAMessageAndTheCommitSucceeds) {
  given({kTransaction, kQuorum, kRejectPublish, "queues.q.max-length=1"})
      .take(Send)
      .take(Send)
      .commit()
      .expect_no({Lost})
      .take(Send)
      .commit()
      .expect({Committed})
      .expect(lost(Cause::CommitDropped, 3));
}

TEST(Transactions, T12_ThatAlsoHidesAnotherQueuesRefusalOfIt) {
  given({kTransaction, kQuorum, kRejectPublish, kBothQueues, "queues.q.max-length=1",
         "queues.other.max-length=2", "queues.other.overflow=reject-publish"})
      .take(Send)
      .take(Send)
      .commit()
      .take(Send)
      .commit()
      .expect({Committed})
      .expect(lost(Cause::RefusedUnnoticed, 3));
}

TEST(Transactions, T10_ACrashMayKeepAnyPartOfACommit) {
  given({kTransaction})
      .take(Send)
      .take(Send)
      .take(Commit)
      .take(Route)
      .crash_broker({{Question::CommitLost, 1}})
      .expect_queue("q", "2R");
}

}  // namespace
}  // namespace ackcheck::test
