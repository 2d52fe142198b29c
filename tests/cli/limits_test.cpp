// The limits of whole commands. `timeout` only keeps a failure from hanging the suite.
#include "shell.hpp"
#include "sim/large.hpp"

namespace ackcheck {
namespace {

using testing::HasSubstr;

// A run in which the producer never stops sending.
constexpr const char* kEndlessRun = R"(
exchanges: {x: {type: fanout, durable: true}}
queues:
  a: {durable: true, bindings: [{exchange: x}]}
  b: {durable: true, bindings: [{exchange: x}], max-length: 1, overflow: reject-publish}
producers: {p: {exchange: x, confirm: single, retries: forever}}
consumers: {c: {queue: a, ack: manual, prefetch: 2}}
check: {faults: [network-drop]}
)";

TEST_F(Shell, ASimulationEndsWithinAnEndlessRun) {
  write("d.yaml", kEndlessRun);
  const ShellResult result = run("timeout -s KILL 60 ackcheck simulate d.yaml --time-limit 200ms");
  EXPECT_EQ(result.status, 3);
  EXPECT_THAT(result.out + result.err, HasSubstr("the time limit of 0.2 s"));
}

TEST_F(Shell, EveryCommandNamesItsMemoryLimit) {
  write("d.yaml", test::chain_text(600));
  for (const std::string command : {"check", "simulate", "simulate --timed", "fix", "review"}) {
    const ShellResult result = run("timeout -s KILL 120 ackcheck " + command +
                                   " d.yaml --memory-limit 4M --time-limit 5 --format json");
    EXPECT_EQ(result.status, 3) << command;
    EXPECT_THAT(result.out + result.err, HasSubstr("the memory limit of 4 MB")) << command;
  }
}

TEST_F(Shell, InputThatNeverEndsCountsAgainstTheTimeLimit) {
  for (const std::string command : {"check", "import"}) {
    const ShellResult result = run("rm -f pipe; mkfifo pipe; timeout -s KILL 60 ackcheck " +
                                   command + " - --time-limit 10ms <>pipe");
    EXPECT_EQ(result.status, 3) << command;
    EXPECT_EQ(result.err, "ackcheck: inconclusive: the time limit of 0.01 s was reached\n");
  }
}

}  // namespace
}  // namespace ackcheck
