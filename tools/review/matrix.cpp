// Faults against guarantees.
#include "matrix.hpp"

#include <ackcheck/model/effective.hpp>
#include <algorithm>
#include <set>
#include <span>

namespace ackcheck {
namespace {

// A guarantee that the design asks for keeps its list of queues.
Design narrowed(const Design& design, Guarantee guarantee, Faults faults, unsigned max_faults) {
  Design narrow = asking_for(design, {guarantee});
  if (guarantees_of(design).contains(guarantee)) {
    if (!design.check.guarantees.contains(guarantee)) narrow.check.guarantees = {};
    for (std::size_t i = 0; i < design.queues.size(); ++i) {
      const auto& own = design.queues[i].guarantees;
      if (own)
        narrow.queues[i].guarantees =
            own->contains(guarantee) ? GuaranteeSet{guarantee} : GuaranteeSet{};
    }
  }
  // One message cannot be out of order.
  if (guarantee == Guarantee::InOrder) narrow.check.messages = std::max(narrow.check.messages, 2U);
  narrow.check.faults = faults;
  narrow.check.max_faults = max_faults;
  std::erase_if(narrow.check.accept, [](const Acceptance& risk) { return risk.fault; });
  return narrow;
}

bool has(const std::vector<Finding>& findings, const Finding& finding) {
  return std::ranges::count(findings, finding.trace.violation,
                            [](const Finding& known) { return known.trace.violation; }) > 0;
}

// Files each finding that takes several faults under those faults.
void add_joint_findings(Matrix& matrix, Guarantee guarantee, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (finding.faults.size() < 2) continue;
    std::vector<Fault> faults = finding.faults;
    std::ranges::sort(faults);
    auto row = std::ranges::find(matrix.rows, faults, &MatrixRow::faults);
    if (row == matrix.rows.end()) {
      row = matrix.rows.insert(row, {faults, faults.size() <= matrix.design.check.max_faults});
    }
    MatrixCell& cell = row->cell(guarantee);
    if (!has(cell.findings, finding)) cell.findings.push_back(finding);
    if (cell.verdict != Verdict::Violated)
      cell.verdict = finding.accepted ? Verdict::Holds : Verdict::Violated;
  }
}

// One guarantee under the fault of one row.
struct Task {
  std::size_t row = 0;
  Guarantee guarantee = Guarantee::NoSilentLoss;
  SharedDeadline::Seconds had =
      SharedDeadline::Seconds::zero();  // The longest that it has been given.
};

MatrixCell cell_of(const Design& design, SharedDeadline& deadline, SharedDeadline::Seconds limit) {
  Report whole = deadline.check(design, limit);
  GuaranteeReport& report = whole.guarantees.at(0);
  return {report.verdict, std::move(report.findings),
          report.verdict == Verdict::Inconclusive && whole.stats.seconds >= limit.count()};
}

// Gives each task an equal share of the time that is left, keeping `spare` shares back, so that no
// slow cell starves a quick one. Returns the tasks that more time might decide.
std::vector<Task> fill_cells(Matrix& matrix, const std::vector<Task>& tasks, std::size_t spare,
                             SharedDeadline& deadline) {
  std::vector<Task> open;
  std::size_t shares = tasks.size() + spare;
  for (const auto& [index, guarantee, had] : tasks) {
    const SharedDeadline::Seconds limit = deadline.left() / shares--;
    if (limit < 2 * had) continue;
    MatrixRow& row = matrix.rows[index];
    const Faults faults = row.faults.empty() ? Faults{} : Faults{row.faults.front()};
    MatrixCell& cell = row.cell(guarantee);
    cell = cell_of(narrowed(matrix.design, guarantee, faults, row.faults.size()), deadline, limit);
    std::erase_if(cell.findings, [&](const Finding& finding) {
      return finding.faults.size() < row.faults.size();
    });
    drop_spare_runs(cell.findings);
    if (cell.is_out_of_time) open.push_back({index, guarantee, limit});
  }
  return open;
}

// Tries together the asked faults that do no harm alone.
void try_pairs(Matrix& matrix, Guarantee guarantee, SharedDeadline& deadline, double part) {
  const Faults asked = faults_of(matrix.design.check);
  Faults harmless;
  for (const MatrixRow& row : std::span(matrix.rows).subspan(1, kFaults.size())) {
    if (asked.contains(row.faults.front()) && row.cell(guarantee).verdict != Verdict::Violated) {
      harmless.insert(row.faults.front());
    }
  }
  if (harmless.empty()) return;
  const MatrixCell pairs =
      cell_of(narrowed(matrix.design, guarantee, harmless, 2), deadline, deadline.left() * part);
  add_joint_findings(matrix, guarantee, pairs.findings);
  if (pairs.verdict != Verdict::Violated && harmless == asked) {
    matrix.other_pairs.cell(guarantee) = {pairs.verdict, {}, pairs.is_out_of_time};
  }
}

}  // namespace

void drop_spare_runs(std::vector<Finding>& findings) {
  std::set<Cause> causes;
  for (Finding& finding : findings) {
    if (!causes.insert(finding.trace.violation.cause).second) finding.run = {};
  }
}

Finding with_run(const Finding& finding) {
  return finding.run.steps.empty() ? replay(finding.trace).finding.value_or(finding) : finding;
}

GuaranteeSet others_than(GuaranteeSet guarantees) {
  GuaranteeSet others = GuaranteeSet::all();
  for (const Guarantee guarantee : guarantees.values()) others.erase(guarantee);
  return others;
}

Matrix start_matrix(const Design& design, SharedDeadline& deadline) {
  Matrix matrix{
      design, deadline.check(design, 0.5), {{}}, {.is_asked = design.check.max_faults >= 2}};
  for (const FaultRow& fault : kFaults) {
    matrix.rows.push_back(
        {{fault.value},
         faults_of(design.check).contains(fault.value) && design.check.max_faults > 0});
  }
  for (const GuaranteeReport& report : matrix.report.guarantees) {
    add_joint_findings(matrix, report.guarantee, report.findings);
  }
  return matrix;
}

void extend_matrix(Matrix& matrix, GuaranteeSet guarantees, const CheckOptions& options) {
  SharedDeadline deadline(options);
  std::vector<Task> tasks;
  for (const Guarantee guarantee : guarantees.values()) {
    for (std::size_t row = 0; row <= kFaults.size(); ++row) tasks.push_back({row, guarantee});
  }
  std::size_t columns = guarantees.values().size();
  const std::vector<Task> open = fill_cells(matrix, tasks, columns, deadline);
  fill_cells(matrix, open, columns, deadline);
  for (const Guarantee guarantee : guarantees.values()) {
    try_pairs(matrix, guarantee, deadline, 1.0 / static_cast<double>(columns--));
  }
}

}  // namespace ackcheck
