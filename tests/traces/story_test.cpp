#include <gmock/gmock.h>

#include <ackcheck/traces/chart.hpp>
#include <ackcheck/traces/story.hpp>
#include <ackcheck/traces/svg.hpp>
#include <ackcheck/traces/wording.hpp>

#include "sample.hpp"

namespace ackcheck {
namespace {

using sample::Sample;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using enum EventKind;

std::string told(const Sample& sample) { return story_text(story_of(sample.trace, sample.run)); }
std::string drawn(const Sample& sample) { return render_svg(chart_dot(sample.trace, sample.run)); }

TEST(Story, TellsOneStepALine) {
  EXPECT_EQ(told(Sample().lose_in_crash()),
            "   1  station publishes m1 to forecasts with key k (not persistent)\n"
            "   2  forecasts routes m1 to alder, in memory only\n"
            "   3  the broker confirms m1 to station, and station counts it as sent\n"
            "   4  FAULT: the broker crashes. alder drops m1 (not persistent). m1 is gone, and "
            "nobody was told\n");
}

TEST(Story, MergesEventsThatDifferOnlyInTheirMessages) {
  Sample sample;
  std::vector<Event> events = {{FaultStruck, sample.consumer}};
  for (MessageNumber m = 1; m <= 9; ++m) events.push_back({Requeued, sample.queue, {}, m});
  sample.add(ActionKind::ConsumerCrash, sample.consumer, events);
  EXPECT_EQ(told(sample), "   1  FAULT: display crashes. alder puts m1, m2, m3 and 6 more back\n");
}

TEST(Story, SaysWhichKindWhereNamesAreShared) {
  EXPECT_THAT(told(Sample({.exchange = "orders", .queue = "orders"}).lose_in_crash()),
              HasSubstr("exchange orders routes m1 to queue orders"));
}

TEST(Story, HasWordsForEveryEventAndFault) {
  const Sample actors;
  const auto expect_words = [&](ActionKind action, EventKind kind) {
    for (const bool flag : {false, true}) {
      Sample sample;
      sample.add(action, actors.queue,
                 {{.kind = kind,
                   .actor = actors.queue,
                   .other = actors.consumer,
                   .message = 1,
                   .detail = kind == ChannelClosed ? Detail::Cancelled : Detail::None,
                   .key = kind == CodeRan ? "starts on m1" : "",
                   .persistent = flag,
                   .again = flag,
                   .graceful = flag}});
      EXPECT_GT(story_of(sample.trace, sample.run).at(0).text.size(), 10U) << name_of(kind);
      EXPECT_THAT(drawn(sample), HasSubstr("</svg>")) << name_of(kind);
    }
  };
  for (const auto& row : kEventKindNames) {
    if (row.value != FaultStruck) expect_words(ActionKind::Handle, row.value);
  }
  for (const ActionRow& row : kActions) {
    if (row.fault) expect_words(row.value, FaultStruck);
  }
}

TEST(Story, ShowsALoop) {
  Sample sample;
  sample.publish(1);
  sample.add(ActionKind::Deliver, sample.consumer, {{Delivered, sample.queue, sample.consumer, 1}});
  sample.add(ActionKind::Settle, sample.consumer, {{Requeued, sample.queue, {}, 1}});
  sample.run.loop_start = 1;
  sample.trace.violation.cause = Cause::EndlessRedelivery;
  EXPECT_THAT(told(sample), HasSubstr("From here steps 2 to 3 repeat for ever:\n   2  alder"));
  EXPECT_THAT(drawn(sample), HasSubstr("Steps 2 to 3 repeat for ever"));
}

TEST(Story, OfALongRunKeepsTheCulpritAndTheEnd) {
  Sample sample;
  for (MessageNumber m = 2; m < 1000; ++m) sample.publish(m);
  sample.lose_in_crash();
  for (MessageNumber m = 1000; m < 2000; ++m) sample.publish(m);
  const std::string story = told(sample);
  EXPECT_THAT(story, HasSubstr("... 994 steps not shown\n    999  station publishes m1 "));
  EXPECT_THAT(story, HasSubstr("1002  FAULT"));
  EXPECT_THAT(story, HasSubstr("2002  station publishes m1999"));
  // The first 4, those of m1, the last 12, and two notes.
  EXPECT_EQ(story_of(sample.trace, sample.run).size(), 22U);
  EXPECT_THAT(drawn(sample), HasSubstr("994 steps not shown"));
}

TEST(Story, FoldsStepsThatHappenAgainAndAgain) {
  Sample sample;
  for (int round = 0; round < 20; ++round) {
    sample.add(ActionKind::Deliver, sample.consumer,
               {{Delivered, sample.queue, sample.consumer, 1}});
    sample.add(ActionKind::Settle, sample.consumer, {{Requeued, sample.queue, {}, 1}});
  }
  EXPECT_EQ(told(sample),
            "    1  alder delivers m1 to display\n"
            "    2  alder puts m1 back\n"
            "       ... the last 2 steps happen 18 more times\n"
            "   39  alder delivers m1 to display\n"
            "   40  alder puts m1 back\n");
  EXPECT_EQ(story_of(sample.trace, sample.run, kEveryStep).size(), 40U);
}

TEST(Story, TellsALossOnceAndLeavesBystandersOut) {
  Sample sample;
  const Actor birch{ActorKind::Queue, "birch"};
  const Actor idle{ActorKind::Queue, "idle"};
  std::vector<Event> events = {{FaultStruck, sample.node}, {Deleted, idle, {}, 0, Cause::DiskLost}};
  for (const Actor& queue : {sample.queue, birch}) {
    events.push_back({Removed, queue, {}, 1, Cause::DiskLost});
    events.push_back({Deleted, queue, {}, 0, Cause::DiskLost});
    events.push_back({QueueDown, queue});
    events.push_back({Lost, queue, queue, 1, Cause::DiskLost});
  }
  sample.add(ActionKind::NodeLoss, sample.node, events);
  EXPECT_EQ(told(sample),
            "   1  FAULT: the broker is lost with its disk. alder and birch drop m1 and vanish "
            "(disk lost). m1 is gone, and nobody was told\n");
}

TEST(Story, WrapsUnderItsOwnText) {
  const Sample sample = Sample().lose_in_crash();
  EXPECT_THAT(story_text(story_of(sample.trace, sample.run), false, 50),
              HasSubstr("   1  station publishes m1 to forecasts with key k\n"
                        "      (not persistent)\n"));
}

TEST(Chart, HasLanesTheFaultAndTheLoss) {
  const std::string svg = drawn(Sample().lose_in_crash());
  for (const char* text : {"producer station", "exchange forecasts", "queue alder", "CRASH",
                           "m1 ready (memory)", "m1 LOST", "Written by ackcheck"}) {
    EXPECT_THAT(svg, HasSubstr(text));
  }
}

TEST(Chart, DrawsALostFrameWhereItWasSent) {
  Sample sample;
  sample.publish(1);
  sample.publish(2);
  sample.add(ActionKind::DropPublisher, sample.producer,
             {{FaultStruck, sample.producer},
              {FrameLost, sample.producer, sample.exchange, 2, Cause::None, Detail::PublishFrame}});
  const std::string dot = chart_dot(sample.trace, sample.run);
  EXPECT_THAT(dot, HasSubstr("publish m2 (not persistent):"));
  EXPECT_THAT(dot, HasSubstr("lost in step 3"));
  EXPECT_THAT(dot, Not(HasSubstr("publish m1 (not persistent):")));
  EXPECT_THAT(dot, Not(HasSubstr("m2: lost")));
}

TEST(Chart, GivesBystandersOneLane) {
  Sample sample;
  std::vector<Event> events = {{Enqueued, sample.exchange, sample.queue, 1}};
  for (int i = 0; i < 50; ++i) {
    events.push_back({Enqueued, sample.exchange, {ActorKind::Queue, std::to_string(i)}, 1});
  }
  sample.add(ActionKind::Route, sample.producer, events);
  EXPECT_THAT(drawn(sample), HasSubstr("50 other queues"));
}

TEST(Chart, KeepsNamesAsText) {
  const std::string svg = drawn(Sample({"<script>", "a&lt;b]]>", "\\N\"订单\x1b"}).lose_in_crash());
  EXPECT_THAT(svg, HasSubstr("producer &lt;script&gt;"));
  EXPECT_THAT(svg, HasSubstr("exchange a&amp;lt;b]]&gt;"));
  EXPECT_THAT(svg, HasSubstr("queue \\N&quot;订单\\x1b"));
}

TEST(Wording, WrapsByColumns) {
  EXPECT_THAT(wrapped("one two three", 7), ElementsAre("one two", "three"));
  EXPECT_THAT(wrapped("orders.retry.eu", 13), ElementsAre("orders.retry.", "eu"));
  EXPECT_THAT(wrapped("订单队列五", 5), ElementsAre("订单", "队列", "五"));
}

TEST(Wording, QuotesForTheShell) {
  EXPECT_EQ(shell_command({"a=b.c", "", "it's", "$x y", "k=[a]"}),
            R"(a=b.c '' 'it'\''s' '$x y' 'k=[a]')");
}

}  // namespace
}  // namespace ackcheck
