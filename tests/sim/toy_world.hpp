// A world that is only a small graph, to test what walks the model apart from RabbitMQ.
#pragma once

#include <ackcheck/sim/search.hpp>

namespace ackcheck::test {

struct ToyEdge {
  Index to = 0;
  bool is_fault = false;
  bool breaks = false;
};

// The edges out of each state. An action's subject is the number of its edge.
using ToyGraph = std::function<std::vector<ToyEdge>(Index state)>;

class ToyWorld final : public PackedWorld {
 public:
  ToyWorld(ToyGraph graph, Index goal) : graph_(std::move(graph)), goal_(goal) {}

  void reset() override { state_ = 0; }
  std::span<const Action> ordinary_actions() override { return list(ordinary_, ActionKind::Send); }
  std::span<const Action> fault_actions() override {
    return list(faults_, ActionKind::ProducerCrash);
  }
  std::span<const Breach> apply(Action action, Chooser& /*chooser*/) override {
    const ToyEdge edge = graph_(state_).at(action.subject);
    state_ = edge.to;
    return {&kLoss, edge.breaks ? 1U : 0U};
  }
  bool at_goal() override { return state_ == goal_; }
  std::vector<Breach> diagnose(std::span<const Action> loop) override {
    return {{loop.empty() ? Cause::LeftWaiting : Cause::EndlessResend}};
  }
  std::uint64_t fingerprint() override { return (state_ + 1) * 0x9e37'79b9'7f4a'7c15; }
  [[nodiscard]] const Coverage& coverage() const override { return coverage_; }
  std::span<std::byte> state() override { return std::as_writable_bytes(std::span(&state_, 1)); }

  std::optional<Action> eager_action(bool /*faults_remain*/) override { return std::nullopt; }
  void forget(bool /*faults_remain*/) override {}
  bool can_be_skipped() override { return false; }
  std::uint64_t symmetric_fingerprint() override { return fingerprint(); }

 private:
  static constexpr Breach kLoss = {Cause::LostInFlight};

  std::span<const Action> list(std::vector<Action>& actions, ActionKind kind) const {
    actions.clear();
    const std::vector<ToyEdge> edges = graph_(state_);
    for (Index at = 0; at < edges.size(); ++at) {
      if (edges[at].is_fault == Action{kind}.is_fault()) actions.push_back({kind, at});
    }
    return actions;
  }

  ToyGraph graph_;
  Index goal_;
  Index state_ = 0;
  std::vector<Action> ordinary_;
  std::vector<Action> faults_;
  Coverage coverage_;
};

}  // namespace ackcheck::test
