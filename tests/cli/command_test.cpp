#include <nlohmann/json.hpp>

#include "shell.hpp"

namespace ackcheck {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

const std::string kTransient = " textbook.yaml --set producers.checkout.persistent=false";
const std::string kId = "transient-message@queue.billing";
const std::string kTrace = "ackcheck-out/textbook." + kId + ".json";
const std::string kEndless =
    " textbook.yaml --faults all --max-faults 9 --messages 9 "
    "--no-reductions --set producers.checkout.outbox=true "
    "--set consumers.biller.instances=3 --guarantees progress "
    "--set 'check.accept=[{fault: poison-message, reason: r}, {fault: handler-error, reason: r}]'";

Json first_finding(const ShellResult& result) {
  return Json::parse(result.out).at("guarantees").at("no-silent-loss").at("findings").at(0);
}

TEST_F(Shell, AHoldsStatesItsScopeAndWritesNothing) {
  const ShellResult result = run("ackcheck check textbook.yaml && test ! -e ackcheck-out");
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out,
              AllOf(StartsWith("no-silent-loss: HOLDS\n"), HasSubstr("2 messages"),
                    HasSubstr(" states)"), HasSubstr("Faults left out:"), HasSubstr("power-loss"),
                    HasSubstr("Assumed:"), HasSubstr("Messages end up:")));
  EXPECT_EQ(result.err, "");
}

TEST_F(Shell, AViolationHasAStoryAndFiles) {
  const ShellResult result = run("ackcheck check" + kTransient);
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, AllOf(StartsWith("no-silent-loss: VIOLATED, 1 way to lose a message\n"),
                                HasSubstr("(queue billing, textbook.yaml:"),
                                HasSubstr("FAULT: the broker crashes"),
                                HasSubstr("ackcheck replay " + kTrace), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(read("ackcheck-out/textbook." + kId + ".svg"), HasSubstr("m1 LOST"));
  EXPECT_THAT(read("ackcheck-out/textbook." + kId + ".dot"), StartsWith("digraph"));
}

TEST_F(Shell, JsonHasWhatScriptsRelyOn) {
  const ShellResult result = run("ackcheck check --format json" + kTransient);
  const Json finding = first_finding(result);
  EXPECT_EQ(finding.at("id"), kId);
  EXPECT_EQ(finding.at("cause"), "transient-message");
  EXPECT_EQ(finding.at("faults"), Json::array({"broker-crash"}));
  EXPECT_EQ(finding.at("steps"), 4);
  EXPECT_EQ(finding.at("trace"), kTrace);
  EXPECT_EQ(finding.at("file"), "textbook.yaml");
  EXPECT_GT(finding.at("line"), 1);
  EXPECT_GT(Json::parse(result.out).at("stats").at("transitions"), 0);
}

TEST_F(Shell, JunitHasACaseForEachFinding) {
  const ShellResult result =
      run("ackcheck check --format junit --guarantees no-silent-loss,progress" + kTransient);
  EXPECT_THAT(result.out, AllOf(HasSubstr("name=\"" + kId + R"(" file="textbook.yaml" line=")"),
                                HasSubstr(R"(tests="1" failures="1")"),
                                HasSubstr(R"(tests="1" failures="0")")));
}

TEST_F(Shell, AnAcceptedFindingIsShownAndPasses) {
  const ShellResult result = run("ackcheck check --set 'check.accept=[{finding: " + kId +
                                 ", reason: only metrics}]'" + kTransient);
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, AllOf(HasSubstr("HOLDS, apart from 1 accepted finding"),
                                HasSubstr("only metrics"), HasSubstr("FAULT")));
}

TEST_F(Shell, GuaranteesOnTheCommandLineOutrankThoseOfAQueue) {
  const std::string check =
      "ackcheck check --set 'queues.billing.guarantees=[progress]'" + kTransient;
  EXPECT_EQ(run(check).status, 0);
  EXPECT_EQ(run(check + " --guarantees no-silent-loss").status, 1);
}

