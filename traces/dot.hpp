// What the pictures share: their colours, and users' text as labels.
#pragma once

#include <string>
#include <vector>

namespace ackcheck::dot {

inline constexpr std::string_view kInk = "#1f2933";
inline constexpr std::string_view kGrey = "#52606d";
inline constexpr std::string_view kLine = "#9aa5b1";
inline constexpr std::string_view kPaper = "#eef2f7";
inline constexpr std::string_view kRed = "#c62828";
inline constexpr std::string_view kPaleRed = "#fdecea";
inline constexpr std::string_view kAmber = "#b45309";
inline constexpr std::string_view kPaleAmber = "#fff7e6";
inline constexpr std::string_view kGreen = "#2e7d32";
inline constexpr std::string_view kPaleGreen = "#e8f5e9";

// The first lines of a digraph, with `attributes` added to those of the graph.
std::string opening(std::string_view name, std::string_view attributes);

// Wrapped, and cut short with an ellipsis after `most` lines.
std::vector<std::string> lines_of(std::string_view text, std::size_t columns, std::size_t most);
// For an HTML label. `align` is LEFT or CENTER.
std::string html(const std::vector<std::string>& lines, std::string_view align = "CENTER");

}  // namespace ackcheck::dot
