// The library as other people's tests use it: matchers, own properties, handler code, scenarios.
#include <gmock/gmock.h>

#include <ackcheck/model/formats/tree.hpp>
#include <algorithm>
#include <future>

#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

template <class Subject>
std::string mismatch(const Subject& subject, const testing::Matcher<const Subject&>& matcher) {
  testing::StringMatchResultListener listener;
  return matcher.MatchAndExplain(subject, &listener) ? "it matches" : listener.str();
}

Design changed(const Overrides& overrides) { return with_overrides(textbook(), overrides); }

Design exactly_once() {
  return changed({"check.guarantees=[no-silent-loss, no-duplicates, progress]"});
}

bool has_event(Events events, EventKind kind) {
  return std::ranges::count(events, kind, &Event::kind) > 0;
}

TEST(Matchers, GuaranteesTellsTheStoryAndLeavesTheFiles) {
  EXPECT_THAT(textbook(), Guarantees(Guarantee::NoSilentLoss));
  const Design design = without(textbook(), Protection::Persistent);
  EXPECT_THAT(design, AllOf(Violates(Cause::TransientMessage), Not(Violates(Cause::AutoAck))));
  const std::string text = mismatch(design, Guarantees());
  EXPECT_THAT(text, AllOf(HasSubstr("FAULT: the broker crashes"), HasSubstr("ackcheck replay ")));
  EXPECT_THAT(formats::read_input(after("Chart: ", text)).text, HasSubstr("digraph"));

  const auto is_cured = IsCuredOf(after("Trace: ", text));
  EXPECT_THAT(textbook(), is_cured);
  EXPECT_THAT(design, Not(is_cured));
  // Other steps lead to the same loss.
  EXPECT_THAT(with_overrides(design, {"producers.checkout.confirm=transaction", "check.faults=[]"}),
              Not(is_cured));
}

TEST(Matchers, InconclusiveIsNoPass) {
  const Design design = changed({"queues.billing.not-modelled=a shovel"});
  EXPECT_THAT(mismatch(design, Guarantees()),
              AllOf(HasSubstr("inconclusive"), HasSubstr("a shovel")));
  EXPECT_THAT(mismatch(Experiment{design}, SurvivesSimulation({.runs = 5})), HasSubstr("a shovel"));
  EXPECT_THAT(
      mismatch(Experiment{changed({"check.faults=[backlog]"})}, SurvivesSimulation({.runs = 5})),
      HasSubstr("inconclusive: no fault ever struck"));
  const Design looping = changed({"consumers.biller.handler=[requeue]", "check.faults=[]"});
  EXPECT_THAT(mismatch(Experiment{looping}, SurvivesSimulation({.runs = 1})),
              HasSubstr("reached the step limit"));
  EXPECT_THAT(mismatch(Experiment{with_overrides(looping, {"check.guarantees=[progress]"})},
                       SurvivesSimulation()),
              HasSubstr("comes to rest within"));
}

TEST(Matchers, TheSeedInAFailureReproducesIt) {
  const Experiment experiment = {without(textbook(), Protection::ManualAck)};
  const std::string text = mismatch(experiment, SurvivesSimulation({.seed = 500}));
  setenv("ACKCHECK_SEED", after("ACKCHECK_SEED=", text).substr(0, 3).c_str(), 1);
  EXPECT_EQ(mismatch(experiment, SurvivesSimulation()), text);
  setenv("ACKCHECK_SEED", "soon", 1);
  EXPECT_THROW(mismatch(experiment, SurvivesSimulation()), InputError);
  unsetenv("ACKCHECK_SEED");
}

TEST(OwnProperties, ShrinkAndDrawLikeTheBuiltInOnes) {
  const auto none_requeued = [](Events events) { return !has_event(events, EventKind::Requeued); };
  const Failure failure =
      simulate(Experiment{textbook(), {always("nothing is <requeued>", none_requeued)}})
          .failure.value();
  EXPECT_LE(failure.run.steps.size(), 6U);
  EXPECT_THAT(chart_dot(failure.trace, failure.run),
              HasSubstr("Not true: nothing is &lt;requeued&gt;"));
  EXPECT_THAT(story_text(story_of(failure.trace, failure.run)),
              HasSubstr("So this is not true: nothing is"));
}

TEST(OwnProperties, AtRestIsAskedOnlyAtRest) {
  const auto processed = [](Events events) { return has_event(events, EventKind::Processed); };
  const Design resending =
      changed({"producers.checkout.retries=forever", "check.faults=[network-drop]"});
  EXPECT_THAT((Experiment{resending, {at_rest("one is processed", processed)}}),
              SurvivesSimulation({.runs = 100}));
  EXPECT_THAT((Experiment{resending, {always("one is processed", processed)}}),
              Not(SurvivesSimulation()));
  const Failure failure =
      simulate(Experiment{textbook(), {at_rest("one is processed", processed)}}).failure.value();
  EXPECT_EQ(failure.run.property, "one is processed");
  EXPECT_LE(failure.run.steps.size(), 6U);
}