TEST_F(Shell, ASimulatedFailureComesBackFromItsCommand) {
  const Json finding = first_finding(run(
      "cp textbook.yaml \"it's a design.yaml\"; ackcheck simulate \"it's a design.yaml\" "
      "--format json --seed 70 --faults broker-nack --set 'producers.checkout.ignores=[nack]'"));
  const std::string trace = read(finding.at("trace"));
  EXPECT_THAT(finding.at("trace"), EndsWith(".seed-" + finding.at("seed").dump() + ".json"));
  EXPECT_EQ(run("rm -r ackcheck-out; " + finding.at("simulate").get<std::string>()).status, 1);
  EXPECT_EQ(read(finding.at("trace")), trace);
  EXPECT_EQ(run(finding.at("replay")).status, 1);
}

TEST_F(Shell, ShardsShareTheRuns) {
  for (const auto& [shard, runs] : {std::pair("1/3", 4), {"2/3", 3}, {"3/3", 3}}) {
    const ShellResult result = run(
        std::string("ackcheck simulate textbook.yaml --format json --runs 10 --shard ") + shard);
    const Json report = Json::parse(result.out);
    EXPECT_EQ(result.status, 0);
    EXPECT_EQ(report.at("stats").at("runs"), runs);
    EXPECT_EQ(report.at("guarantees").at("no-silent-loss").at("verdict"), "not-found");
  }
}

TEST_F(Shell, ReplaySaysWhetherTheFailureIsStillThere) {
  ASSERT_EQ(run("ackcheck check" + kTransient).status, 1);
  const std::string replay = "ackcheck replay " + kTrace;
  EXPECT_THAT(run(replay).out, HasSubstr("the failure is still there"));

  const ShellResult fixed = run(replay + " --design textbook.yaml");
  EXPECT_EQ(fixed.status, 0);
  EXPECT_THAT(fixed.out, AllOf(HasSubstr("no longer end in"), HasSubstr("HOLDS")));

  const ShellResult worse = run(replay + " --set producers.checkout.confirm=none");
  EXPECT_EQ(worse.status, 1);
  EXPECT_THAT(worse.out, AllOf(HasSubstr("another course: step 3"), HasSubstr("VIOLATED")));
}

TEST_F(Shell, ReplayKeepsTheFaultsOfItsTrace) {
  ASSERT_EQ(run("ackcheck check textbook.yaml --faults power-loss").status, 1);
  EXPECT_EQ(run("ackcheck replay ackcheck-out/*not-synced*.json --design textbook.yaml").status, 1);
}

TEST_F(Shell, LimitsAndInterruptsEndAsInconclusive) {
  for (const std::string& script :
       {"ackcheck check --time-limit 50ms" + kEndless,
        "ackcheck check --memory-limit 4M" + kEndless,
        // It waits until the command is ready for the signal.
        "set -m; ackcheck check" + kEndless +
            " & until grep -q 'SigCgt:.*[2367abef]$' /proc/$!/status && "
            "grep -q ackcheck /proc/$!/comm; do sleep 0.01; done; kill -INT $!; wait $!"}) {
    const ShellResult result = run(script);
    EXPECT_EQ(result.status, 3) << script;
    EXPECT_THAT(result.out, AllOf(HasSubstr("INCONCLUSIVE"), HasSubstr("Because:"))) << script;
  }
}

