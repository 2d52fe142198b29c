// What the manual shows must stay true.
#include <ackcheck/model/formats/tree.hpp>

#include "shell.hpp"

namespace ackcheck {
namespace {

using testing::StartsWith;

const std::string kRoot = ACKCHECK_SOURCE_DIR;
const std::string kLinkExamples = shell_command({"ln", "-s", kRoot + "/examples"}) + "; ";

TEST_F(Shell, TheReadmeShowsRealOutput) {
  const std::string readme = formats::read_input(kRoot + "/README.md").text;
  const std::string prompt = "$ tools/run";
  const std::size_t command = readme.find(prompt) + prompt.size();
  const std::size_t output = readme.find('\n', command) + 1;
  EXPECT_THAT(run(kLinkExamples + "ackcheck" + readme.substr(command, output - command)).out,
              StartsWith(readme.substr(output, readme.find("```", output) - output)));
}

// orders.yaml, failure.json, definitions.json and application.yml stand for the reader's own files.
TEST_F(Shell, TheCommandsInTheManualRun) {
  write("definitions.json", R"({"queues": [{"name": "jobs", "vhost": "/", "durable": true}]})");
  write("application.yml", "spring.rabbitmq.listener.simple.prefetch: 1\n");
  ASSERT_EQ(run(kLinkExamples + "cp textbook.yaml orders.yaml; " +
                shell_command(
                    {"cp", kRoot + "/tests/cli/version-1/traces/textbook.json", "failure.json"}))
                .status,
            0);
  std::size_t commands = 0;
  for (const char* page :
       {"README.md", "docs/command-line.md", "docs/review.md", "docs/timing.md"}) {
    std::istringstream lines(formats::read_input(kRoot + "/" + page).text);
    bool is_shell = false;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("```")) is_shell = line == "```sh";
      if (!is_shell || !line.starts_with("ackcheck ")) continue;
      const ShellResult result = run(line);
      EXPECT_LE(result.status, 1) << line;
      EXPECT_EQ(result.err, "") << line;
      ++commands;
    }
  }
  EXPECT_GE(commands, 10U);
}

TEST_F(Shell, TheDesignInTheManualHolds) {
  const std::string page = formats::read_input(kRoot + "/docs/design-file.md").text;
  const std::size_t start = page.find('\n', page.find("```yaml"));
  write("d.yaml", page.substr(start, page.find("```", start) - start));
  EXPECT_EQ(run("ackcheck check d.yaml").status, 0);
}

// These two files never change: every later ackcheck has to open them.
TEST_F(Shell, FilesOfTheFirstFormatVersionStillOpen) {
  const std::string folder = kRoot + "/tests/cli/version-1/";
  const std::vector<std::filesystem::path> traces(
      std::filesystem::directory_iterator(folder + "traces"), {});
  ASSERT_GE(traces.size(), 10);
  for (const std::filesystem::path& trace : traces) {
    EXPECT_THAT(run(shell_command({"ackcheck", "replay", trace.string()})).out,
                testing::HasSubstr("the failure is still there"))
        << trace;
  }
  EXPECT_EQ(run(shell_command({"ackcheck", "check", folder + "design.yaml"})).status, 0);
}

}  // namespace
}  // namespace ackcheck