TEST(OwnProperties, SometimesMustComeTrue) {
  const auto seeing = [](EventKind kind) {
    return sometimes(std::string(name_of(kind)),
                     [=](Events events) { return has_event(events, kind); });
  };
  const ExperimentReport report =
      simulate(Experiment{textbook(), {seeing(EventKind::Returned), seeing(EventKind::Waived)}},
               {.runs = 200});
  EXPECT_EQ(report.verdict, Verdict::Inconclusive);
  EXPECT_THAT(report.gaps, ElementsAre("\"waived\" never came true"));
}

Task process_once(Delivery& delivery) {
  co_await delivery.process_once(delivery.id);
  co_await delivery.ack();
}

Task mark(Delivery& delivery) { co_await delivery.put(delivery.id, "seen"); }

Task mark_first(Delivery& delivery) {
  const auto seen = co_await delivery.get(delivery.id);
  if (!seen) {
    co_await mark(delivery);
    co_await delivery.process();
  }
  co_await delivery.ack();
}

Task mark_last(Delivery& delivery) {
  const auto seen = co_await delivery.get(delivery.id);
  if (!seen) {
    co_await delivery.process();
    co_await mark(delivery);
  }
  co_await delivery.ack();
}

std::string story_with(const Design& design, const Handlers::mapped_type& code) {
  return mismatch(Experiment{design, {}, {{"biller", code}}}, SurvivesSimulation({.runs = 2000}));
}

TEST(HandlerCode, OnlyTheAtomicMarkerIsIdempotent) {
  EXPECT_EQ(story_with(exactly_once(), process_once), "it matches");
  EXPECT_THAT(
      story_with(with_overrides(exactly_once(), {"check.faults=[consumer-crash]"}), mark_first),
      AllOf(HasSubstr("no-silent-loss is violated"), HasSubstr(R"(puts "m1" = "seen")"),
            HasSubstr("ACKCHECK_SEED="), Not(HasSubstr("ackcheck replay"))));
  EXPECT_THAT(story_with(exactly_once(), mark_last), HasSubstr("no-duplicates is violated"));
}

TEST(HandlerCode, HandlersRace) {
  Scenario scenario(changed({"consumers.biller.instances=2", "producers.checkout.retries=1"}),
                    {{"biller", mark_first}});
  scenario.publish()
      .take(ActionKind::DropPublisher)
      .publish()
      .deliver("biller#1")
      .deliver("biller#2");
  for (int step = 0; step < 4; ++step) scenario.handle("biller#1").handle("biller#2");
  EXPECT_EQ(std::ranges::count_if(scenario.events(), EventPattern{EventKind::Processed, 1}), 2);
}

TEST(HandlerCode, ACrashDestroysTheFrameAndKeepsTheStore) {
  const auto alive = std::make_shared<int>();
  const auto code = [&](Delivery& delivery) -> Task {
    const std::shared_ptr<int> in_frame = std::weak_ptr(alive).lock();
    co_await mark_first(delivery);
  };
  Scenario scenario(textbook(), {{"biller", code}});
  scenario.publish().confirm().deliver().handle().handle().handle();
  EXPECT_EQ(alive.use_count(), 2);
  scenario.take(ActionKind::ConsumerCrash);
  EXPECT_EQ(alive.use_count(), 1);
  scenario.drain().expect_no({EventKind::Processed, 1}).expect({EventKind::Lost, 1});
  EXPECT_EQ(alive.use_count(), 1);
}

Task forward_or_reject(Delivery& delivery) {
  bool forwarded = true;
  try {
    co_await delivery.publish("", "archive");
  } catch (const StepFailed&) {
    forwarded = false;
  }
  co_await (forwarded ? delivery.ack() : delivery.reject());
}

TEST(HandlerCode, AFailedStepThrows) {
  const Design relay =
      changed({"queues.archive={durable: true}",
               "consumers.biller.handler=[{publish: {key: archive, confirm: single}}, ack]"});
  Scenario(relay, {{"biller", forward_or_reject}})
      .drain()
      .expect_queue("archive", "1 2")
      .expect_queue("billing", "");
  Scenario(relay, {{"biller", forward_or_reject}})
      .publish()
      .confirm()
      .deliver()
      .handle()
      .handle()
      .take(ActionKind::DropPublisher, "biller")
      .handle()
      .settle()
      .expect({.kind = EventKind::Lost, .cause = Cause::Rejected});
  // Uncaught, it leads to the failure steps, and a retry starts the code again.
  Scenario(changed({"consumers.biller.on-failure=[retry]"}), {{"biller", process_once}})
      .publish()
      .deliver()
      .handle()
      .take(ActionKind::HandlerError)
      .handle()
      .expect({EventKind::Retried, 1})
      .handle()
      .handle()
      .expect({EventKind::Processed, 1});
}

