#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ostream>

#include "drawing.hpp"

namespace ackcheck {
namespace gen {
namespace {

using Builder = std::function<Design(const Choices&)>;

struct Drawn {
  Design design;
  Decisions decisions;
};

Drawn build(const Builder& builder, Choices::Source source) {
  Design design = builder(Choices(source));
  return {std::move(design), std::move(source.made)};
}

// The design and the shrinks are built only when RapidCheck asks for them.
rc::Shrinkable<Design> shrinkable_of(const Builder& builder, Drawn drawn) {
  return rc::shrinkable::shrink(
      [design = std::move(drawn.design)] { return design; },
      [builder, decisions = std::move(drawn.decisions)](const Design&) {
        std::vector<std::pair<std::string, unsigned>> lowered;
        for (const auto& [name, answer] : decisions.answers) {
          for (unsigned lower = 0; lower < answer; ++lower) lowered.emplace_back(name, lower);
        }
        return rc::seq::map(rc::seq::fromContainer(std::move(lowered)), [=](const auto& change) {
          Choices::Source source = {.given = {decisions.answers.begin(), decisions.answers.end()}};
          source.given[change.first] = change.second;
          return shrinkable_of(builder, build(builder, std::move(source)));
        });
      });
}

rc::Gen<Design> generator_of(const Builder& builder) {
  return [builder](rc::Random random, int /*size*/) {
    return shrinkable_of(builder, build(builder, {.random = Random(random.next())}));
  };
}

void draw_check(const Choices& choices, const Constraints& constraints, Check& check) {
  check.guarantees = constraints.guarantees ? *constraints.guarantees
                                            : GuaranteeSet{choices.one<Guarantee>("guarantee", 65)};
  if (!constraints.guarantees) check.guarantees.insert(choices.some<Guarantee>("guarantees", 5));
  check.faults = constraints.faults ? *constraints.faults : choices.some<Fault>("faults", 45);
  check.messages = 1 + choices.number("messages", constraints.most_messages, 75);
  check.max_faults = std::min(1U, constraints.most_faults) +
                     choices.number("max-faults", constraints.most_faults, 75);
}

void draw_scoping(const Choices& choices, Design& design) {
  if (const auto fault = choices.maybe("accepted-fault", 5, Faults::all().values())) {
    design.check.accept.push_back({.fault = fault, .reason = "it is rare"});
  }
  if (!design.queues.empty() && choices.flag("accepted-finding", 5)) {
    const Violation violation = {Cause::TransientMessage,
                                 {ActorKind::Queue, design.queues.front().name}};
    design.check.accept.push_back({.finding = violation.id(), .reason = "it is cheap"});
  }
  if (!choices.flag("timing", 5)) return;
  Overrides timing;
  for (const formats::SettingInfo& setting : formats::settings()) {
    const bool changed = setting.section == "timing" && choices.in("timing").flag(setting.name, 30);
    if (changed) timing.push_back("timing." + std::string(setting.name) + "=7");
  }
  design.timing = parse_design("check: {messages: 1}", "", timing).timing;
}

rc::Seq<FaultSchedule> simpler_than(const FaultSchedule& schedule) {
  // Another order of steps often lets a fault go or come earlier.
  constexpr std::uint64_t kOrdersTried = 8;
  std::vector<FaultSchedule> simpler;
  for (std::size_t at = 0; at < schedule.strikes.size(); ++at) {
    FaultSchedule fewer = schedule;
    fewer.strikes.erase(fewer.strikes.begin() + at);
    simpler.push_back(fewer);
    for (fewer.seed = 0; fewer.seed < kOrdersTried; ++fewer.seed) simpler.push_back(fewer);
  }
  for (std::uint64_t seed = 0; seed < std::min(schedule.seed, kOrdersTried); ++seed)
    simpler.push_back({schedule.strikes, seed});
  for (std::size_t at = 0; at < schedule.strikes.size(); ++at) {
    for (unsigned earlier = schedule.strikes[at].step; earlier > 0; earlier /= 2) {
      simpler.emplace_back(schedule).strikes[at].step -= earlier;
    }
  }
  return rc::seq::fromContainer(std::move(simpler));
}

}  // namespace

rc::Gen<FaultSchedule> fault_schedules(const Design& design) {
  return [design](rc::Random random, int /*size*/) {
    return rc::shrinkable::shrinkRecur(random_schedule(design, random.next()), &simpler_than);
  };
}

rc::Gen<Design> topologies(const Constraints& constraints) {
  return generator_of([constraints](const Choices& choices) {
    Design design;
    draw_topology(choices, constraints, design);
    return design;
  });
}

rc::Gen<Design> client_settings(const Design& design, const Constraints& constraints) {
  validate(design);
  return generator_of([design, constraints](const Choices& choices) {
    Design changed = design;
    draw_client_settings(choices, constraints, changed);
    return changed;
  });
}

rc::Gen<Design> designs(const Constraints& constraints) {
  return generator_of([constraints](const Choices& choices) {
    Design design;
    draw_topology(choices, constraints, design);
    draw_clients(choices, constraints, design);
    draw_client_settings(choices, constraints, design);
    draw_check(choices, constraints, design.check);
    if (constraints.features.contains(Feature::Scoping)) draw_scoping(choices, design);
    if (!constraints.features.contains(Feature::PartialRoutes)) close_partial_routes(design);
    return design;
  });
}

}  // namespace gen

Design without(Design design, Protection protection) {
  for (Producer& producer : design.producers) {
    if (protection == Protection::Confirm) producer.confirm = Confirm::None;
    if (protection == Protection::Mandatory) producer.mandatory = false;
    if (protection == Protection::Persistent) producer.persistent = false;
  }
  for (Queue& queue : design.queues) {
    if (protection != Protection::DurableQueue) break;
    queue.type = QueueType::Classic;
    queue.durable = false;
  }
  for (Consumer& consumer : design.consumers) {
    if (protection == Protection::ManualAck) consumer.ack = AckMode::Auto;
  }
  return design;
}

Constraints textbook_conditions() {
  return {.protections = EnumSet<Protection>::all(),
          .features = {Feature::Clusters},
          .faults = Faults{Fault::BrokerCrash, Fault::NetworkDrop, Fault::UnroutableKey,
                           Fault::ConsumerCrash},
          .guarantees = GuaranteeSet{Guarantee::NoSilentLoss},
          .most_exchanges = 3,
          .most_queues = 3,
          .most_consumers = 4,
          .most_messages = 3,
          .most_faults = 4};
}

std::ostream& operator<<(std::ostream& out, const Design& design) {
  return out << "\n" << write_design(design);
}

std::ostream& operator<<(std::ostream& out, const FaultSchedule& schedule) {
  std::string_view separator;
  for (const Strike& strike : schedule.strikes) {
    out << std::exchange(separator, ", ") << name_of(strike.fault) << " at step " << strike.step;
  }
  return out << (schedule.strikes.empty() ? "no fault" : "") << " (order " << schedule.seed << ")";
}

}  // namespace ackcheck
