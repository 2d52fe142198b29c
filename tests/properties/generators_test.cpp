#include <gmock/gmock.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <set>

#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using formats::Node;
using testing::HasSubstr;

// Notes "section key" and "section key value" for the members of a record and the records in it.
void note_keys(const Node& record, const std::string& section, std::set<std::string>& seen) {
  for (const Node& member : record.items) {
    seen.insert({section + " " + member.key, section + " " + member.key + " " + member.text});
    for (const Node& item : member.items) {
      if (member.key == "bindings") note_keys(item, "binding", seen);
      if (member.key == "accept") note_keys(item, "accept", seen);
      if (const Node* publish = item.find("publish")) note_keys(*publish, "publish", seen);
    }
  }
}

TEST(Generators, DesignsAreValidAndReachEveryKey) {
  std::set<std::string> seen;
  EXPECT_TRUE(holds_in(2000, [&] {
    const Design design = *gen::designs();
    validate(design);
    for (const Node& section : formats::tree_of(design).items) {
      note_keys(section, section.key, seen);
      for (const Node& named : section.items) note_keys(named, section.key, seen);
    }
  }));
  for (const formats::SettingInfo& setting : formats::settings()) {
    const std::string key = std::string(setting.section) + " " + std::string(setting.name);
    EXPECT_TRUE(seen.contains(key)) << key;
    if (setting.section == "publish" && setting.name == "confirm") continue;  // It takes only two.
    for (const std::string& choice : setting.choices) {
      EXPECT_TRUE(choice == setting.default_value || seen.contains(key + " " + choice))
          << key << " " << choice;
    }
  }
}

TEST(Generators, DesignsShrinkToWhatMatters) {
  const testing::AssertionResult result = holds_in(1000, [] {
    const Design design = *gen::designs();
    validate(design);
    for (const Queue& queue : design.queues) RC_ASSERT(!queue.single_active_consumer);
  });
  ASSERT_FALSE(result);
  EXPECT_THAT(result.message(), HasSubstr("single-active-consumer: true"));
  for (const char* needless :
       {"exchanges:", "consumers:", "broker:", "durable:", "confirm:", "Exception"}) {
    EXPECT_THAT(result.message(), testing::Not(HasSubstr(needless)));
  }
}

TEST(Generators, EveryShrinkKeepsTheConstraints) {
  const auto expect_protected = [](const Design& design) {
    validate(design);
    for (const Queue& queue : design.queues) EXPECT_TRUE(is_durable(queue));
    for (const Consumer& consumer : design.consumers) EXPECT_EQ(consumer.ack, AckMode::Manual);
    for (const Producer& producer : design.producers) {
      EXPECT_TRUE(producer.confirm != Confirm::None && producer.mandatory && producer.persistent);
    }
  };
  const Constraints constraints = {.protections = EnumSet<Protection>::all()};
  for (const rc::Gen<Design>& designs :
       {gen::designs(constraints), gen::topologies(constraints),
        gen::client_settings(without(textbook(), Protection::ManualAck), constraints)}) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      const rc::Shrinkable<Design> drawn = designs(rc::Random(seed));
      expect_protected(drawn.value());
      rc::seq::forEach(drawn.shrinks(),
                       [&](const rc::Shrinkable<Design>& each) { expect_protected(each.value()); });
    }
  }
}

TEST(Generators, SchedulesShrinkAndPrint) {
  Lab lab({without(textbook(), Protection::Mandatory)});
  const auto schedules = gen::fault_schedules(textbook());
  const testing::AssertionResult result =
      holds_in(1000, [&] { rc_assert_survives(lab, *schedules); });
  EXPECT_THAT(result.message(), HasSubstr("\nunroutable-key at step 0 (order 0)\n"));
  EXPECT_THAT(result.message(), HasSubstr("--gtest_filter=Generators.SchedulesShrinkAndPrint"));
}

TEST(Generators, TagsShowWhatReallyStruck) {
  const auto tags_with = [](Fault fault) {
    Design design = textbook();
    design.check.faults = {fault};
    return std::string(holds_in(100, [&] {
                         rc_assert_survives(design, *gen::fault_schedules(design));
                       }).message());
  };
  EXPECT_THAT(tags_with(Fault::BrokerCrash), HasSubstr("100.00% - broker-crash"));
  EXPECT_THAT(tags_with(Fault::Backlog),
              HasSubstr("100.00% - no fault struck"));  // It has no limit.
}

}  // namespace
}  // namespace ackcheck::test
