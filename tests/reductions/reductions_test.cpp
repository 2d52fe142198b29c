// The reduced search against the exact one, on generated designs.
#include "comparison.hpp"
#include "near_sound.hpp"
#include "support/property.hpp"

namespace ackcheck::test {
namespace {

using differential::compare_reductions;
using differential::Comparison;

void expect_no_difference(const Comparison& comparison) {
  RC_ASSERT(comparison.difference == "");
  RC_PRE(comparison.is_complete);
}

// Shrinking leaves changes out, and makes the others plainer.
rc::Gen<Design> near_sound_designs() {
  using differential::Bytes;
  const auto bytes = [](std::size_t count) {
    return rc::gen::container<Bytes>(
        count, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>()));
  };
  const auto design_of = [](Bytes all, const std::vector<Bytes>& changes) {
    for (const Bytes& change : changes) all.insert(all.end(), change.begin(), change.end());
    return differential::near_sound_design(all);
  };
  const auto changes = rc::gen::resize(
      6, rc::gen::container<std::vector<Bytes>>(bytes(differential::kBytesOfChange)));
  return rc::gen::map(
      rc::gen::suchThat(rc::gen::apply(design_of, bytes(differential::kBytesOfBounds), changes),
                        [](const std::optional<Design>& design) { return design.has_value(); }),
      [](std::optional<Design> design) { return std::move(design).value_or(Design{}); });
}

Constraints small_designs(Guarantee guarantee, std::optional<Faults> faults) {
  Constraints constraints = {.faults = faults,
                             .guarantees = GuaranteeSet{guarantee},
                             .most_queues = 3,
                             .most_producers = 1};
  constraints.features.erase(Feature::Scoping);
  return constraints;
}

testing::AssertionResult agree_in(int cases, const rc::Gen<Design>& designs,
                                  bool as_if_large = false) {
  return holds_in(cases, [&] { expect_no_difference(compare_reductions(*designs, as_if_large)); });
}

TEST(Reductions, ChangeNoFindingUnderAnyOneKindOfFault) {
  for (const GuaranteeRow& guarantee : kGuarantees) {
    for (const FaultRow& fault : kFaults) {
      EXPECT_TRUE(agree_in(10, gen::designs(small_designs(guarantee.value, Faults{fault.value}))))
          << guarantee.name << " under " << fault.name;
    }
  }
}

TEST(Reductions, ChangeNoFindingUnderMixedFaults) {
  for (const GuaranteeRow& guarantee : kGuarantees) {
    Constraints constraints = small_designs(guarantee.value, std::nullopt);
    constraints.most_producers = 2;
    EXPECT_TRUE(agree_in(30, gen::designs(constraints))) << guarantee.name;
  }
}

TEST(Reductions, ChangeNoFindingNearASoundDesign) {
  EXPECT_TRUE(agree_in(500, near_sound_designs()));
}

TEST(Reductions, ChangeNoFindingWhereASearchIsLarge) {
  EXPECT_TRUE(agree_in(150, near_sound_designs(), true));
}

TEST(Reductions, AnUnsoundOneIsCaught) {
  const Constraints constraints =
      small_designs(Guarantee::NoSilentLoss, Faults{Fault::HandlerError});
  const testing::AssertionResult result = holds_in(2000, [&] {
    Design design = *gen::designs(constraints);
    const Report exact = check_small(design, false);
    design.check.messages = 1;
    expect_no_difference(differential::compare(exact, check_small(design)));
  });
  EXPECT_THAT(result.message(), testing::HasSubstr("missed: "));
}

}  // namespace
}  // namespace ackcheck::test
