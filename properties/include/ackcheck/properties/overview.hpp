// What a report on a whole export has besides its findings, each of which stands for many queues.
#pragma once

#include <ackcheck/model/run.hpp>
#include <span>

namespace ackcheck {

struct Occurrence {
  std::string queue;
  std::string vhost;
  Location at;
  std::vector<std::string> remarks;  // Such as which policy gave a setting.
};

struct Overview {
  std::string subject;                                         // What was checked.
  std::map<std::string, std::vector<Occurrence>> occurrences;  // By the finding's id.

  [[nodiscard]] std::span<const Occurrence> of(const Violation& violation) const {
    const auto found = occurrences.find(violation.id());
    return found == occurrences.end() ? std::span<const Occurrence>() : found->second;
  }
};

}  // namespace ackcheck
