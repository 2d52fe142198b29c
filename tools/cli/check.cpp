#include <ackcheck/import/survey.hpp>

#include "backstop.hpp"
#include "commands.hpp"
#include "findings.hpp"
#include "watch.hpp"

namespace ackcheck::cli {
namespace {

Exit run_on_export(Job& job, const formats::Definitions& definitions) {
  Survey result = watched(job.search.limits, "state", [&] {
    return survey(definitions,
                  {job.overrides, [&](Design& design) { design = job.bounded(std::move(design)); },
                   job.search});
  });
  return conclude(job, result.report, renderer(job.format, result.bounds, result.report),
                  {.overview = std::move(result.overview)});
}

Exit run(Job& job) {
  arm_backstop(job.search.limits);
  formats::Node document = formats::load_document(job.file);
  if (is_definitions(document))
    return run_on_export(job, formats::Definitions(std::move(document)));
  const Design design = job.bounded(design_from(std::move(document), job.overrides));
  const Report report =
      watched(job.search.limits, "state", [&] { return check(design, job.search); });
  return conclude(job, report, renderer(job.format, design, report));
}

}  // namespace

Command check_command() {
  const auto job = std::make_shared<Job>();
  return {"check",
          "Try every order of events and faults, and show each way a guarantee breaks",
          {"ackcheck check orders.yaml",
           "ackcheck check orders.yaml --guarantees all --faults all --max-faults 1",
           "ackcheck check orders.yaml --set producers.checkout.mandatory=false",
           "ackcheck check definitions.json --set broker.nodes=3",
           "ackcheck check orders.yaml --format junit > ackcheck.xml"},
          design_options(*job, {Format::Text, Format::Json, Format::Junit}),
          [job] { return run(*job); }};
}

}  // namespace ackcheck::cli
