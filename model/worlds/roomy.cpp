#define XXH_INLINE_ALL
#include <xxhash.h>

#include "../rules/world_base.hpp"

namespace ackcheck::roomy {
namespace {

class Roomy final : public WorldBase<RoomyWorld> {
 public:
  explicit Roomy(const Plan& plan) : WorldBase(plan) { reset(); }

  void reset() override {
    for_each_message_table(sys(), [](auto& table, Index /*columns*/) { table.clear(); });
    for_each_fixed_part(
        sys(), [](auto& cell) { *cell = {}; },
        [](auto& table, std::size_t size) { table.assign(size, {}); },
        [](auto& list, Container /*container*/, Index /*place*/) { list.clear(); });
    for (Queue& queue : sys().queues) queue.not_ready_before = 0;
    sys().bounds_repeats = false;
  }

  void bound_repeats() override {
    sys().bounds_repeats = true;
    for (Instance& instance : sys().instances) renumber_tags(sys(), instance);
  }

  std::uint64_t fingerprint() override {
    std::uint64_t hash = 0;
    const auto add = [&]<class T>(const T* items, std::size_t count) {
      static_assert(std::has_unique_object_representations_v<T>);
      hash = XXH3_64bits_withSeed(items, count * sizeof(T), hash);
    };
    const auto add_table = [&](auto& table, auto /*size*/) { add(table.data(), table.size()); };
    for_each_message_table(sys(), add_table);
    for_each_fixed_part(
        sys(), [&](auto& cell) { add(&*cell, 1); }, add_table,
        [&](auto& list, Container /*container*/, Index /*place*/) {
          add(list.begin(), list.size());
        });
    return hash;
  }

  [[nodiscard]] std::unique_ptr<RoomyWorld> clone() const override {
    return std::make_unique<Roomy>(*this);
  }

  [[nodiscard]] bool would_resend(Index producer) const override {
    return !sys().producers[producer].failed.empty();
  }

  void observe(std::vector<RawEvent>* events) override { sys().events = events; }

  [[nodiscard]] QueueContents contents(Index index, std::size_t most_shown) const override {
    const Queue& queue = sys().queues[index];
    QueueContents contents = {.exists = queue.exists(),
                              .available = is_available(sys(), queue),
                              .size = queue.entries.size() - queue.state->removed};
    for (const Entry& entry : queue.entries) {
      if (contents.head.size() == most_shown) break;
      if (entry.status == Status::Removed) continue;
      auto status = QueuedMessage::Status::Unacked;
      if (entry.status == Status::Ready) status = QueuedMessage::Status::Ready;
      if (entry.status == Status::DeadLetter) status = QueuedMessage::Status::DeadLetter;
      const bool on_disk =
          entry.written && queue.plan->durable && sys().form(entry.form).persistent;
      contents.head.push_back({entry.message, status, on_disk, is_flagged(queue, entry)});
    }
    return contents;
  }
};

}  // namespace
}  // namespace ackcheck::roomy

std::unique_ptr<ackcheck::RoomyWorld> ackcheck::make_roomy_world(const Plan& plan) {
  return std::make_unique<roomy::Roomy>(plan);
}
