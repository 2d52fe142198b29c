// The command's two streams, and the files that it writes.
#pragma once

#include <ackcheck/model/design.hpp>
#include <filesystem>
#include <string_view>

namespace ackcheck::cli {

// Where an InputError about the arguments is.
Location command_line();

// What the user types to run this program: `ackcheck`, or the script that started it.
std::string program();
// A path that no command would take for an option.
std::string as_argument(const std::string& path);

// To standard output. Throws if the pipe is closed or the disk is full.
void print(std::string_view text);
// One line, or several, to standard error.
void print_error(std::string_view text);
// Standard output is a terminal that takes colours, and NO_COLOR is not set.
bool wants_colour();
// 0 unless standard output is a terminal.
std::size_t terminal_columns();

// Makes the file's folder. Throws, naming the file and the cause, if that folder is read-only or
// the file exists without kSignature near its start.
void prepare_to_write(const std::filesystem::path& path);
// Prepares likewise, and writes the file whole or not at all.
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace ackcheck::cli
