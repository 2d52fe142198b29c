#include <algorithm>
#include <utility>

#include "packed_worlds.hpp"

namespace ackcheck {
namespace {

// One value of each size is kept back to mean "none".
constexpr std::uint64_t kMostNarrow = 254;
constexpr std::uint64_t kMostWide = 65'534;

bool closes_channels(const ConsumerPlan& consumer, const NamelessPlan& plan) {
  return !plan.faults.empty() || std::ranges::count(consumer.program, true, [](const auto& step) {
                                   return step.is(StepKind::Close);
                                 }) > 0;
}

}  // namespace

Capacities::Capacities(const NamelessPlan& plan)
    : room_(plan.producers.size() + plan.queues.size() + plan.consumers.size()),
      most_(std::uint64_t{plan.total_messages()} * kMostCopies) {
  const std::uint64_t messages = plan.total_messages();
  const std::uint64_t faults = std::min<Index>(plan.max_faults, 3);
  const bool times_out = plan.faults.contains(Fault::ConfirmTimeout);
  std::uint64_t copies = 0;
  for (Index place = 0; place < plan.producers.size(); ++place) {
    const ProducerPlan& producer = plan.producers[place];
    const std::uint64_t window = std::min(producer.window, plan.messages);
    const bool resends = producer.retries > 0 || producer.outbox;
    set(Container::Publishes, place, window + (times_out ? faults : 0));
    set(Container::Unsettled, place, producer.confirm == Confirm::None ? 0 : window);
    set(Container::Failed, place, producer.reconcile ? plan.messages : (resends ? window : 0));
    const std::uint64_t tries = producer.outbox ? faults : producer.retries;
    copies += plan.messages + std::min(faults * window, tries * plan.messages);
  }
  for (const QueuePlan& queue : plan.queues) {
    set(Container::Entries, queue.place, queue.reached && !queue.bystander ? copies : 0);
    const bool sends = queue.reached && queue.has_dead_letter_exchange && !queue.holds_dead_letters;
    set(Container::Leaving, queue.place, sends ? copies : 0);
    const bool drops = plan.faults.contains(Fault::NetworkDrop) && !queue.instances.empty();
    set(Container::Dead, queue.place, drops ? faults : 0);
  }
  for (const ConsumerPlan& consumer : plan.consumers) {
    const QueuePlan& queue = plan.queues[consumer.queue];
    if (!queue.reached || queue.bystander) continue;
    const std::uint64_t held = std::min<std::uint64_t>(consumer.prefetch, copies);
    set(Container::Deliveries, consumer.place, held);
    set(Container::Settlements, consumer.place, consumer.auto_ack ? 0 : held);
    const std::uint64_t closes = closes_channels(consumer, plan) ? std::max<Index>(faults, 1) : 0;
    set(Container::Stale, consumer.place, std::min(held * closes, 2 * messages + 1));
    set(Container::Publishes, consumer.place, consumer.publishes ? held + closes : 0);
    fit(consumer.program.size());
  }
  for (const std::size_t count : {std::size_t{plan.total_messages()}, plan.copy_kinds.size(),
                                  plan.routes.size(), plan.instances.size(), room_.size()}) {
    fit(count);
  }
}

bool Capacities::grow(const ContainerFull& full) {
  if (full.container == Container::Counter) return !std::exchange(wide_, true);
  const std::uint64_t room = of(full.container, full.place);
  if (room >= std::min(most_, kMostWide)) return false;
  set(full.container, full.place, std::min({room + room / 2 + 1, most_, kMostWide}));
  return true;
}

void Capacities::set(Container container, Index place, std::uint64_t room) {
  fit(room);
  room_[place][static_cast<std::size_t>(container)] = room;
}

void Capacities::fit(std::uint64_t number) {
  wide_ |= number > kMostNarrow;
  too_large_ |= number > kMostWide;
}

std::unique_ptr<PackedWorld> make_packed_world(const Plan& plan, const Capacities& capacities) {
  return capacities.wide() ? make_wide_world(plan, capacities)
                           : make_narrow_world(plan, capacities);
}

}  // namespace ackcheck
