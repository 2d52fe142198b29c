// A design review (docs/review.md): many checks of one design, and the page that tells of them.
#pragma once

#include <ackcheck/fix/fix.hpp>

namespace ackcheck {

// One guarantee under the faults of one row. Here and in Worth, only the first finding of each
// cause is sure to have its run.
struct MatrixCell {
  std::optional<Verdict> verdict;  // Unset: the row says nothing of this guarantee.
  std::vector<Finding> findings;   // Those that need the row's faults.
  bool is_out_of_time = false;     // It is inconclusive, and more time might decide it.
};

struct MatrixRow {
  std::vector<Fault> faults;  // They strike together.
  bool is_asked = true;       // The design's own check covers it.
  std::array<MatrixCell, kGuarantees.size()> cells;

  MatrixCell& cell(Guarantee of) { return cells.at(static_cast<std::size_t>(of)); }
  [[nodiscard]] const MatrixCell& cell(Guarantee of) const {
    return cells.at(static_cast<std::size_t>(of));
  }
};

struct Matrix {
  Design design;
  Report report;                // Of the design's own check.
  std::vector<MatrixRow> rows;  // No fault, each fault alone, then those that only harm together.
  MatrixRow other_pairs;        // Any two asked faults, where no such run is known to do harm.
};

// What a protection is good for.
struct Worth {
  Change removal;
  std::vector<Finding> prevents;  // What switching it off would add.
  bool is_asked = false;          // Those are findings of the design's own check.
  bool is_certain = true;         // No check was inconclusive.
};

// A finding that only one of two designs has.
struct Difference {
  Finding finding;
  bool is_asked = false;
};

struct Comparison {
  std::string before;  // What each is called.
  std::string after;
  std::vector<Difference> worse;
  std::vector<Difference> better;
  bool is_certain = true;  // No check that either design asks for was inconclusive.

  [[nodiscard]] bool got_worse() const;
};

struct PublishMode {
  std::string_view name;
  Confirm confirm;
  std::optional<unsigned> window;
};

inline constexpr auto kPublishModes =
    std::to_array<PublishMode>({{"no confirms", Confirm::None},
                                {"transactions", Confirm::Transaction, 1},
                                {"single confirms", Confirm::Single},
                                {"batches of 100", Confirm::Batch, 100},
                                {"async confirms", Confirm::Async, 1000}});

// One way to publish into one type of queue.
struct CostPoint {
  std::string mode;
  QueueType queue = QueueType::Classic;
  double throughput = 0;
  std::vector<Fault> unsafe;  // Each of these can lose a message by itself.
};

struct Cost {
  std::vector<CostPoint> points;     // Each mode into a classic queue, then into a quorum queue.
  std::optional<Estimate> estimate;  // Of the design itself, unless it is large.
};

struct Review {
  Matrix matrix;
  FixReport fixes;
  std::vector<Worth> protections;
  std::size_t protections_skipped = 0;  // There were too many, or no time was left.
  Cost cost;
  std::optional<Comparison> comparison;
};

// The time limit is for all the checks. What the design asks for comes first.
Review review(const Design& design, const CheckOptions& options = {});
Cost cost_of(const Design& design, const CheckOptions& options = {});
// Both are put to whatever either of them asks.
Comparison compare(Design before, Design after, const CheckOptions& options = {});

struct PageOptions : RenderOptions {
  std::vector<std::string> commands;                     // Those that reproduce the review.
  std::function<bool()> may_draw = [] { return true; };  // Asked before each picture.
};

// Three sentences.
std::vector<std::string> summary_of(const Review& review);
// One sentence.
std::string summary_of(const Comparison& comparison);
// One page that needs no other file.
std::string review_html(const Review& review, const PageOptions& options = {});
std::string review_markdown(const Review& review, const PageOptions& options = {});

}  // namespace ackcheck
