// Faults against guarantees.
#include "matrix.hpp"

#include <ackcheck/model/effective.hpp>
#include <algorithm>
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
void add_joint_findings(Matrix& matrix, const GuaranteeReport& report) {
  for (const Finding& finding : report.findings) {
    if (finding.faults.size() < 2) continue;
    std::vector<Fault> faults = finding.faults;
    std::ranges::sort(faults);
    auto row = std::ranges::find(matrix.rows, faults, &MatrixRow::faults);
    if (row == matrix.rows.end()) {
      row = matrix.rows.insert(row, {faults, faults.size() <= matrix.design.check.max_faults});
    }
    MatrixCell& cell = row->cells.at(static_cast<std::size_t>(report.guarantee));
    if (!has(cell.findings, finding)) cell.findings.push_back(finding);
    if (cell.verdict != Verdict::Violated)
      cell.verdict = finding.accepted ? Verdict::Holds : Verdict::Violated;
  }
}

void fill_column(Matrix& matrix, Guarantee guarantee, Allowance allowance) {
  const auto column = static_cast<std::size_t>(guarantee);
  const auto check_with = [&](Faults faults, unsigned most, double part) {
    return allowance.check(narrowed(matrix.design, guarantee, faults, most), part).guarantees.at(0);
  };
  Faults harmless;
  for (MatrixRow& row : std::span(matrix.rows).first(1 + kFaults.size())) {
    GuaranteeReport report = check_with(row.faults.empty() ? Faults{} : Faults{row.faults.front()},
                                        row.faults.size(), 0.25);
    std::erase_if(report.findings, [&](const Finding& finding) {
      return finding.faults.size() < row.faults.size();
    });
    row.cells.at(column) = {report.verdict, std::move(report.findings)};
    const bool is_tried =
        !row.faults.empty() && faults_of(matrix.design.check).contains(row.faults.front());
    if (is_tried && report.verdict != Verdict::Violated) harmless.insert(row.faults.front());
  }
  if (harmless.empty()) return;
  const GuaranteeReport pairs = check_with(harmless, 2, 1);
  add_joint_findings(matrix, pairs);
  if (pairs.verdict != Verdict::Violated && harmless == faults_of(matrix.design.check))
    matrix.other_pairs.cells.at(column).verdict = pairs.verdict;
}

}  // namespace

GuaranteeSet others_than(GuaranteeSet guarantees) {
  GuaranteeSet others = GuaranteeSet::all();
  for (const Guarantee guarantee : guarantees.values()) others.erase(guarantee);
  return others;
}

Matrix start_matrix(const Design& design, Allowance& allowance) {
  Matrix matrix{
      design, allowance.check(design, 0.5), {{}}, {.is_asked = design.check.max_faults >= 2}};
  for (const FaultRow& fault : kFaults) {
    matrix.rows.push_back(
        {{fault.value},
         faults_of(design.check).contains(fault.value) && design.check.max_faults > 0});
  }
  for (const GuaranteeReport& report : matrix.report.guarantees) add_joint_findings(matrix, report);
  return matrix;
}

void extend_matrix(Matrix& matrix, GuaranteeSet guarantees, const CheckOptions& options) {
  const Allowance allowance(options);
  auto columns_left = static_cast<double>(guarantees.values().size());
  for (const Guarantee guarantee : guarantees.values()) {
    fill_column(matrix, guarantee, Allowance(allowance.share(1 / columns_left--)));
  }
}

}  // namespace ackcheck
