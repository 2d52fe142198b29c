// Acts traces out on a real RabbitMQ (docs/fidelity.md).
#pragma once

#include <ackcheck/conformance/installation.hpp>
#include <ackcheck/model/run.hpp>

namespace ackcheck::conformance {

struct ReproduceOptions {
  unsigned attempts = 3;    // To get the trace's own outcome where the broker has a choice.
  bool power_loss = false;  // Allows mounting disk images, which needs root.
};

enum class Agreement : std::uint8_t {
  Same,       // Every step was taken, and the outcome is the trace's.
  Allowed,    // The broker chose another course each time, but one that the model allows.
  Differs,    // The broker did what the model does not allow.
  NotStaged,  // A step, or the design, cannot be set up on this broker.
};
ACKCHECK_NAMES(Agreement, "same", "allowed", "differs", "not-staged")

struct Reproduction {
  Agreement agreement = Agreement::NotStaged;
  std::string version;  // Of the broker. Empty if none was started.
  bool version_differs = false;
  unsigned attempts = 0;
  std::string in_model;   // The outcome, such as "m1 was confirmed, and is gone after the restart".
  std::string on_broker;  // Empty if the run did not get to its end.
  std::size_t step = 0;   // Of the trace, from 1, at which it went wrong. 0: at none.
  std::string why;
  std::vector<std::string> liberties;  // How the staging departs from the design.
  std::vector<std::string> record;     // The moves of the last attempt, and what the clients heard.
};

class Cluster;

// It starts a broker when it first needs one, and keeps it for later traces.
class Reproducer {
 public:
  explicit Reproducer(Installation installation, ReproduceOptions options = {});
  Reproducer(const Reproducer&) = delete;
  Reproducer& operator=(const Reproducer&) = delete;
  ~Reproducer();

  // `run` is the trace, played. Throws Interrupted.
  Reproduction reproduce(const Trace& trace, const Run& run);

 private:
  Installation installation_;
  ReproduceOptions options_;
  std::unique_ptr<Cluster> cluster_;
};

}  // namespace ackcheck::conformance
