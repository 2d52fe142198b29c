// The designs in tests/cases/designs, with the verdicts in expected.tsv. Those are model-labelled.
#pragma once

#include <ackcheck/model/formats/design_file.hpp>
#include <fstream>
#include <sstream>

namespace ackcheck::test {

inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

struct Case {
  std::string row;
  Design design;
  std::string verdict;
};

// The arguments are as the command line spells them.
inline Overrides asking_for(const std::string& guarantee, const std::string& faults,
                            const std::string& max_faults) {
  const std::string list = "[" + (faults == "none" ? "" : faults) + "]";
  return {"check.guarantees=[" + guarantee + "]",
          "check.faults=" + (faults == "all" ? faults : list), "check.max-faults=" + max_faults};
}

inline std::vector<Case> load_cases() {
  const std::filesystem::path folder = ACKCHECK_SOURCE_DIR "/tests/cases/designs";
  std::ifstream table(folder / "expected.tsv");
  std::vector<Case> cases;
  std::string row;
  for (std::getline(table, row); std::getline(table, row);) {
    const std::vector<std::string> fields = split(row, '\t');
    Overrides overrides = fields[4] == "-" ? Overrides{} : split(fields[4], ' ');
    const Overrides asked = asking_for(fields[1], fields[2], fields[3]);
    overrides.insert(overrides.end(), asked.begin(), asked.end());
    cases.push_back({row, load_design(folder / fields[0], overrides), fields[5]});
  }
  return cases;
}

}  // namespace ackcheck::test
