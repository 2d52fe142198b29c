#include "random_design.hpp"

#include <ackcheck/model/plan.hpp>
#include <ackcheck/sim/random_design.hpp>

namespace ackcheck::conformance {
namespace {

// A schedule can wait for no long timer, and reads no stream.
void fit_for_a_schedule(Design& design) {
  constexpr std::int64_t kShortTtl = 60;  // Milliseconds.
  for (Queue& queue : design.queues) {
    if (queue.message_ttl > 0) queue.message_ttl = kShortTtl;
    queue.expires.reset();
    if (queue.type == QueueType::Stream) {
      queue = {.name = queue.name, .type = queue.type, .bindings = queue.bindings};
      std::erase_if(design.consumers, [&](const Consumer& it) { return it.queue == queue.name; });
    }
    if (std::ranges::count(design.consumers, queue.name, &Consumer::queue) == 0) {
      queue.exclusive = queue.declared_by_consumer = false;
    }
  }
}

// Whether any message reaches a queue of this kind.
bool reaches(const Plan& plan, bool QueuePlan::* kind) {
  return std::ranges::any_of(
      plan.queues, [kind](const QueuePlan& queue) { return queue.reached && queue.*kind; });
}

}  // namespace

Design random_design(std::uint64_t seed, const Broker& broker) {
  using enum Feature;
  const std::string suffix = "-" + std::to_string(seed);
  Constraints constraints = {.features = {Clusters, Limits, ShortLived, PartialRoutes, Handling},
                             .faults = Faults{},
                             .most_exchanges = 3,
                             .most_queues = 3,
                             .version = broker.version,
                             .nodes = broker.nodes,
                             .suffix = suffix};
  if (broker.nodes == 1) constraints.features.insert(Streams);
  gen::Choices::Source source = {.random = Random(seed)};
  const bool wants_dead_letters = source.random->one_in(2);
  const unsigned messages = 3 + source.random->below(2);
  while (true) {
    Design design = gen::draw_design(gen::Choices(source), constraints);
    fit_for_a_schedule(design);
    design.check = {.max_faults = kUnlimited, .messages = messages};
    const Plan plan = compile(design);
    if (reaches(plan, &QueuePlan::has_consumer) &&
        (!wants_dead_letters || reaches(plan, &QueuePlan::has_dead_letter_exchange))) {
      return design;
    }
  }
}

}  // namespace ackcheck::conformance
