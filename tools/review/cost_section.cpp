#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <cmath>

#include "sections.hpp"

namespace ackcheck {
namespace {

using enum Span::Style;

constexpr int kWidth = 760;
constexpr int kLeft = 60;
constexpr int kRight = kWidth - 30;
constexpr int kTop = 70;
constexpr int kRowHeight = 62;

int safety_of(const CostPoint& point) {
  return static_cast<int>(kFaults.size() - point.unsafe.size());
}

std::string label(double x, double y, std::string_view anchor, std::string_view colour,
                  std::string_view text) {
  return fmt::format(R"(<text x="{:.0f}" y="{:.0f}" text-anchor="{}" fill="{}">{}</text>)", x, y,
                     anchor, colour, text);
}

std::string rule(double x1, double y1, double x2, double y2) {
  return fmt::format(R"(<path d="M{:.0f} {:.0f}L{:.0f} {:.0f}" stroke="#e4e8ee"/>)", x1, y1, x2,
                     y2);
}

std::string_view colour_of(QueueType type) {
  return type == QueueType::Classic ? "#b45309" : "#1d4ed8";
}

std::string marker(double x, double y, QueueType type) {
  return fmt::format(
      R"(<rect x="{:.0f}" y="{:.0f}" width="10" height="10" rx="{}" fill="{}" stroke="white"/>)",
      x - 5, y - 5, type == QueueType::Classic ? 5 : 0, colour_of(type));
}

// Throughput runs across, on a logarithmic scale, and safety runs up.
std::string plot(std::vector<CostPoint> points) {
  constexpr std::string_view kGrey = "#52606d";
  std::ranges::stable_sort(points, {}, &CostPoint::throughput);
  const double low = std::floor(std::log10(points.front().throughput) - 0.2);
  const double high = std::ceil(std::log10(points.back().throughput) + 0.2);
  const int top = safety_of(std::ranges::max(points, {}, safety_of));
  const int bottom = safety_of(std::ranges::min(points, {}, safety_of));
  const auto x_of = [&](double power) {
    return kLeft + ((kRight - kLeft) * (power - low) / (high - low));
  };
  const auto y_of = [&](int safety) { return kTop + ((top - safety) * kRowHeight); };
  const int floor = y_of(bottom) + (kRowHeight * 2 / 3);
  std::string svg = fmt::format(
      R"(<svg width="{0}pt" viewBox="0 0 {0} {1}" font-family="Arial, sans-serif" font-size="11">)",
      kWidth, floor + 45);
  for (int safety = bottom; safety <= top; ++safety) {
    svg += rule(kLeft, y_of(safety), kRight, y_of(safety)) +
           label(kLeft - 8, y_of(safety) + 4, "end", kGrey, std::to_string(safety));
  }
  for (int power = static_cast<int>(low); power <= high; ++power) {
    svg += rule(x_of(power), kTop - (kRowHeight / 2.0), x_of(power), floor) +
           label(x_of(power), floor + 15, "middle", kGrey, roughly(std::pow(10, power)));
  }
  svg += label(kLeft - 22, 22, "start", kGrey, "Kinds of fault, of 12, that lose no message");
  svg += label((kLeft + kRight) / 2.0, floor + 36, "middle", kGrey,
               "Messages a second from one producer (estimated)");
  for (const auto& [type, x] :
       {std::pair(QueueType::Classic, kRight - 190), {QueueType::Quorum, kRight - 85}}) {
    svg += marker(x, 18, type) +
           label(x + 10, 22, "start", colour_of(type), fmt::format("{} queue", name_of(type)));
  }
  // A label takes the first height at which it meets no other.
  constexpr double kHalfALetter = 3.2;
  std::map<int, double> right_ends;
  for (const CostPoint& point : points) {
    const double x = x_of(std::log10(point.throughput));
    const double reach = kHalfALetter * static_cast<double>(point.mode.size());
    const int y = y_of(safety_of(point));
    int text_y = y;
    for (const int offset : {-9, 17, -21, 29}) {
      text_y = y + offset;
      if (right_ends[text_y] < x - reach) break;
    }
    right_ends[text_y] = x + reach;
    svg +=
        marker(x, y, point.queue) + label(x, text_y, "middle", colour_of(point.queue), point.mode);
  }
  return svg + "</svg>";
}

void write_own_cost(Page& page, const Design& design, const Estimate& estimate) {
  page.heading(3, "This design");
  write_facts(page, facts_of(design, estimate));
  const auto tolls = tolls_of(estimate);
  TableData table{{tolls.front().begin(), tolls.front().end()}};
  for (auto row = tolls.begin() + 1; row != tolls.end(); ++row) {
    std::vector<Text>& cells = table.rows.emplace_back(row->size());
    std::ranges::transform(*row, cells.begin(), plain);
  }
  page.table(table);
  page.paragraph({{fmt::format("Messages for each fault, as the mean of a few timed runs{}. A 0 is "
                               "no proof: a fault may need luckier timing than these runs had.",
                               estimate.is_complete ? "" : ", until a limit was reached"),
                   Muted}});
}

}  // namespace

void write_cost(Page& page, const Design& design, const Cost& cost) {
  page.heading(2, "What safety costs", "cost");
  page.paragraph({{"Rates and counts here are estimates", Strong},
                  {" from the design's timing: " + timing_words(design.timing) +
                   ". Put your own measurements under "},
                  {"timing:", Code},
                  {"."}});
  if (cost.estimate) {
    write_own_cost(page, design, *cost.estimate);
  } else {
    page.paragraph({{"This design is too large to time as part of a review; "},
                    {"simulate --timed", Code},
                    {" does that."}});
  }
  page.heading(3, "The ways to publish");
  page.paragraph(plain(fmt::format(
      "One producer and one queue on this broker ({}), with persistent, mandatory messages and "
      "manual acks. Which faults lose a message is checked, not estimated. A poison message is "
      "lost where a quorum queue has its default delivery limit and no dead-letter exchange.",
      counted(design.broker.nodes, "node"))));
  const bool can_plot =
      std::ranges::all_of(cost.points, [](const CostPoint& point) { return point.throughput > 0; });
  if (can_plot)
    page.picture(plot(cost.points),
                 "Safety against throughput; the table below has the same figures");
  TableData table{{"Queue", "Publishing", "Messages a second", "Loses messages with"}};
  for (const CostPoint& point : cost.points) {
    table.rows.push_back({plain(std::string(name_of(point.queue))), plain(point.mode),
                          plain(roughly(point.throughput)), plain(joined(names_of(point.unsafe)))});
  }
  page.table(table);
}

}  // namespace ackcheck
