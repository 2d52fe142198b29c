#pragma once

#include <ackcheck/model/design.hpp>
#include <stdexcept>

namespace ackcheck {

// Bad input. what() is "FILE:LINE: cause", as the command prints it.
class InputError : public std::runtime_error {
 public:
  InputError(Location at, const std::string& cause)
      : std::runtime_error(
            at.file.empty() ? cause : at.file + ":" + std::to_string(at.line) + ": " + cause),
        at_(std::move(at)) {}

  [[nodiscard]] const Location& at() const { return at_; }

 private:
  Location at_;
};

// Throws InputError for what the broker would refuse, an unknown queue, or a size past the limits.
void validate(const Design& design);

// The warnings that need no search.
std::vector<Warning> lint(const Design& design);

// Which argument or policy of an export gave each setting of the queue, and which policies do not
// apply to it: one sentence each. Empty for a queue that the design itself declares.
std::vector<std::string> provenance_of(const Queue& queue);
std::vector<std::string> provenance_of(const Design& design, const std::string& queue);

}  // namespace ackcheck
