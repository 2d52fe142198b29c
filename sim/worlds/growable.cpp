#define ACKCHECK_HOST growable
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ackcheck/sim/growable_world.hpp>

#include "world_base.hpp"

namespace ackcheck::growable {
namespace {

class Growable final : public WorldBase<GrowableWorld> {
 public:
  explicit Growable(const Plan& plan) : WorldBase(plan) { reset(); }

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

  void save(std::vector<std::byte>& bytes) override {
    bytes.clear();
    const auto add = [&]<class T>(const T* items, std::size_t count) {
      static_assert(std::has_unique_object_representations_v<T>);
      const auto part = std::as_bytes(std::span(items, count));
      bytes.insert(bytes.end(), part.begin(), part.end());
    };
    const auto add_list = [&](const auto& list, auto... /*ignored*/) {
      const Index size = list.size();
      add(&size, 1);
      add(list.data(), size);
    };
    for_each_message_table(sys(), add_list);
    for_each_fixed_part(sys(), [&](auto& cell) { add(&*cell, 1); }, add_list, add_list);
  }

  void restore(std::span<const std::byte> bytes) override {
    const auto take = [&](auto* items, std::size_t count) {
      const auto part = std::as_writable_bytes(std::span(items, count));
      std::ranges::copy(bytes.first(part.size()), part.begin());
      bytes = bytes.subspan(part.size());
    };
    const auto take_list = [&](auto& list, auto... /*ignored*/) {
      Index size = 0;
      take(&size, 1);
      list.resize(size);
      take(list.data(), size);
    };
    for_each_message_table(sys(), take_list);
    for_each_fixed_part(sys(), [&](auto& cell) { take(&*cell, 1); }, take_list, take_list);
    for (Queue& queue : sys().queues) queue.not_ready_before = 0;
  }

  std::uint64_t fingerprint() override {
    save(saved_);
    return XXH3_64bits(saved_.data(), saved_.size());
  }

  [[nodiscard]] std::unique_ptr<GrowableWorld> clone() const override {
    return std::make_unique<Growable>(*this);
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
      if (entry.is_held()) status = QueuedMessage::Status::DeadLetter;
      const bool on_disk =
          entry.written && queue.settings->durable && sys().kind_of(entry.copy).persistent;
      contents.head.push_back({entry.copy.message, status, on_disk, is_flagged(queue, entry)});
    }
    return contents;
  }

 private:
  std::vector<std::byte> saved_;  // Scratch space.
};

}  // namespace
}  // namespace ackcheck::growable

std::unique_ptr<ackcheck::GrowableWorld> ackcheck::make_growable_world(const Plan& plan) {
  return std::make_unique<growable::Growable>(plan);
}
