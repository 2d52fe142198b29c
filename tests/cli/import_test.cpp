#include "shell.hpp"

namespace ackcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string sample(const std::string& name) {
  return shell_command({ACKCHECK_SOURCE_DIR "/tests/import/samples/" + name});
}

TEST_F(Shell, AnExportIsCheckedWithNoDesign) {
  write("my export.json", R"({"users": [{"name": "u", "password": "s3cret"}], "queues": [
      {"name": "a", "durable": true, "arguments": {"x-message-ttl": 1}},
      {"name": "b", "durable": true, "arguments": {"x-message-ttl": 2}}]})");
  const ShellResult result = run("ackcheck check 'my export.json'");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out,
              AllOf(StartsWith("2 queues in 1 virtual host"), HasSubstr("the best producers"),
                    HasSubstr("--set broker.nodes=N"), HasSubstr("1. 2 queues: A message expires"),
                    HasSubstr("Queues: a, b\n")));
  EXPECT_THAT(result.out + run("cat ackcheck-out/*").out, Not(HasSubstr("s3cret")));
  EXPECT_EQ(run("ackcheck replay ackcheck-out/*message-expired*.json").status, 1);
  EXPECT_THAT(run("ackcheck check - --format json <'my export.json'").out,
              HasSubstr(R"("id": "message-expired@queue.b")"));
  EXPECT_EQ(run("ackcheck check 'my export.json' --faults network-drop").status, 0);
  EXPECT_EQ(run(R"(echo '{"queues": []}' | ackcheck check -)").status, 3);
}

TEST_F(Shell, ImportAndInitPrintDesignsThatCheckTakes) {
  const ShellResult imported =
      run("ackcheck import " + sample("application.yml") + " " + sample("definitions-3.13.json") +
          " --profile test --queue emails | ackcheck check - --max-faults 1");
  EXPECT_EQ(imported.status, 1);
  EXPECT_THAT(imported.out, HasSubstr("unroutable@producer.sender"));
  EXPECT_THAT(run("ackcheck init --client NestJS | ackcheck check -").out,
              HasSubstr("auto-ack@consumer.worker"));
  EXPECT_THAT(run("ackcheck init").err, HasSubstr("pika"));
  EXPECT_EQ(run("ackcheck import absent.yml").status, 2);
  EXPECT_THAT(run("ackcheck schema").out, HasSubstr("\"dead-letter-exchange\""));
}

}  // namespace
}  // namespace ackcheck
