// The changes to a design that are likely to mend a finding.
#pragma once

#include <ackcheck/properties/check.hpp>

namespace ackcheck {

// One key of a design file.
struct Edit {
  std::vector<std::string> path;  // {"queues", "billing", "durable"}
  std::string value;              // YAML. null unsets the key.
  Origin origin;                  // Of the key, or else of its owner. Empty if the owner is new.

  // PATH=VALUE, as --set and with_overrides() take it.
  [[nodiscard]] std::string override_text() const;
};

// Something that a person would do, in one go.
struct Change {
  std::string what;  // "make queue billing durable"
  std::vector<Edit> edits;
  unsigned effort = 1;  // 1 for a setting; more for new topology, a migration or new code.
};

// The edits of all the changes, less those that a later one overwrites.
std::vector<Edit> edits_of(const std::vector<Change>& changes);
std::vector<std::string> overrides_of(const std::vector<Change>& changes);
// As words of a command line.
std::vector<std::string> set_arguments(const std::vector<Change>& changes);

// The changes that bear on a finding, the likeliest first. None is proved.
std::vector<Change> remedies_for(const Design& design, const Finding& finding);

}  // namespace ackcheck
