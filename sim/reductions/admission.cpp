// What each reduction is known to be sound for. A design that uses anything else is searched
// without it. So a new setting, value, step, fault or guarantee is safe until it is listed, and it
// is listed only once the reduction's argument and conditions have been read with it in mind.
#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/sim/parts.hpp>
#include <algorithm>
#include <set>

namespace ackcheck {

// Features that the arguments treat alike.
enum class FeatureGroup : std::uint8_t {
  Routing,
  Clusters,
  Queues,
  Lifetimes,
  Limits,
  DeadLetters,
  Mirrors,
  Publishing,
  Reconciliation,
  Consuming,
  ChannelWideSteps,
  StaleAcks,
  Attempts,
  Markers,
  FaultKinds,
};
ACKCHECK_NAMES(FeatureGroup, "routing", "clusters", "queues", "lifetimes", "limits", "dead-letters",
               "mirrors", "publishing", "reconciliation", "consuming", "channel-wide-steps",
               "stale-acks", "attempts", "markers", "faults")

namespace {

using Group = FeatureGroup;

struct GroupRow {
  Group group;
  std::vector<std::string_view> features;
};

// clang-format off
const std::vector<GroupRow>& groups() {
  static const std::vector<GroupRow> rows = {
    {Group::Routing, {
      "exchanges.type=topic", "exchanges.type=fanout", "exchanges.type=headers", "exchanges.durable",
      "exchanges.internal", "exchanges.alternate-exchange", "exchanges.bindings",
      "exchanges.not-modelled", "queues.bindings", "binding.exchange", "binding.key",
      "binding.match=any", "binding.match=all-with-x", "binding.match=any-with-x", "binding.headers"}},
    {Group::Clusters, {
      "broker.nodes", "broker.version=3.13", "broker.version=4.0", "broker.version=4.1",
      "broker.version=4.3"}},
    {Group::Queues, {
      "queues.type=quorum", "queues.type=stream", "queues.durable", "queues.single-active-consumer",
      "queues.max-priority", "queues.guarantees", "queues.not-modelled", "queues.hidden-policies"}},
    {Group::Lifetimes, {
      "queues.auto-delete", "queues.exclusive", "queues.expires", "queues.declared-by-consumer"}},
    {Group::Limits, {
      "queues.message-ttl", "queues.max-length", "queues.max-length-bytes",
      "queues.overflow=reject-publish", "queues.overflow=reject-publish-dlx", "queues.delivery-limit",
      "queues.may-drop"}},
    {Group::DeadLetters, {
      "queues.dead-letter-exchange", "queues.dead-letter-routing-key",
      "queues.dead-letter-strategy=at-least-once"}},
    {Group::Mirrors, {
      "queues.ha-mode=all", "queues.ha-mode=exactly", "queues.ha-mode=nodes", "queues.ha-params",
      "queues.ha-sync-mode=automatic", "queues.ha-promote-on-failure=when-synced"}},
    {Group::Publishing, {
      "producers.exchange", "producers.keys", "producers.headers", "producers.expects",
      "producers.persistent", "producers.mandatory", "producers.confirm=single",
      "producers.confirm=batch", "producers.confirm=async", "producers.confirm=transaction",
      "producers.window", "producers.retries", "producers.ignores", "producers.outbox",
      "step.publish", "publish.exchange", "publish.key", "publish.persistent", "publish.mandatory",
      "publish.confirm=single", "publish.ignores"}},
    {Group::Reconciliation, {"producers.reconcile"}},
    {Group::Consuming, {
      "consumers.queue", "consumers.ack=manual", "consumers.prefetch", "consumers.instances",
      "consumers.concurrency", "consumers.handler", "consumers.on-failure",
      "consumers.on-redelivered-failure", "consumers.on-exhausted",
      "consumers.requeue-method=basic.nack", "step.process", "step.ack", "step.requeue",
      "step.reject", "step.retry"}},
    {Group::ChannelWideSteps, {"step.ack-multiple", "step.close", "step.crash"}},
    {Group::StaleAcks, {"consumers.stale-acks=send"}},
    {Group::Attempts, {"consumers.max-attempts"}},
    {Group::Markers, {
      "consumers.deduplicate=atomic", "consumers.deduplicate=mark-first",
      "consumers.deduplicate=mark-last"}},
    {Group::FaultKinds, {
      "fault.broker-crash", "fault.network-drop", "fault.unroutable-key", "fault.consumer-crash",
      "fault.handler-error", "fault.poison-message", "fault.backlog", "fault.broker-nack",
      "fault.confirm-timeout", "fault.producer-crash", "fault.power-loss", "fault.node-loss"}},
  };
  return rows;
}
// clang-format on

struct Admission {
  Reduction reduction;
  GuaranteeSet guarantees;
  EnumSet<Group> groups;
};

constexpr EnumSet<Group> with(EnumSet<Group> groups, EnumSet<Group> more) {
  groups.insert(more);
  return groups;
}

// A reduction's own conditions may still rule a listed feature out where it comes into play.
constexpr auto kAdmissions = [] {
  using enum FeatureGroup;
  using enum Guarantee;
  constexpr EnumSet<Group> kCore = {Routing,          Clusters,    Queues,     Lifetimes,
                                    Limits,           DeadLetters, Publishing, Consuming,
                                    ChannelWideSteps, Markers,     FaultKinds};
  constexpr EnumSet<Group> kWide = with(kCore, {Mirrors, Reconciliation, StaleAcks, Attempts});
  constexpr GuaranteeSet kFive = {NoSilentLoss, AtLeastOnce, NoDuplicates, InOrder, Progress};
  return std::to_array<Admission>({
      {Reduction::Branches, kFive, kWide},
      {Reduction::IndependentMessages, kFive, with(kCore, {Attempts})},
      {Reduction::Stages, {NoSilentLoss, AtLeastOnce, Progress}, with(kCore, {Attempts})},
      {Reduction::NothingLeftToFind, {NoDuplicates, InOrder}, kWide},
      {Reduction::InstanceSymmetry, kFive, kWide},
      {Reduction::NodeSymmetry, kFive, kWide},
      {Reduction::IdleConsumers, kFive, kWide},
      {Reduction::UnreadFlags, kFive, kWide},
      {Reduction::EagerSteps, kFive, kWide},
      {Reduction::ShortOutages, kFive, kWide},
      {Reduction::QuietStops, kFive, with(kCore, {Attempts})},
      {Reduction::Forgetting, kFive, kWide},
      {Reduction::NothingExpected, {NoSilentLoss, AtLeastOnce}, kWide},
      {Reduction::OneCopy, {NoSilentLoss}, with(kCore, {Attempts})},
      {Reduction::SurplusCopies, {NoSilentLoss}, with(kCore, {Attempts})},
      {Reduction::MergedDeadConnections, kFive, kWide},
  });
}();

class FeatureFinder {
 public:
  void add_record(const std::string& section, const formats::Node& record) {
    for (const formats::Node& setting : record.items) {
      const std::string name = section + "." + setting.key;
      found_.insert(takes_one_word(name) ? name + "=" + setting.text : name);
      if (!setting.is_list()) continue;
      for (const formats::Node& item : setting.items) {
        if (setting.key == "bindings") add_record("binding", item);
        if (section == "consumers") add_step(item);
      }
    }
  }

