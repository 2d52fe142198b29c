// Runs the real command through a shell, in a folder of the test's own.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <ackcheck/traces/wording.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace ackcheck {

struct ShellResult {
  int status = 0;
  std::string out;
  std::string err;
};

class Shell : public testing::Test {
 public:
  Shell() {
    std::string pattern = testing::TempDir() + "ackcheck-XXXXXX";
    folder_ = mkdtemp(pattern.data());
    std::filesystem::copy(ACKCHECK_SOURCE_DIR "/examples/textbook.yaml", folder_);
  }
  ~Shell() override { std::filesystem::remove_all(folder_); }

  // `ackcheck` is on its PATH, and textbook.yaml in its folder.
  [[nodiscard]] ShellResult run(const std::string& script) const {
    const std::string line = shell_command({"cd", folder_.string()}) +
                             " && PATH=" + shell_command({ACKCHECK_BIN_DIR}) + ":$PATH " +
                             shell_command({"bash", "-o", "pipefail", "-c", script}) +
                             " </dev/null >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read(".out"), read(".err")};
  }

  [[nodiscard]] std::string read(const std::string& file) const {
    std::ostringstream text;
    text << std::ifstream(folder_ / file).rdbuf();
    return text.str();
  }

  void write(const std::string& file, const std::string& text) const {
    std::ofstream(folder_ / file) << text;
  }

 private:
  std::filesystem::path folder_;
};

}  // namespace ackcheck
