#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/testing/generators.hpp>
#include <ostream>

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

rc::Seq<FaultSchedule> simpler_than(const FaultSchedule& schedule) {
  using Strikes = std::vector<Strike>;
  // Another order of steps often lets a fault go or come earlier.
  constexpr std::uint64_t kOrdersTried = 8;
  const auto in_this_order = [seed = schedule.seed](Strikes strikes) {
    return FaultSchedule{std::move(strikes), seed};
  };
  const auto in_orders_below = [](std::uint64_t end, const Strikes& strikes) {
    return rc::seq::map(rc::seq::range<std::uint64_t>(0, end),
                        [strikes](std::uint64_t seed) { return FaultSchedule{strikes, seed}; });
  };
  const auto earlier = [](const Strike& strike) {
    return rc::seq::map(rc::shrink::towards(strike.step, 0U), [strike](unsigned step) {
      Strike moved = strike;
      moved.step = step;
      return moved;
    });
  };
  const rc::Seq<Strikes> fewer = rc::shrink::removeChunks(schedule.strikes);
  return rc::seq::concat(
      rc::seq::map(fewer, in_this_order),
      rc::seq::mapcat(
          fewer, [=](const Strikes& strikes) { return in_orders_below(kOrdersTried, strikes); }),
      in_orders_below(std::min(schedule.seed, kOrdersTried), schedule.strikes),
      rc::seq::map(rc::shrink::eachElement(schedule.strikes, earlier), in_this_order));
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
  return generator_of(
      [constraints](const Choices& choices) { return draw_design(choices, constraints); });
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
