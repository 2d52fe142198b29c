// Each abstraction in docs/fidelity.md that could hide a violation has its sentence here.
#include "assumptions.hpp"

#include <fmt/core.h>

#include <ackcheck/model/effective.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

class Assumptions {
 public:
  explicit Assumptions(const Design& design) : design_(design), faults_(faults_of(design.check)) {}

  void add_for_clients() {
    add_if(
        design_.producers,
        [](const Producer& each) { return each.confirm != Confirm::None || each.mandatory; },
        "publishers act on every nack, return and closed channel that `ignores` does not list");
    add_if(
        design_.producers,
        [&](const Producer& each) {
          return each.confirm != Confirm::None && faults_.contains(Fault::ConfirmTimeout);
        },
        "a producer ignores a confirm that comes after its timeout");
    add_if(
        design_.consumers, [](const Consumer& each) { return each.instances == 1; },
        "a consumer runs as one instance, unless `instances` says otherwise");
    add_if(
        design_.consumers,
        [](const Consumer& each) {
          return each.ack == AckMode::Manual && each.stale_acks == StaleAcks::Drop;
        },
        "clients drop an ack from an earlier channel, unless `stale-acks` says otherwise");
    if (!design_.consumers.empty()) {
      add("a consumer subscribes again whenever its channel closes or the broker cancels it");
    }
  }

  void add_for_queues() {
    add_if(
        design_.queues, [](const Queue& each) { return !each.declared_by_consumer; },
        "queues and bindings exist before the first publish, unless `declared-by-consumer` is set");
    add_if(
        design_.queues, [](const Queue& each) { return each.max_length_bytes.has_value(); },
        "the checked messages alone do not reach `max-length-bytes`");
    add_if(
        design_.queues,
        [&](const Queue& each) {
          const bool comes_and_goes = each.auto_delete || each.expires || each.declared_by_consumer;
          return each.type == QueueType::Classic && is_durable(each) && comes_and_goes &&
                 faults_.intersects({Fault::BrokerCrash, Fault::PowerLoss});
        },
        "a crash does not undo the declaration or deletion of a classic queue just before it");
    add_if(design_.queues, holds_dead_letters,
           "a held dead letter does not wait behind 32 others, and leaves at most two copies where "
           "it is refused");
    add("messages have no TTL or priority of their own and are within the broker's size limit, and "
        "no alarm blocks a publisher");
  }

  void add_for_order() {
    const auto keeps_order = [&](const Queue& each) {
      return guarantees_of(each, design_.check).contains(Guarantee::InOrder);
    };
    add_if(
        design_.queues,
        [&](const Queue& each) {
          return each.type == QueueType::Classic && keeps_order(each) &&
                 faults_.intersects({Fault::BrokerCrash, Fault::PowerLoss});
        },
        "a classic queue that crashes loses only its newest messages, as it does if all are of "
        "like "
        "size");
    if (std::ranges::none_of(design_.queues, keeps_order)) return;
    add_if(
        design_.queues, [](const Queue& each) { return each.dead_letter_exchange.has_value(); },
        "a dead letter reaches all of its target queues at the same moment");
  }

  void add_for_cluster() {
    if (design_.broker.nodes > 1) add("the network between the nodes never partitions");
    if (design_.broker.nodes <= 3) return;
    add_if(
        design_.queues, [](const Queue& each) { return each.type == QueueType::Quorum; },
        "a quorum queue has a member on every node, where the broker's default is three");
  }

  void add(std::string text) { texts_.push_back(std::move(text)); }
  std::vector<std::string> take() { return std::move(texts_); }

 private:
  void add_if(const auto& things, auto applies, std::string_view text) {
    if (std::ranges::any_of(things, applies)) texts_.emplace_back(text);
  }

  const Design& design_;
  Faults faults_;
  std::vector<std::string> texts_;
};

}  // namespace

std::vector<std::string> assumptions_of(const Design& design, const Report& report) {
  Assumptions assumptions(design);
  assumptions.add_for_clients();
  assumptions.add_for_queues();
  assumptions.add_for_order();
  assumptions.add_for_cluster();
  if (std::ranges::any_of(report.guarantees, &GuaranteeReport::has_cut_repeats)) {
    assumptions.add(fmt::format(
        "where a loop could pile up spare copies of a message without end, {} are as bad as more",
        kMostAlike));
  }
  assumptions.add("nobody deletes, purges or reconfigures anything while the system runs");
  return assumptions.take();
}

}  // namespace ackcheck
