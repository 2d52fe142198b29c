// Gathers the answers of many probes into one, by cause.
#pragma once

#include <ackcheck/properties/overview.hpp>
#include <ackcheck/properties/report.hpp>

#include "probes.hpp"

namespace ackcheck {

// Its parts point at each other, so it stays where it is made.
struct Host {
  Host(std::string its_name, Design its_design)
      : name(std::move(its_name)),
        design(std::move(its_design)),
        roles(design),
        probes(design, roles) {}

  std::string name;
  Design design;
  QueueRoles roles;
  Probes probes;
};

// A probe, and what came of it.
struct Trial {
  const Host* host = nullptr;
  const Probe* probe = nullptr;
  Report report;  // Empty if it never had its turn.
};

// What it is given must outlive it.
class Tally {
 public:
  explicit Tally(Guarantee guarantee)
      : report_{.guarantee = guarantee, .faults_covered = kUnlimited} {}

  void add(const Trial& trial);
  void add_unknowns(const Host& host);
  GuaranteeReport finish(Overview& overview);

 private:
  struct Place {
    const Host* host = nullptr;
    unsigned index = 0;

    [[nodiscard]] const Queue& queue() const { return host->design.queues[index]; }
    friend bool operator<(const Place& a, const Place& b) {
      return std::tie(a.host->name, a.index) < std::tie(b.host->name, b.index);
    }
  };
  struct Group {
    const Finding* example = nullptr;
    std::set<Place> places;
  };
  struct Gap {
    std::string text;
    Place first;
    std::set<Place> places;
  };

  void add_gap(const std::string& kind, const std::string& text, const Place& place);
  void add_gap(const Trial& trial, const std::string& text);
  void add_finding(const Trial& trial, const Finding& finding);

  GuaranteeReport report_;
  // A parking queue processes nothing. That is a gap only if the same goes for every queue.
  bool has_processed_ = false;
  std::vector<std::string> gap_if_idle_;
  std::map<std::pair<std::size_t, Cause>, Group> groups_;  // By rank.
  std::map<std::string, Gap> gaps_;
};

}  // namespace ackcheck
