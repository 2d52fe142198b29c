// A world in one flat block of bytes.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <ackcheck/sim/packed_world.hpp>
#include <cstring>
#include <numeric>

#include "../reductions/states.hpp"
#include "world_base.hpp"

namespace ackcheck::ACKCHECK_HOST {

class Packed final : public WorldBase<PackedWorld> {
 public:
  Packed(const Plan& plan, const Capacities& capacities) : WorldBase(plan) {
    bytes_.resize(bind(capacities));
    bind(capacities);
    sorted_.resize(bytes_.size());
    rank_.resize(plan.instances.size());
    order_.resize(plan.instances.size());
  }
  Packed(const Packed&) = delete;
  Packed& operator=(const Packed&) = delete;

  void reset() override { std::ranges::fill(bytes_, std::byte{0}); }
  std::span<std::byte> state() override { return bytes_; }
  std::uint64_t fingerprint() override { return XXH3_64bits(bytes_.data(), bytes_.size()); }

  std::optional<Action> eager_action(bool faults_remain) override {
    return ACKCHECK_HOST::eager_action(sys(), faults_remain);
  }
  void forget(bool faults_remain) override { ACKCHECK_HOST::forget(sys(), faults_remain); }
  bool can_be_skipped() override { return ACKCHECK_HOST::can_be_skipped(sys()); }

  // The instances of a consumer have one plan, and only an entry's holder refers to one. So the
  // state is as good as the one with their parts sorted and the holders renamed to match.
  std::uint64_t symmetric_fingerprint() override {
    if (!sys().plan.uses(Reduction::InstanceSymmetry) || !sort_instances()) return fingerprint();
    std::ranges::copy(bytes_, sorted_.begin());
    for (Index to = 0; to < order_.size(); ++to) {
      std::ranges::copy(part_of(order_[to]), sorted_.data() + starts_[to]);
      rank_[order_[to]] = to;
    }
    for (const Queue& queue : sys().queues) {
      for (const Entry& entry : queue.entries) {
        if (entry.status != Status::Unacked) continue;
        const Small holder = small(rank_[entry.subscription]);
        const auto offset = reinterpret_cast<const std::byte*>(&entry.subscription) - bytes_.data();
        std::memcpy(sorted_.data() + offset, &holder, sizeof holder);
      }
    }
    return XXH3_64bits(sorted_.data(), sorted_.size());
  }

 private:
  // Returns the size of the state.
  std::size_t bind(const Capacities& capacities) {
    StateLayout layout(bytes_);
    starts_.clear();
    for_each_message_table(sys(), [&](auto& table, Index columns) {
      table.bind(layout, std::size_t{sys().plan.total_messages()} * columns);
    });
    for_each_fixed_part(
        sys(),
        [&]<class T>(Cell<T>& cell) {
          if (std::is_same_v<T, SubscriptionState>) starts_.push_back(layout.used());
          cell.bind(layout);
        },
        [&](auto& table, std::size_t size) { table.bind(layout, size); },
        [&](auto& list, Container container, Index place) {
          list.bind(layout, capacities.of(container, place), container, place);
        });
    starts_.push_back(layout.used());
    return layout.used();
  }

  [[nodiscard]] std::span<const std::byte> part_of(Index instance) const {
    return {bytes_.data() + starts_[instance], bytes_.data() + starts_[instance + 1]};
  }

  // Sorts by the first entry held, then by bytes. Returns false if that changes nothing.
  bool sort_instances() {
    std::ranges::fill(rank_, kNone);
    for (const Queue& queue : sys().queues) {
      for (Index at = queue.entries.size(); at-- > 0;) {
        if (queue.entries[at].status == Status::Unacked) rank_[queue.entries[at].subscription] = at;
      }
    }
    const auto comes_first = [&](Index a, Index b) {
      const auto& instances = sys().plan.instances;
      if (instances[a].consumer != instances[b].consumer) return a < b;
      if (rank_[a] != rank_[b]) return rank_[a] < rank_[b];
      return std::memcmp(part_of(a).data(), part_of(b).data(), part_of(a).size()) > 0;
    };
    std::iota(order_.begin(), order_.end(), 0);
    if (std::ranges::is_sorted(order_, comes_first)) return false;
    std::ranges::sort(order_, comes_first);
    return true;
  }

  std::vector<std::byte> bytes_;
  std::vector<std::size_t> starts_;  // Of each instance's parts, and the end of the last.
  std::vector<std::byte> sorted_;
  Indexes rank_;
  Indexes order_;
};

}  // namespace ackcheck::ACKCHECK_HOST
