#include "output.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>

#include "backstop.hpp"

namespace ackcheck::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string cannot_write(const fs::path& path) {
  return "cannot write " + printable(path.string());
}

bool is_in_the_way(const fs::path& path) {
  std::error_code unreadable;  // Then the write fails, with the better message.
  const fs::file_status status = fs::symlink_status(path, unreadable);
  if (!fs::exists(status)) return false;
  if (!fs::is_regular_file(status)) return true;
  std::string start(1024, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find(kSignature) == std::string::npos;
}

// Several runs may share a folder, so the file takes its name only once it is complete.
std::error_code replace(const fs::path& path, std::string_view content) {
  const fs::path draft =
      path.parent_path() / fmt::format(".ackcheck-{:x}.tmp", std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  if (file == nullptr) return last_error();
  std::error_code error;
  if (std::fwrite(content.data(), 1, content.size(), file) != content.size()) error = last_error();
  if (std::fclose(file) != 0 && !error) error = last_error();
  if (!error) fs::rename(draft, path, error);
  if (error) std::remove(draft.c_str());
  return error;
}

}  // namespace

Location command_line() { return {"<command line>", 1}; }

std::string program() {
  const std::string_view script = environment("ACKCHECK_COMMAND");
  return std::string(script.empty() ? "ackcheck" : script);
}

std::string as_argument(const std::string& path) {
  return path.starts_with('-') && path != "-" ? "./" + path : path;
}

void print(std::string_view text) {
  disarm_backstop();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(last_error(), "cannot write to standard output");
  }
}

void print_error(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fputc('\n', stderr);
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

std::size_t terminal_columns() {
  winsize size = {};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void prepare_to_write(const fs::path& path) {
  if (is_in_the_way(path)) {
    throw std::runtime_error(cannot_write(path) + ": it exists, and ackcheck did not write it");
  }
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (!error && access(path.parent_path().c_str(), W_OK) != 0) error = last_error();
  if (error) throw std::system_error(error, cannot_write(path));
}

void write_file(const fs::path& path, std::string_view content) {
  prepare_to_write(path);
  if (const std::error_code error = replace(path, content)) {
    throw std::system_error(error, cannot_write(path));
  }
}

}  // namespace ackcheck::cli
