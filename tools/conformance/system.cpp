#include "system.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ackcheck/conformance/errors.hpp>
#include <atomic>
#include <deque>
#include <fstream>
#include <random>
#include <thread>

namespace ackcheck::conformance {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::atomic<bool>& interrupted() {
  static std::atomic<bool> flag = false;
  return flag;
}

[[noreturn]] void fail(std::string_view what) {
  throw StagingError(fmt::format("cannot {}: {}", what, std::generic_category().message(errno)));
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(Command command) {
  const std::vector<char*> words = pointers_to(command.words);
  const std::vector<char*> environment = pointers_to(command.environment);
  const std::filesystem::path folder = command.output.parent_path();
  const Descriptor output(creat(command.output.c_str(), S_IRUSR | S_IWUSR));
  const Descriptor input(open("/dev/null", O_RDONLY));  // NOLINT(*-vararg)
  const pid_t id = fork();
  if (id < 0) fail("start a process");
  if (id > 0) {
    setpgid(id, id);  // In both, so that the group exists whichever runs first.
    return id;
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // NOLINT(*-vararg)
  dup2(input.number(), STDIN_FILENO);
  dup2(output.number(), STDOUT_FILENO);
  dup2(output.number(), STDERR_FILENO);
  closefrom(STDERR_FILENO + 1);  // A child that kept a socket would keep its connection alive.
  if (chdir(folder.c_str()) == 0) execvpe(words.front(), words.data(), environment.data());
  perror(words.front());
  _exit(EXIT_FAILURE);
}

bool is_free(std::uint16_t port) {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  // NOLINTNEXTLINE(*-reinterpret-cast)
  return bind(probe.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

}  // namespace

bool wait_until(Duration patience, const std::function<bool()>& condition) {
  const auto start = Clock::now();
  while (true) {
    if (interrupted()) throw Interrupted();
    const auto waited = Clock::now() - start;
    if (condition()) return true;
    if (waited > patience) return false;
    std::this_thread::sleep_for(std::clamp<Clock::duration>(waited / 4, 1ms, 100ms));
  }
}

SignalCatcher::SignalCatcher() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted() = true; };
  action.sa_flags = SA_RESTART;
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals.at(i), &action, &previous_.at(i));
  }
}

SignalCatcher::~SignalCatcher() {
  for (std::size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals.at(i), &previous_.at(i), nullptr);
  }
  interrupted() = false;
}

Descriptor::Descriptor(int number) : number_(number) {
  if (number < 0) fail("open a file or socket");
}

Descriptor::~Descriptor() { close(number_); }

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const auto parent = std::filesystem::temp_directory_path(error);
  if (error) throw StagingError("there is no folder for temporary files: " + error.message());
  std::string name = std::filesystem::absolute(parent) / "ackcheck-broker-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("make a folder in " + parent.string());
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Process::Process(const Command& command) : id_(spawn(command)) {}

Process::~Process() {
  signal(SIGKILL);
  static_cast<void>(succeeds());
}

void Process::signal(int number) const {
  if (!status_) kill(-id_, number);
}

bool Process::has_ended() {
  if (int status = 0; !status_ && waitpid(id_, &status, WNOHANG) == id_) status_ = status;
  return status_.has_value();
}

bool Process::succeeds() {
  if (int status = 0; !status_ && waitpid(id_, &status, 0) == id_) status_ = status;
  return status_ == 0;
}

void run(const Command& command) {
  Process process(command);
  if (wait_until(3min, [&] { return process.has_ended(); }) && process.succeeds()) return;
  throw StagingError(
      fmt::format("`{}` failed:{}", fmt::join(command.words, " "), last_lines_of(command.output)));
}

std::string last_lines_of(const std::filesystem::path& file) {
  constexpr std::size_t kLines = 12;
  std::deque<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) lines.push_back("\n  " + line);
    if (lines.size() > kLines) lines.pop_front();
  }
  return fmt::to_string(fmt::join(lines, ""));
}

std::string search_path() {
  const char* path = std::getenv("PATH");  // NOLINT(concurrency-mt-unsafe)
  return path != nullptr ? path : "/usr/bin:/bin";
}

std::vector<std::uint16_t> free_ports(std::size_t count) {
  // Below the range that the kernel gives to outgoing connections, one of which could otherwise
  // take a node's port while it restarts.
  constexpr std::uint16_t kFirst = 16000;
  constexpr std::uint16_t kLast = 32000;
  std::random_device random;
  std::vector<std::uint16_t> ports;
  for (auto port = std::uniform_int_distribution<std::uint16_t>(kFirst, kLast - 1000)(random);
       ports.size() < count; ++port) {
    if (port == kLast) fail("find a free loopback port");
    if (is_free(port)) ports.push_back(port);
  }
  return ports;
}

}  // namespace ackcheck::conformance
