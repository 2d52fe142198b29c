// A policy's regular expression, in the broker's dialect, matched with bounded effort.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

class Pattern {
 public:
  explicit Pattern(const Node& text);

  // Anywhere in the name, unless the pattern is anchored.
  [[nodiscard]] bool matches(std::string_view name) const;

 private:
  struct Compiled;

  Node text_;
  std::shared_ptr<Compiled> compiled_;
};

}  // namespace ackcheck::formats
