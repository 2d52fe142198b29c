// Each way to test a design with ackcheck::testing. To see a failure, switch something off in
// orders.yaml.
#include <ackcheck/testing.hpp>
#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/any_of.hpp>
#include <range/v3/view/filter.hpp>

using namespace ackcheck;

namespace {

Design orders(const Overrides& overrides = {}) { return load_design("orders.yaml", overrides); }

// Exhaustive checks

TEST(Orders, LoseNothing) { EXPECT_THAT(orders(), Guarantees(Guarantee::NoSilentLoss)); }

TEST(Orders, NeedManualAcks) {
  EXPECT_THAT(without(orders(), Protection::ManualAck), Violates(Cause::AutoAck));
}

// A trace that `ackcheck check` wrote when the messages were not persistent.
TEST(Orders, StayPersistent) { EXPECT_THAT(orders(), IsCuredOf("transient-message.json")); }

// Generators

RC_GTEST_PROP(Orders, SurviveAnyFaultSchedule, ()) {
  const Design design = orders({"check.messages=5", "check.max-faults=4"});
  rc_assert_survives(design, *gen::fault_schedules(design));
}

RC_GTEST_PROP(Orders, SurviveAnyTuningOfProtectedClients, ()) {
  rc_assert_guarantees(
      *gen::client_settings(orders({"check.max-faults=1"}), textbook_conditions()));
}

RC_GTEST_PROP(AnyDesign, WithTheProtectionsLosesNothing, ()) {
  const Design design = *gen::designs(textbook_conditions());
  rc_assert_survives(design, *gen::fault_schedules(design));
}

RC_GTEST_PROP(AnyTopology, CanBeWrittenAndReadBack, ()) {
  const std::string text = write_design(*gen::topologies());
  RC_ASSERT(write_design(parse_design(text, "topology.yaml")) == text);
}

// Properties of your own

// Whether each event of one kind has an event of another kind for the same message.
Property::Test each_has(EventKind kind, EventKind other) {
  return [=](Events events) {
    return ranges::all_of(events | ranges::views::filter(EventPattern{kind}),
                          [&](const Event& event) {
                            return ranges::any_of(events, EventPattern{other, event.message});
                          });
  };
}

TEST(Orders, KeepOurOwnRules) {
  const Experiment experiment = {
      .design = orders(),
      .properties = {
          always("no ack comes before the bill",
                 each_has(EventKind::SettlementSent, EventKind::Processed)),
          at_rest("no order stays in the queue", each_has(EventKind::Enqueued, EventKind::Removed)),
          sometimes("an order is redelivered", [](Events events) {
            return ranges::any_of(events,
                                  EventPattern{.kind = EventKind::Delivered, .again = true});
          })}};
  EXPECT_THAT(experiment, SurvivesSimulation());
}

// Handler code of your own

Task bill_once(Delivery& order) {
  co_await order.process_once(order.id);
  co_await order.ack();
}

Task bill_then_mark(Delivery& order) {
  const std::optional<std::string> state = co_await order.get(order.id);
  if (state != "billed") {
    co_await order.process();
    co_await order.put(order.id, "billed");
  }
  co_await order.ack();
}

TEST(Biller, IsIdempotent) {
  const Experiment experiment = {
      .design = orders({"check.guarantees=[no-silent-loss, no-duplicates]"}),
      .handlers = {{"biller", bill_once}}};
  EXPECT_THAT(experiment, SurvivesSimulation());
}

TEST(Biller, WouldBillTwiceIfItMarkedAfterwards) {
  const Experiment experiment = {.design = orders({"check.guarantees=[no-duplicates]"}),
                                 .handlers = {{"biller", bill_then_mark}}};
  EXPECT_EQ(simulate(experiment).verdict, Verdict::Violated);
}

// A scripted scenario

TEST(Orders, AreRedeliveredAfterACrash) {
  Scenario(orders()).publish().confirm().deliver().crash_broker().restart().deliver().expect(
      {.kind = EventKind::Delivered, .message = 1, .again = true});
}

}  // namespace
