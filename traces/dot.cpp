#include "dot.hpp"

#include <fmt/format.h>

#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace ackcheck::dot {

std::string opening(std::string_view name, std::string_view attributes) {
  return fmt::format(R"(digraph {0} {{
  graph [comment="{1}", fontname="Arial", fontcolor="{2}", pad=0.25,
    {3}];
  node [shape=plain, fontname="Arial", fontsize=11, fontcolor="{2}"];
  edge [color="{2}", fontname="Arial", arrowsize=0.8, penwidth=1.2];
)",
                     name, kSignature, kInk, attributes);
}

std::vector<std::string> lines_of(std::string_view text, std::size_t columns, std::size_t most) {
  std::vector<std::string> lines = wrapped(text, columns);
  if (lines.size() > most) {
    lines.resize(most);
    lines.back() += "…";
  }
  return lines;
}

std::string html(const std::vector<std::string>& lines, std::string_view align) {
  std::string label;
  for (const std::string& line : lines) {
    // Graphviz expands \N and its like even in HTML labels, and refuses a bare ]]>.
    std::string text = xml_escaped(line.empty() ? " " : line);
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "]", "&#93;");
    label += fmt::format("{}<br align=\"{}\"/>", text, align);
  }
  return label;
}

}  // namespace ackcheck::dot
