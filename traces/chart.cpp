// Every position is pinned, in points: where Graphviz lays a sequence chart out, the arrows kink
// and a lost frame looks delivered.
#include <fmt/format.h>

#include <ackcheck/traces/chart.hpp>
#include <ackcheck/traces/wording.hpp>

#include "chart_plan.hpp"
#include "dot.hpp"

namespace ackcheck {
namespace {

constexpr int kNumberX = 25;
constexpr int kFirstLaneX = 135;
constexpr int kLaneGap = 190;
constexpr int kHeadWidth = 164;
constexpr int kQueueWidth = 200;
constexpr int kLineHeight = 13;
constexpr int kRowPadding = 15;
constexpr int kStepPadding = 6;
constexpr double kPointsPerInch = 72;
// In columns of text, for the widths above.
constexpr std::size_t kTitleColumns = 22;
constexpr std::size_t kLabelColumns = 28;
constexpr std::size_t kSmallColumns = 34;
constexpr std::size_t kMostLines = 4;

int lane_x(std::size_t lane) { return kFirstLaneX + (static_cast<int>(lane) * kLaneGap); }
int height_of(const std::vector<std::string>& lines) {
  return static_cast<int>(lines.size()) * kLineHeight;
}

std::string box_style(Mark mark) {
  const auto style = [](std::string_view fill, std::string_view line, std::string_view ink) {
    return fmt::format(R"(shape=box, style=filled, height=0.3, margin="0.1,0.04", )"
                       R"(fillcolor="{}", color="{}", fontcolor="{}")",
                       fill, line, ink);
  };
  if (mark == Mark::Fault) return style(dot::kRed, dot::kRed, "white");
  if (mark == Mark::Violation) return style(dot::kPaleRed, dot::kRed, dot::kRed) + ", penwidth=2";
  if (mark == Mark::Warning) return style(dot::kPaleAmber, dot::kAmber, dot::kInk);
  if (mark == Mark::Recovery) return style(dot::kPaleGreen, dot::kGreen, dot::kInk);
  return style("white", dot::kGrey, dot::kInk);
}

std::string heading(const Trace& trace, const Run& run, std::size_t columns) {
  std::vector<std::string> faults;
  for (const RunStep& step : run.steps) {
    if (const auto fault = row_of(step.step.action).fault) faults.emplace_back(name_of(*fault));
  }
  const CauseRow& cause = row_of(trace.violation.cause);
  const bool is_own = !run.property.empty();
  const std::string title = is_own ? "Not true: " + run.property : std::string(cause.title);
  const std::string verdict = is_own ? "a property is violated"
                                     : fmt::format("{} is violated at {}", name_of(cause.guarantee),
                                                   place_words(trace.violation.place));
  const std::string facts = fmt::format(
      "{}: {}{}, {}", verdict, trace.seed ? fmt::format("seed {}, ", *trace.seed) : "",
      counted(run.steps.size(), "step"),
      faults.empty() ? "no fault" : counted(faults.size(), "fault") + " (" + joined(faults) + ")");
  return fmt::format(R"(<b>{}</b><font point-size="10" color="{}">{} </font>)",
                     dot::html(dot::lines_of(title, columns * 2 / 3, 2), "LEFT"), dot::kGrey,
                     dot::html(dot::lines_of(facts, columns, 2), "LEFT"));
}

// Draws from the top down. y grows downwards.
class Canvas {
 public:
  explicit Canvas(std::size_t lanes) : lanes_(lanes) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] int y() const { return y_; }
  // How much small text fits across the lanes.
  [[nodiscard]] std::size_t columns() const { return (lanes_ + 1) * kSmallColumns; }

  void heads(const std::vector<ChartLane>& lanes) {
    int height = 0;
    std::vector<std::string> labels;
    for (const ChartLane& lane : lanes) {
      const auto title = dot::lines_of(lane.title, kTitleColumns, kMostLines);
      const auto settings = dot::lines_of(lane.settings, kSmallColumns, kMostLines);
      height = std::max(height, height_of(title) + height_of(settings) + 14);
      labels.push_back(fmt::format("<b>{}</b>", dot::html(title)));
      if (settings.empty()) continue;
      labels.back() += fmt::format(R"(<font point-size="9">{}</font>)", dot::html(settings));
    }
    for (std::size_t i = 0; i < labels.size(); ++i) {
      node(lane_x(i), 0, labels[i],
           fmt::format(R"(shape=box, style="rounded,filled", fillcolor="{}", color="{}", )"
                       "margin=0.03, width={:.2f}, height={:.2f}",
                       dot::kPaper, dot::kGrey, kHeadWidth / kPointsPerInch,
                       height / kPointsPerInch));
    }
    queue_text(0, "<b>queues after the step</b>");
    y_ = (height / 2) + 12;
  }

  void step(const ChartStep& step) {
    text_ += fmt::format("\n  // step {}\n", step.index + 1);
    const int top = y_;
    node(kNumberX, y_ + 15, std::to_string(step.index + 1), grey());
    for (const ChartRow& row : step.rows) is_arrow(row.mark) ? arrow(row) : box(row);
    std::vector<std::string> lines;
    for (const std::string& queue : step.queues) {
      for (std::string& line : dot::lines_of(queue, kSmallColumns + 4, 3)) {
        lines.push_back(std::move(line));
      }
    }
    y_ = std::max(y_, top + std::max(height_of(lines), kLineHeight) + kRowPadding);
    if (!lines.empty()) {
      queue_text(y_ - ((height_of(lines) + kRowPadding) / 2), dot::html(lines, "LEFT"));
    }
    y_ += kStepPadding;
    line(kNumberX - 10, y_, queue_x() + (kQueueWidth / 2), y_,
         fmt::format(R"(dir=none, penwidth=0.8, color="{}")", dot::kPaper));
    y_ += kStepPadding;
  }