  void add(std::string feature) { found_.insert(std::move(feature)); }
  [[nodiscard]] std::vector<std::string> found() const { return {found_.begin(), found_.end()}; }

 private:
  // Each of its words is a feature of its own.
  static bool takes_one_word(const std::string& name) {
    static const std::set<std::string> names = [] {
      std::set<std::string> all = {"broker.version"};
      for (const formats::SettingInfo& setting : formats::settings()) {
        if (setting.choices.empty() || setting.choices.front() == "false") continue;
        all.insert(std::string(setting.section) + "." + std::string(setting.name));
      }
      return all;
    }();
    return names.contains(name);
  }

  void add_step(const formats::Node& step) {
    if (!step.is_map()) return add("step." + step.text);
    add("step." + step.items.front().key);
    add_record(step.items.front().key, step.items.front());
  }

  std::set<std::string> found_;
};

}  // namespace

std::vector<std::string> features_of(const Design& design) {
  FeatureFinder finder;
  formats::Node tree = formats::tree_of(design);
  // An older version is modelled as the oldest that is known.
  if (!design.broker.older_version.empty()) {
    tree.find("broker")->find("version")->text = name_of(design.broker.version);
  }
  for (const formats::Node& section : tree.items) {
    if (section.key == "timing") continue;  // No search reads it.
    if (section.key == "broker") {
      finder.add_record(section.key, section);
    } else if (section.key != "check") {
      for (const formats::Node& record : section.items) finder.add_record(section.key, record);
    }
  }
  for (const Fault fault : faults_of(design.check).values()) {
    finder.add("fault." + std::string(name_of(fault)));
  }
  return finder.found();
}

Reductions admitted_for(const std::vector<std::string>& features, Guarantee guarantee) {
  EnumSet<Group> used;
  for (const std::string& feature : features) {
    const auto row = std::ranges::find_if(groups(), [&](const GroupRow& each) {
      return std::ranges::count(each.features, feature) > 0;
    });
    if (row == groups().end()) return Reductions{};
    used.insert(row->group);
  }
  Reductions admitted;
  for (const Admission& admission : kAdmissions) {
    EnumSet<Group> unlisted = used;
    unlisted.erase(admission.groups);
    if (unlisted.empty() && admission.guarantees.contains(guarantee)) {
      admitted.insert(admission.reduction);
    }
  }
  return admitted;
}

}  // namespace ackcheck
