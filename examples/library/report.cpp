// The core alone: build a design in code, check it, and play what it finds against the repair.
#include <ackcheck/ackcheck.hpp>
#include <iostream>

using namespace ackcheck;

int main() {
  Design design = {.queues = {{.name = "jobs", .durable = true}},
                   .producers = {{.name = "web",
                                  .keys = {"jobs"},
                                  .persistent = true,
                                  .confirm = Confirm::Single}},
                   .consumers = {{.name = "worker", .queue = "jobs", .ack = AckMode::Auto}},
                   .check = {.faults = {Fault::BrokerCrash, Fault::ConsumerCrash}}};
  const Report report = check(design);
  std::cout << report_text(design, report);
  if (report.verdict() != Verdict::Violated) return 1;

  design.consumers[0].ack = AckMode::Manual;
  Trace trace = report.guarantees[0].findings[0].trace;
  trace.design = std::make_shared<const Design>(design);
  const Replay again = replay(trace);
  std::cout << "\nWith manual acks:\n" << replay_text(trace, again);
  return report_of(again).verdict() == Verdict::Holds ? 0 : 1;
}