TEST_F(Shell, BadUsageNamesItsCause) {
  for (const auto& [arguments, cause] :
       {std::pair("check", "FILE is required"),
        {"", "a command is needed"},
        {"chekc textbook.yaml", R"("chekc" is not a command; did you mean "check"?)"},
        {"textbook.yaml", "did you mean `ackcheck check textbook.yaml`?"},
        {"check textbook.yaml --fault none", R"(option "--fault"; did you mean "--faults"?)"},
        {"check textbook.yaml other.yaml", R"(unexpected argument "other.yaml")"},
        {"check textbook.yaml --faults none --faults all", ":1: --faults: given twice"},
        {"check textbook.yaml --out ''", "--out: expected a folder"},
        {"check textbook.yaml --faults broker-crush", "did you mean \"broker-crash\""},
        {"check textbook.yaml --faults ''", "--faults"},
        {"check textbook.yaml --guarantees none", "not \"none\""},
        {"check textbook.yaml --max-faults -1", ":1: --max-faults: expected"},
        {"check textbook.yaml --messages 0", "--messages"},
        {"check textbook.yaml --time-limit soon", "such as 90s"},
        {"check textbook.yaml --memory-limit 2X", "such as 512M"},
        {"check textbook.yaml --format html", "text, json or junit"},
        {"simulate textbook.yaml --shard 0/2", "from 1 to 2"},
        {"check missing.yaml", "missing.yaml"},
        {"replay missing.json", "missing.json"},
        {"replay textbook.yaml", "not an ackcheck trace"}}) {
    const ShellResult result = run(std::string("ackcheck ") + arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_THAT(result.err, AllOf(testing::ContainsRegex("^[^:]+:[0-9]+: "), HasSubstr(cause)));
    EXPECT_EQ(result.out, "");
  }
}

TEST_F(Shell, EveryCommandHasExamplesAndItsExitStatus) {
  for (const std::string command : {"check", "simulate", "replay", "fix", "review", "reproduce",
                                    "conform", "import", "init", "schema"}) {
    EXPECT_THAT(run("ackcheck help " + command).out,
                AllOf(HasSubstr("Examples:\n  ackcheck " + command), HasSubstr("Exit status: 0")));
  }
}

TEST_F(Shell, CommandsOnADesignTakeTheSameOptions) {
  for (const std::string command : {"check", "simulate", "fix", "review"}) {
    for (const auto& [format, start] : {std::pair("text", ""), {"json", "{"}, {"junit", "<?xml"}}) {
      const ShellResult result =
          run("ackcheck " + command + " textbook.yaml --guarantees progress --faults none " +
              "--max-faults 0 --messages 1 --set broker.nodes=1 --threads 1 --no-reductions " +
              "--out o --format " + format);
      EXPECT_EQ(result.status, 0) << command << " " << format << ": " << result.err;
      EXPECT_THAT(result.out, StartsWith(start));
    }
  }
}

TEST_F(Shell, ColourNeedsATerminalAndNoObjection) {
  const std::string on_terminal = "TERM=xterm script -qec 'ackcheck check textbook.yaml' /dev/null";
  EXPECT_THAT(run("NO_COLOR= " + on_terminal).out, HasSubstr("\x1b[32mHOLDS"));
  EXPECT_THAT(run("NO_COLOR=1 " + on_terminal).out, HasSubstr(": HOLDS"));
}

TEST_F(Shell, OutputThatCannotBeWrittenGetsAMessage) {
  for (const auto& [script, cause] :
       {std::pair<std::string, std::string>("ackcheck check textbook.yaml >/dev/full",
                                            "No space left"),
        {"exec 3> >(true); wait $!; ackcheck check textbook.yaml >&3", "Broken pipe"},
        {"mkdir r; echo mine > r/index.html; ackcheck review --out r" + kEndless, "did not write"},
        {"ackcheck check --out textbook.yaml/out" + kTransient,
         "cannot write textbook.yaml/out/"}}) {
    const ShellResult result = run(script);
    EXPECT_EQ(result.status, 2) << script;
    EXPECT_THAT(result.err, HasSubstr(cause));
  }
}

TEST_F(Shell, FilesAreWrittenWholeOrNotAtAll) {
  const ShellResult result = run("(ulimit -f 2; ackcheck check" + kTransient + ") | cat");
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.out, HasSubstr("VIOLATED"));
  EXPECT_EQ(run("ls -A ackcheck-out").out, "textbook." + kId + ".json\n");
}

TEST_F(Shell, OnlyOurOwnFilesAreReplaced) {
  EXPECT_EQ(run("ackcheck check" + kTransient).status, 1);
  EXPECT_EQ(run("ackcheck check" + kTransient).status, 1);
  write(kTrace, "mine");
  const ShellResult result = run("ackcheck check" + kTransient);
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, HasSubstr("ackcheck did not write it"));
  EXPECT_EQ(read(kTrace), "mine");
}

TEST_F(Shell, NamesCannotLeadFilesAstray) {
  const std::string long_name(250, 'x');
  write("d.yaml", "queues: {../../a: {}, ../_./a: {}, " + long_name +
                      ": {}}\n"
                      "producers: {p: {keys: [../../a, ../_./a, " +
                      long_name + "], confirm: single}}\n");
  EXPECT_EQ(run("ackcheck check d.yaml --faults broker-crash --max-faults 1").status, 1);
  EXPECT_EQ(run("ls ackcheck-out/*transient-queue*.json | wc -l").out, "3\n");
}

}  // namespace
}  // namespace ackcheck