TEST(HandlerCode, AnyOtherExceptionIsAFailure) {
  const auto code = [](Delivery& delivery) -> Task {
    if (delivery.redelivered) throw std::logic_error("seen before");
    co_await process_once(delivery);
  };
  EXPECT_THAT(story_with(textbook(), code), HasSubstr(R"(does not throw "seen before")"));
}

TEST(HandlerCode, AnAwaitInAConditionWorksOrIsRefusedButNeverCrashes) {
  const auto code = [](Delivery& delivery) -> Task {
    if (co_await delivery.process_once(delivery.id)) co_await delivery.ack();
  };
  try {
    Scenario(textbook(), {{"biller", code}}).drain().expect_queue("billing", "");
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), HasSubstr("miscompiles"));
  }
}

TEST(Scenario, RefusesAMisspeltName) {
  EXPECT_THAT([] { Scenario(textbook()).expect_no({.kind = EventKind::Enqueued, .at = "biling"}); },
              ThrowsMessage<ScenarioError>(HasSubstr(R"(did you mean "billing"?)")));
  EXPECT_THROW(Scenario(textbook()).expect_impossible(ActionKind::Handle, "biler#1"),
               ScenarioError);
}

TEST(HandlerCode, MisuseIsRefusedByName) {
  const auto refuses = [](const char* words) {
    return ThrowsMessage<InputError>(HasSubstr(words));
  };
  EXPECT_THAT([] { check(Experiment{textbook(), {}, {{"biller", process_once}}}); },
              refuses("use simulate()"));
  EXPECT_THAT([] { check(Experiment{textbook(), {always("x", [](Events) { return true; })}}); },
              refuses("use simulate()"));
  EXPECT_THAT([] { simulate(Experiment{textbook(), {}, {{"biler", process_once}}}); },
              refuses("did you mean \"biller\""));
  EXPECT_THAT([] { story_with(textbook(), forward_or_reject); }, refuses("no such publish step"));
  EXPECT_THAT([] { story_with(changed({"consumers.biller.deduplicate=atomic"}), mark_last); },
              refuses("deduplicate"));
  EXPECT_THAT(
      [] { story_with(textbook(), [](Delivery&) -> Task { co_await std::suspend_always{}; }); },
      refuses("no step of its delivery"));
  int calls = 0;
  EXPECT_THAT(
      [&] { simulate(Experiment{textbook(), {always("x", [&](Events) { return calls++ > 0; })}}); },
      refuses("keeps state"));
}

TEST(Scenarios, AMistakeEndsWithTheStorySoFar) {
  const auto says = [](const char* words) {
    return ThrowsMessage<ScenarioError>(
        AllOf(HasSubstr(words), HasSubstr("checkout publishes m1")));
  };
  EXPECT_THAT([] { Scenario(textbook()).publish().handle(); },
              says("the step handle is not possible"));
  EXPECT_THAT([] { Scenario(textbook()).publish().expect({EventKind::Enqueued, 2}); },
              says("enqueued for m2"));
  EXPECT_THAT([] { Scenario(textbook()).publish().expect_no({EventKind::Enqueued}); },
              says("expected no"));
  EXPECT_THAT(
      [] {
        Scenario(textbook())
            .publish()
            .expect({EventKind::Enqueued})
            .confirm()
            .expect({EventKind::Enqueued});
      },
      says("expected an"));
  EXPECT_THAT([] { Scenario(textbook()).publish().expect_queue("billing", "1R"); },
              says("it holds \"1\""));
  EXPECT_THAT([] { Scenario(textbook()).publish().expect_queue("biling", ""); },
              says("did you mean"));
  EXPECT_THAT([] { Scenario(textbook()).publish().expect_impossible(ActionKind::Answer); },
              says("impossible"));
  EXPECT_THAT([] { Scenario(changed({"consumers.biller.handler=[requeue]"})).drain(); },
              says("not at rest"));
}

TEST(Library, ShrinksATrace) {
  const Design design = without(textbook(), Protection::Persistent);
  Trace trace = check(design).guarantees.front().findings.front().trace;
  const std::vector<NamedStep> shortest = trace.steps;
  trace.steps.insert(trace.steps.begin(),
                     {ActionKind::Connect, {ActorKind::Consumer, "biller", 1}});
  EXPECT_EQ(shrink(trace).value().trace.steps, shortest);
  trace.design = std::make_shared<const Design>(textbook());
  EXPECT_FALSE(shrink(trace));
}

TEST(Library, MayBeCalledFromSeveralThreads) {
  const auto work = [] {
    const Design design = without(textbook(), Protection::ManualAck);
    return write_trace(check(design).guarantees.front().findings.front().trace) +
           write_trace(simulate(design).guarantees.front().findings.front().trace) +
           write_trace(simulate(Experiment{exactly_once(), {}, {{"biller", mark_last}}})
                           .failure.value()
                           .trace);
  };
  std::future<std::string> other = std::async(std::launch::async, work);
  const std::string own = work();
  EXPECT_EQ(own, other.get());
}

}  // namespace
}  // namespace ackcheck::test
