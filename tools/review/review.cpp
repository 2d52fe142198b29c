#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/design_file.hpp>
#include <algorithm>
#include <range/v3/range/conversion.hpp>
#include <range/v3/view/addressof.hpp>
#include <range/v3/view/indirect.hpp>
#include <range/v3/view/map.hpp>
#include <set>
#include <span>

#include "matrix.hpp"

namespace ackcheck {
namespace {

// Each costs several checks, and a longer table would not be read.
constexpr std::size_t kMostProtections = 60;

using Violations = std::set<Violation>;

Violations violations_of(const Report& report) {
  Violations violations;
  for (const Finding* finding : open_findings(report)) violations.insert(finding->trace.violation);
  return violations;
}

bool is_complete(const Report& report) {
  return std::ranges::all_of(report.guarantees,
                             [](const GuaranteeReport& one) { return one.gaps.empty(); });
}

// The design's own check, then ever wider ones: what buys nothing in one may in the next.
std::array<Design, 3> widening(const Design& design) {
  Design any_one = asking_for(design, GuaranteeSet::all());
  any_one.check.faults = Faults::all();
  any_one.check.max_faults = 1;
  std::erase_if(any_one.check.accept, [](const Acceptance& risk) { return risk.fault; });
  Design any_two = asking_for(any_one, {Guarantee::NoSilentLoss});
  any_two.check.max_faults = 2;
  any_two.check.messages = 1;
  return {design, any_two, any_one};
}

// Notes what `design` gains in findings without the protection.
void weigh(Worth& worth, const Design& design, const Report& with, SharedDeadline& deadline,
           double part) {
  const SharedDeadline::Seconds left = deadline.left();
  // Less time than the unchanged design took would be wasted.
  const auto limit = std::clamp(SharedDeadline::Seconds(2 * with.stats.seconds), left * part, left);
  const Report without =
      deadline.check(with_overrides(design, overrides_of({worth.removal})), limit);
  const Violations known = violations_of(with);
  for (const Finding* finding : open_findings(without)) {
    if (!known.contains(finding->trace.violation)) worth.prevents.push_back(*finding);
  }
  drop_spare_runs(worth.prevents);
  worth.is_certain &= is_complete(with) && is_complete(without);
}

// The first of each kind, then the second of each, and so on.
std::vector<Change> kinds_in_turn(const std::vector<Change>& removals) {
  std::map<std::string, std::size_t> seen;
  std::multimap<std::size_t, const Change*> turns;
  for (const Change& removal : removals) {
    turns.emplace(seen[removal.edits.front().path.back()]++, &removal);
  }
  return turns | ranges::views::values | ranges::views::indirect | ranges::to_vector;
}

void add_protections(Review& review, SharedDeadline deadline) {
  const Design& design = review.matrix.design;
  std::vector<Change> removals = protections_of(design);
  const std::size_t all = removals.size();
  if (all > kMostProtections) removals = kinds_in_turn(removals);
  for (Change& removal : std::span(removals).first(std::min(all, kMostProtections))) {
    review.protections.push_back({std::move(removal)});
  }
  std::size_t tried = 0;
  auto idle = review.protections | ranges::views::addressof | ranges::to_vector;
  const std::array<Design, 3> designs = widening(design);
  for (std::size_t stage = 0; stage < designs.size() && !idle.empty(); ++stage) {
    // Most checks are quick, so a slow one may have more than an equal share.
    const double part = std::min(0.5, 2.0 / static_cast<double>(idle.size() + 1));
    const Report with = stage == 0 ? review.matrix.report : deadline.check(designs.at(stage), part);
    for (Worth* worth : idle) {
      // A check that cannot end in time would only take time from the table of faults.
      const bool has_time = deadline.left().count() > with.stats.seconds;
      worth->is_certain &= has_time;
      if (!has_time) continue;
      weigh(*worth, designs.at(stage), with, deadline, part);
      tried += stage == 0 ? 1 : 0;
      worth->is_asked = stage == 0 && !worth->prevents.empty();
    }
    std::erase_if(idle, [](const Worth* worth) { return !worth->prevents.empty(); });
  }
  review.protections.resize(tried);
  review.protections_skipped = all - tried;
  std::ranges::stable_sort(review.protections, {}, [](const Worth& worth) {
    return std::pair(!worth.is_asked, worth.prevents.empty());
  });
}

// A finding that the other matrix has under other faults is still a difference.
std::vector<Difference> only_in(const Matrix& matrix, const Matrix& other) {
  std::vector<Difference> differences;
  std::set<std::pair<Violation, bool>> told;
  const auto add = [&](const Finding& finding, bool is_asked) {
    const bool is_told = told.contains({finding.trace.violation, true});
    if (!is_told && told.emplace(finding.trace.violation, is_asked).second)
      differences.push_back({finding, is_asked});
  };
  const Violations known = violations_of(other.report);
  for (const Finding* finding : open_findings(matrix.report)) {
    if (!known.contains(finding->trace.violation)) add(*finding, true);
  }
  const GuaranteeSet asked = guarantees_of(matrix.design);
  for (std::size_t row = 0; row <= kFaults.size(); ++row) {
    for (const GuaranteeRow& guarantee : kGuarantees) {
      const MatrixCell& theirs = other.rows[row].cell(guarantee.value);
      if (theirs.verdict == Verdict::Inconclusive) continue;
      Violations there;
      for (const MatrixCell* cell : {&theirs, &other.rows.front().cell(guarantee.value)}) {
        for (const Finding& finding : cell->findings) there.insert(finding.trace.violation);
      }
      for (const Finding& finding : matrix.rows[row].cell(guarantee.value).findings) {
        if (finding.accepted || there.contains(finding.trace.violation)) continue;
        add(finding, matrix.rows[row].is_asked && asked.contains(guarantee.value));
      }
    }
  }
  std::ranges::stable_partition(differences, &Difference::is_asked);
  return differences;
}

Matrix whole_matrix(const Design& design, SharedDeadline deadline) {
  Matrix matrix = start_matrix(design, deadline);
  extend_matrix(matrix, guarantees_of(design), deadline.share(0.7));
  extend_matrix(matrix, others_than(guarantees_of(design)), deadline.share());
  return matrix;
}

}  // namespace

bool Comparison::got_worse() const { return std::ranges::any_of(worse, &Difference::is_asked); }

Review review(const Design& design, const CheckOptions& options) {
  SharedDeadline deadline(options);
  Review review{start_matrix(design, deadline)};
  extend_matrix(review.matrix, guarantees_of(design), deadline.share(0.3));
  if (review.matrix.report.verdict() == Verdict::Violated)
    review.fixes = fix(design, deadline.share(0.5));
  review.cost = cost_of(design, deadline.share(0.2));
  add_protections(review, SharedDeadline(deadline.share(0.4)));
  extend_matrix(review.matrix, others_than(guarantees_of(design)), deadline.share());
  return review;
}

Comparison compare(Design before, Design after, const CheckOptions& options) {
  ask_as_much(before, after);
  ask_as_much(after, before);
  const SharedDeadline deadline(options);
  const Matrix old = whole_matrix(before, SharedDeadline(deadline.share(0.5)));
  const Matrix fresh = whole_matrix(after, SharedDeadline(deadline.share()));
  return {"before", "after", only_in(fresh, old), only_in(old, fresh),
          is_complete(old.report) && is_complete(fresh.report)};
}

}  // namespace ackcheck
