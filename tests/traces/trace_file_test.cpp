#include <gmock/gmock.h>

#include <ackcheck/model/diagnostics.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <algorithm>

#include "sample.hpp"

namespace ackcheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

Trace full_trace() {
  sample::Sample sample({.queue = "订单 \"q\""});
  Trace trace = sample.lose_in_crash().trace;
  trace.seed = std::numeric_limits<std::uint64_t>::max();
  trace.loop_start = 2;
  trace.steps.back().answers = {{Question::Graceful, {}, 0, 1},
                                {Question::MessagesLost, sample.queue, 1, 3}};
  return trace;
}

std::string complaint_about(const std::string& text) {
  try {
    parse_trace(text, "t.json");
  } catch (const InputError& error) {
    return error.what();
  }
  return "no complaint";
}

TEST(TraceFile, ReadsBackAsItWasWritten) {
  const Trace trace = full_trace();
  const std::string text = write_trace(trace);
  const Trace read = parse_trace("\xEF\xBB\xBF" + text, "t.json");
  EXPECT_EQ(read.steps, trace.steps);
  EXPECT_EQ(read.violation, trace.violation);
  EXPECT_EQ(read.seed, trace.seed);
  EXPECT_EQ(read.loop_start, trace.loop_start);
  EXPECT_EQ(write_trace(read), text);
}

TEST(TraceFile, NamesTheLineAndTheCauseOfAMistake) {
  const std::string good = write_trace(full_trace());
  const std::vector<std::array<std::string, 3>> mistakes = {
      {R"("version": 1)", R"("version": 2)", "format version 2"},
      {R"("version": 1)", R"("format": 1)", "repeated key"},
      {R"("action":"route")", R"("action":"rout")", "did you mean \"route\""},
      {R"("action":"route")", R"("actoin":"route")", "\"action\" is missing"},
      {R"("action":"route")", R"("action":[])", "takes text"},
      {R"("action":"route")", R"("action" "route")", "not valid JSON"},
      {R"("value":3)", R"("value":-3)", "takes a whole number"},
      {R"("value":3)", R"("value":4294967296)", "takes a whole number"},
      {R"("value":3)", R"("value":1e999)", "too large"},
      {R"("loop-start": 2)", R"("loop-start": 4)", "past the last step"},
      {"transient-message", "none", "needs a cause"},
      {"durable", "durible", "durible"},
  };
  for (const auto& [from, to, cause] : mistakes) {
    const std::size_t offset = good.find(from);
    const auto line = 1 + std::ranges::count(good.substr(0, offset), '\n');
    const std::string complaint =
        complaint_about(std::string(good).replace(offset, from.size(), to));
    EXPECT_THAT(complaint, StartsWith("t.json:" + std::to_string(line) + ": ")) << to;
    EXPECT_THAT(complaint, HasSubstr(cause));
  }
}

TEST(TraceFile, RefusesOtherFiles) {
  for (const char* text : {"[1]", R"({"queues": {}})", R"({"format": 3})"}) {
    EXPECT_THAT(complaint_about(text), StartsWith("t.json:1: this is not")) << text;
  }
}

}  // namespace
}  // namespace ackcheck