  void banner(Mark mark, const std::string& text) { box({mark, 0, lanes_ - 1, text}); }

  // An arrow in the margin, from here back up to `top`.
  void loop(int top) {
    const std::string style = fmt::format(R"(color="{}", penwidth=2)", dot::kRed);
    const int bottom = y_ - kStepPadding;
    line(kNumberX - 10, bottom, -8, bottom, style + ", dir=none");
    line(-8, bottom, -8, top + 15, style + ", dir=none");
    line(-8, top + 15, kNumberX - 12, top + 15, style);
  }

  void lifelines() {
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      line(lane_x(lane), 0, lane_x(lane), y_,
           fmt::format(R"(dir=none, color="{}", penwidth=1)", dot::kLine));
    }
  }

 private:
  static std::string grey() { return fmt::format(R"(fontcolor="{}")", dot::kGrey); }
  [[nodiscard]] int queue_x() const { return lane_x(lanes_) + 5; }

  // Returns the node's name.
  std::string node(int x, int y, std::string_view label, std::string_view attributes) {
    std::string name = fmt::format("n{}", ++nodes_);
    const std::string labelled = label.empty() ? "" : fmt::format("label=<{}>, ", label);
    text_ += fmt::format("  {} [{}pos=\"{},{}!\", {}];\n", name, labelled, x, -y, attributes);
    return name;
  }

  void line(int x1, int y1, int x2, int y2, std::string_view attributes) {
    constexpr std::string_view kPoint = "shape=point, width=0, style=invis";
    const std::string from = node(x1, y1, "", kPoint);
    const std::string to = node(x2, y2, "", kPoint);
    text_ += fmt::format("  {} -> {} [{}];\n", from, to, attributes);
  }

  void queue_text(int y, const std::string& html) {
    node(queue_x(), y,
         fmt::format(R"(<table border="0" cellpadding="0" cellspacing="0" width="{}">)"
                     R"(<tr><td align="left">{}</td></tr></table>)",
                     kQueueWidth, html),
         grey() + ", fontsize=10");
  }

  void arrow(const ChartRow& row) {
    const auto lines = dot::lines_of(row.label, kLabelColumns + 2, kMostLines);
    const int from = lane_x(row.from);
    const int direction = row.to > row.from ? 1 : -1;
    const int y = y_ + height_of(lines) + 7;
    const bool is_lost = row.mark == Mark::LostArrow;
    node(from + (direction * kLaneGap / 2), y - (height_of(lines) / 2) - 5, dot::html(lines),
         fmt::format(R"(fontcolor="{}")", is_lost ? dot::kAmber : dot::kInk));
    if (is_lost) {
      const int end = lane_x(row.to) - (direction * kLaneGap / 3);
      line(from, y, end, y, fmt::format(R"(dir=none, style=dashed, color="{}")", dot::kAmber));
      const std::string stroke = fmt::format(R"(dir=none, penwidth=2, color="{}")", dot::kAmber);
      line(end - 4, y - 4, end + 4, y + 4, stroke);
      line(end - 4, y + 4, end + 4, y - 4, stroke);
    } else {
      line(from, y, lane_x(row.to), y, row.mark == Mark::Reply ? "style=dashed" : "style=solid");
    }
    y_ += height_of(lines) + kRowPadding;
  }

  void box(const ChartRow& row) {
    const std::size_t lanes = row.to - row.from + 1;
    const bool is_loud = row.mark == Mark::Fault || row.mark == Mark::Violation;
    const auto lines =
        dot::lines_of(row.label, (kLabelColumns - (is_loud ? 4 : 0)) * lanes, kMostLines);
    const int height = height_of(lines) + kRowPadding;
    const int span = lane_x(row.to) - lane_x(row.from);
    node(lane_x(row.from) + (span / 2), y_ + (height / 2),
         is_loud ? "<b>" + dot::html(lines) + "</b>" : dot::html(lines),
         fmt::format("{}, width={:.2f}", box_style(row.mark),
                     (span == 0 ? 0 : span + (kLaneGap / 2)) / kPointsPerInch));
    y_ += height;
  }

  std::size_t lanes_;
  std::string text_;
  unsigned nodes_ = 0;
  int y_ = 0;
};

}  // namespace

std::string chart_dot(const Trace& trace, const Run& run) {
  const Participants participants(*trace.design);
  const ChartPlan plan = plan_chart(trace.violation, run, participants);
  Canvas canvas(plan.lanes.size());
  canvas.heads(plan.lanes);
  int loop_top = 0;
  for (const ChartStep& step : plan.steps) {
    if (!step.gap.empty()) canvas.banner(Mark::Box, "… " + step.gap + " …");
    if (step.index == run.loop_start) loop_top = canvas.y();
    canvas.step(step);
  }
  std::string ending = conclusion_of(trace.violation, run, participants);
  if (run.loop_start) {
    canvas.loop(loop_top);
    ending.insert(0, capitalised(loop_words(run, *run.loop_start)) + ". ");
  }
  if (!ending.empty()) canvas.banner(Mark::Violation, ending);
  canvas.lifelines();
  const std::string attributes = fmt::format(
      "layout=nop, overlap=true, splines=line, outputorder=edgesfirst, labelloc=t, labeljust=l,\n"
      "    label=<{}>",
      heading(trace, run, canvas.columns()));
  return dot::opening("trace", attributes) + canvas.text() + "}\n";
}

}  // namespace ackcheck
