// Which length limits the checked messages might reach. One message becomes many copies where its
// paths fork and meet again, where a fault repeats it, and where a sender or a loop repeats one
// publish because another fails. Each count here errs on the high side.
#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/model/route_graph.hpp>
#include <ackcheck/model/world.hpp>
#include <algorithm>
#include <cmath>
#include <map>

namespace ackcheck {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

// So short that a search may well get there, whatever the design.
bool is_short(const QueuePlan& queue, const NamelessPlan& plan) {
  return queue.max_length < std::uint64_t{plan.total_messages()} * kMostCopies &&
         queue.max_length != kUnlimited;
}

// What the routes of one sender can do.
struct Sending {
  bool leaves_copies = false;  // Even when a publish fails.
  bool dead_letters_refusals = false;
  bool fails_for_a_time =
      false;  // Under one fault, which a search bounds (sim/reductions/repeats.hpp).
  bool fails_for_ever = false;

  void add(const Route& route, const NamelessPlan& plan) {
    leaves_copies |= route.targets.size() > 1;
    fails_for_ever |= route.confirmed && (route.targets.empty() || !route.hops.empty());
    const bool loses_nodes =
        plan.nodes > 1 &&
        plan.faults.intersects({Fault::BrokerCrash, Fault::PowerLoss, Fault::NodeLoss});
    for (const Route::Target& target : route.targets) {
      const QueuePlan& queue = plan.queues[target.queue];
      dead_letters_refusals |= queue.overflow == Overflow::RejectPublishDlx;
      leaves_copies |= dead_letters_refusals;
      const bool refuses = queue.has_length_limit && queue.overflow != Overflow::DropHead;
      if (!route.confirmed) continue;
      fails_for_a_time |= loses_nodes || (refuses && plan.faults.contains(Fault::Backlog));
      fails_for_ever |=
          (refuses && is_short(queue, plan)) || (loses_nodes && queue.type == QueueType::Classic);
    }
  }
};

// How the publishes of one pass through a program stand to its other steps.
struct Publishing {
  bool is_repeated = false;  // Something but further publishes and the ack follows one.
  bool is_several = false;

  explicit Publishing(const ConsumerPlan& consumer) {
    bool published = false;
    bool acked = false;
    for (const Instruction& step : consumer.program) {
      if (step.kind == Instruction::Kind::End) {
        is_repeated |= published && !acked && !consumer.auto_ack;
        published = acked = false;
        continue;
      }
      const bool publishes = step.is(StepKind::Publish);
      is_several |= publishes && published;
      published |= publishes;
      acked |= step.is(StepKind::Ack);
      is_repeated |= published && !publishes && !step.is(StepKind::Ack);
    }
  }
};

double count_or(Index number, double if_unlimited) {
  return number == kUnlimited ? if_unlimited : number;
}

// A producer does not send a returned message again, nor can a missing exchange leave a copy.
double repeats_of(const ProducerPlan& producer, const Sending& sending) {
  if (!sending.leaves_copies || !(sending.fails_for_a_time || sending.fails_for_ever)) return 1;
  return 1 + count_or(producer.retries, sending.fails_for_ever ? kEndless : kMostAlike);
}

double repeats_of(const ConsumerPlan& consumer, const Sending& sending, const NamelessPlan& plan) {
  const Publishing publishing(consumer);
  if (publishing.is_repeated) return kEndless;
  if (!sending.leaves_copies && !publishing.is_several) return 1;
  if (sending.fails_for_ever) return kEndless;
  if (!sending.fails_for_a_time) return 1;
  return 1 + kMostAlike + count_or(consumer.max_attempts, 0) +
         count_or(plan.queues[consumer.queue].delivery_limit, 0);
}

class Copies {
 public:
  explicit Copies(const NamelessPlan& plan) : plan_(plan), components_(plan) {
    std::vector<Sending> sending(plan.producers.size() + plan.queues.size() +
                                 plan.consumers.size());
    for (const Route& route : plan.routes) sending[route.place].add(route, plan);
    repeats_.assign(sending.size(), 1);
    forks_.resize(sending.size());
    for (Index place = 0; place < plan.producers.size(); ++place) {
      repeats_[place] = repeats_of(plan.producers[place], sending[place]);
    }
    for (const QueuePlan& queue : plan.queues) {
      // A target may dead-letter two tries of a held dead letter before it takes the third (D26).
      if (queue.holds_dead_letters && sending[queue.place].dead_letters_refusals)
        repeats_[queue.place] = 3;
    }
    for (const ConsumerPlan& consumer : plan.consumers) {
      repeats_[consumer.place] = repeats_of(consumer, sending[consumer.place], plan);
      forks_[consumer.place] = Publishing(consumer).is_several;
    }
    link_components();
  }

