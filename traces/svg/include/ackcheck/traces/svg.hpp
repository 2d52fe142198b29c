// In the target ackcheck_svg, which alone needs Graphviz.
#pragma once

#include <string>

namespace ackcheck {

// Whether the threads can start that Graphviz needs for its fonts.
bool can_draw();

// Draws a graph in the DOT language. Throws std::runtime_error if Graphviz cannot.
std::string render_svg(const std::string& dot);

}  // namespace ackcheck
