// Each example has the verdict that its comment claims, and so has each change that it suggests.
#include <gmock/gmock.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/properties/check.hpp>
#include <set>

namespace ackcheck {
namespace {

struct Claim {
  std::string example;
  std::string finding;  // Empty: every guarantee holds.
  Overrides change;
};

std::vector<Claim> claims() {
  return {
      {"textbook"},
      {"textbook", "unroutable@producer.checkout", {"producers.checkout.mandatory=false"}},
      {"transactions"},
      {"transactions", "lost-in-flight@producer.till", {"producers.till.confirm=none"}},
      {"confirm-single"},
      {"confirm-batch"},
      {"confirm-batch", "second-copy@queue.readings", {"check.guarantees=no-duplicates"}},
      {"confirm-async"},
      {"confirm-async",
       "disconnect-ignored@producer.sensor",
       {"producers.sensor.ignores=[disconnect]"}},
      {"returns"},
      {"returns", "unroutable@producer.shop", {"producers.shop.mandatory=false"}},
      {"persistence"},
      {"persistence", "transient-queue@queue.invoices", {"queues.invoices.durable=false"}},
      {"persistence", "transient-message@queue.invoices", {"producers.billing.persistent=false"}},
      {"persistence", "not-written@queue.invoices", {"producers.billing.confirm=none"}},
      {"mirrors"},
      {"mirrors", "unsynchronised-mirror@queue.payments", {"check.max-faults=2"}},
      {"quorum"},
      {"quorum", "disk-lost@queue.payments", {"queues.payments.type=classic"}},
      {"manual-ack"},
      {"manual-ack", "auto-ack@consumer.resizer", {"consumers.resizer.ack=auto"}},
      {"idempotent-consumer"},
      {"idempotent-consumer",
       "redelivered@queue.charges",
       {"consumers.cashier.deduplicate=mark-last"}},
      {"idempotent-consumer", "gone@queue.charges", {"consumers.cashier.deduplicate=mark-first"}},
      {"outbox"},
      {"outbox", "producer-crashed@producer.shop", {"producers.shop.outbox=false"}},
      {"reconciliation"},
      {"reconciliation", "lost-in-flight@producer.meter", {"producers.meter.reconcile=false"}},
      {"retry-with-parking"},
      {"retry-with-parking",
       "endless-redelivery@queue.jobs",
       {"consumers.worker.max-attempts=null"}},
      {"mistake-misspelt-exchange", "missing-exchange@producer.checkout"},
      {"mistake-misspelt-exchange", "", {"producers.checkout.confirm=async"}},
      {"mistake-forgotten-ack", "left-unacked@consumer.renderer"},
      {"mistake-forgotten-ack", "", {"consumers.renderer.handler=[process, ack]"}},
      {"mistake-exit-before-ack", "redelivered@queue.mail"},
      {"mistake-requeue-once", "rejected@queue.events"},
      {"mistake-power-cut", "not-synced@queue.payments"},
      {"mistake-power-cut", "", {"queues.payments.type=quorum"}},
  };
}

TEST(Examples, DoWhatTheirCommentsSay) {
  const std::filesystem::path folder = ACKCHECK_SOURCE_DIR "/examples";
  std::set<std::string> claimed;
  for (const Claim& claim : claims()) {
    SCOPED_TRACE(claim.example + " " + ::testing::PrintToString(claim.change));
    claimed.insert(claim.example);
    const Report report = check(load_design(folder / (claim.example + ".yaml"), claim.change));
    std::vector<std::string> found;
    for (const GuaranteeReport& guarantee : report.guarantees) {
      for (const Finding& finding : guarantee.findings)
        found.push_back(finding.trace.violation.id());
    }
    if (claim.finding.empty()) {
      EXPECT_EQ(report.verdict(), Verdict::Holds) << ::testing::PrintToString(found);
    } else {
      EXPECT_THAT(found, ::testing::Contains(claim.finding));
    }
  }
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() != ".yaml") continue;
    EXPECT_TRUE(claimed.contains(entry.path().stem().string()))
        << entry.path() << " has no claim here";
  }
}

}  // namespace
}  // namespace ackcheck