  // The most copies that all messages together can leave in the queue without a fault of their own.
  [[nodiscard]] double most_in(Index queue) const {
    std::map<Index, double> ways;  // From each component that leads to the queue.
    for (const Index component : entering_[queue]) ++ways[component];
    double most = 0;
    std::map<Index, double> by_producer;
    // A component's number is above those of all that it leads to, so the map yields it after them.
    for (const auto& [component, onward] : ways) {
      const double copies = onward * factors_[component];
      for (const Index earlier : leading_to_[component]) ways[earlier] += copies;
      if (producer_of_[component] == kNone) continue;
      double& of_producer = by_producer[producer_of_[component]];
      of_producer = std::max(of_producer, copies);
    }
    for (const auto& [producer, copies] : by_producer) most += copies * plan_.messages;
    return most;
  }

 private:
  void link_components() {
    const std::size_t count = components_.is_cycle.size();
    factors_.assign(count, 1);
    producer_of_.assign(count, kNone);
    leading_to_.resize(count);
    entering_.resize(plan_.queues.size());
    for (Index index = 0; index < plan_.routes.size(); ++index) {
      const Route& route = plan_.routes[index];
      const Index component = components_.of_route[index];
      if (route.place < plan_.producers.size()) producer_of_[component] = route.place;
      const bool forks =
          route.targets.size() > 1 || forks_[route.place] || repeats_[route.place] > 1;
      double& factor = factors_[component];
      factor = std::max(factor,
                        forks && components_.comes_round(index) ? kEndless : repeats_[route.place]);
      for (const Route::Target& target : route.targets) {
        entering_[target.queue].push_back(component);
        for (const Index exit : exits_of(plan_.copy_kinds[target.copy_kind])) {
          const Index next = components_.of_route[exit];
          if (next != component) leading_to_[next].push_back(component);
        }
      }
    }
  }

  const NamelessPlan& plan_;
  RouteComponents components_;
  std::vector<double> repeats_;      // Per place: how often it can make one publish of one copy.
  std::vector<bool> forks_;          // Per place: it can make several publishes of one copy.
  std::vector<double> factors_;      // Per component: the copies that one copy can become there.
  Indexes producer_of_;              // Per component.
  std::vector<Indexes> leading_to_;  // Per component.
  std::vector<Indexes> entering_;    // Per queue: a component for each route into it.
};

}  // namespace

void mark_fillable_queues(NamelessPlan& plan) {
  std::optional<Copies> copies;
  // A fault can double every copy.
  const double by_faults = std::ldexp(1.0, static_cast<int>(std::min(plan.max_faults, 64U)));
  for (Index index = 0; index < plan.queues.size(); ++index) {
    QueuePlan& queue = plan.queues[index];
    queue.fillable = is_short(queue, plan);
    if (queue.fillable || !queue.reached || queue.max_length == kUnlimited) continue;
    checkpoint();
    if (!copies) copies.emplace(plan);
    queue.fillable = copies->most_in(index) * by_faults > queue.max_length;
  }
}

}  // namespace ackcheck
