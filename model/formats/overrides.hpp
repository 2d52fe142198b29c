// PATH=VALUE, applied to the tree of a design file.
#pragma once

#include <ackcheck/model/formats/tree.hpp>

namespace ackcheck::formats {

class Override {
 public:
  Override(const std::string& text, const std::string& file);

  [[nodiscard]] std::string section() const { return lower_case(path_.front()); }
  void apply(Node& root) const;

 private:
  [[noreturn]] void fail(int line, const std::string& cause) const;
  [[nodiscard]] Node parse_value(const std::string& text) const;
  [[nodiscard]] bool is_name(std::size_t depth) const;
  [[nodiscard]] Node* existing(Node& parent, std::size_t depth) const;
  Node& create(const Node& root, Node& parent, std::size_t depth) const;

  Source source_;
  std::vector<std::string> path_;
  Node value_;
};

}  // namespace ackcheck::formats
