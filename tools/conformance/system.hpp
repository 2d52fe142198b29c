// What the driver needs of the operating system. Each class undoes itself.
#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ackcheck::conformance {

using Duration = std::chrono::milliseconds;
using Strings = std::vector<std::string>;

inline constexpr const char* kLoopback = "127.0.0.1";

// False if the time ran out first. Throws Interrupted.
bool wait_until(Duration patience, const std::function<bool()>& condition);

// While one exists, a signal that would end the program makes wait_until throw instead.
class SignalCatcher {
 public:
  SignalCatcher();
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;
  ~SignalCatcher();

 private:
  static constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
  std::array<struct sigaction, kSignals.size()> previous_{};
};

class Descriptor {
 public:
  explicit Descriptor(int number);  // Throws StagingError for a failed call's -1.
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct Command {
  Strings words;
  Strings environment;           // All of it, as NAME=VALUE.
  std::filesystem::path output;  // Its folder is the working directory.
};

// A child in a process group of its own. It does not outlive this object, or this program.
class Process {
 public:
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  [[nodiscard]] bool has_ended();
  // Waits for the end, whatever signals come.
  [[nodiscard]] bool succeeds();

 private:
  pid_t id_;
  std::optional<int> status_;
};

// Throws StagingError with the end of the command's output if it fails.
void run(const Command& command);
std::string last_lines_of(const std::filesystem::path& file);
std::string search_path();

// Distinct loopback ports that nothing listens on.
std::vector<std::uint16_t> free_ports(std::size_t count);

}  // namespace ackcheck::conformance
