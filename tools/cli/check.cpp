#include "commands.hpp"
#include "findings.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

Exit run(Job& job) {
  const Design design = job.design();
  const Report report =
      watched(job.search.limits, "state", [&] { return check(design, job.search); });
  return conclude(job, report, renderer(job.format, design, report));
}

}  // namespace

Command check_command() {
  const auto job = std::make_shared<Job>();
  return {"check",
          "Try every order of events and faults, and show each way a guarantee breaks",
          {"ackcheck check examples/textbook.yaml",
           "ackcheck check orders.yaml --guarantees all --faults all --max-faults 1",
           "ackcheck check orders.yaml --set producers.checkout.mandatory=false",
           "ackcheck check orders.yaml --format junit > ackcheck.xml"},
          design_options(*job, {Format::Text, Format::Json, Format::Junit}),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
