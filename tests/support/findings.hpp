#pragma once

#include <ackcheck/properties/check.hpp>
#include <set>

namespace ackcheck::test {

// The search has to find everything by itself.
inline const CheckOptions kWithoutChallenge = {.challenges_holds = false};

// The id of each finding, with the number of faults in its trace.
inline std::map<std::string, std::size_t> faults_by_id(const Report& report) {
  std::map<std::string, std::size_t> found;
  for (const GuaranteeReport& guarantee : report.guarantees) {
    for (const Finding& finding : guarantee.findings) {
      found[finding.trace.violation.id()] = finding.faults.size();
    }
  }
  return found;
}

inline std::set<std::string> ids_of(const Report& report) {
  std::set<std::string> ids;
  for (const auto& [id, faults] : faults_by_id(report)) ids.insert(id);
  return ids;
}

}  // namespace ackcheck::test
