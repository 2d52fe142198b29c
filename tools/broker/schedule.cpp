#include "schedule.hpp"

#include <algorithm>

#include "random_design.hpp"

namespace ackcheck::broker {
namespace {

constexpr int kMostFaultsOfAKind = 4;

// Each seed has its own mix, so that some fill queues, some drain them and some keep failing.
std::map<ActionKind, unsigned> draw_weights(Dice& dice) {
  using enum ActionKind;
  std::map<ActionKind, unsigned> weights;
  for (const ActionKind kind : {Send, Commit, Route, Answer, Connect, Handle, Settle}) {
    weights[kind] = dice.one_of({6U, 20U, 20U, 50U});
  }
  for (const ActionKind kind : {HandleStale, NoticeDead}) weights[kind] = dice.one_of({4U, 20U});
  weights[HandlerError] = dice.one_of({0U, 10U, 40U});
  for (const ActionKind kind : {DropPublisher, DropConsumer, SendUnroutable, ConsumerCrash, Poison,
                                ConfirmTimeout, ProducerCrash}) {
    weights[kind] = dice.one_of({0U, 1U, 3U});
  }
  weights[SendFails] = weights[Send];
  weights[PublishFails] = weights[HandleStale];
  return weights;
}

Lockstep start(Cluster& cluster, std::uint64_t seed, const CampaignOptions& options) {
  const Design design = random_design(seed, {cluster.model_version(), cluster.shape().nodes});
  Plan plan = observed_plan(design);
  if (options.alter_model) options.alter_model(plan);
  Lockstep::Pace pace{.scope = Scope::Schedule, .patience = options.patience};
  for (const Queue& queue : design.queues) {
    pace.timers.emplace(ActionKind::ExpireMessage, queue.name);
    pace.timers.emplace(ActionKind::BacklogExpireMessage, queue.name);
  }
  const auto placement = [&cluster, seed](const Actor& actor, bool /*publishing*/) {
    NodeList nodes = cluster.nodes_up();
    if (actor.kind != ActorKind::Queue && cluster.shape().nodes > 1) std::erase(nodes, kVictim);
    const auto spread = seed + actor.number + static_cast<unsigned char>(actor.name.at(1));
    std::ranges::rotate(nodes, nodes.begin() + static_cast<std::ptrdiff_t>(spread % nodes.size()));
    return nodes;
  };
  return {cluster, {design, placement}, std::move(plan), pace};
}

}  // namespace

Schedule::Schedule(Cluster& cluster, std::uint64_t seed, const CampaignOptions& options)
    : seed_(seed),
      dice_(~seed),
      weights_(draw_weights(dice_)),
      lockstep_(start(cluster, seed, options)) {}

void Schedule::advance(unsigned least, unsigned most) {
  // Faults are always possible, and would otherwise fill the end of every schedule.
  const auto weight_of = [&](ActionKind kind) {
    const auto so_far = std::ranges::count(lockstep_.moves(), kind, &Move::action);
    return row_of(kind).fault && so_far >= kMostFaultsOfAKind ? 0 : weights_[kind];
  };
  for (unsigned left = least + dice_.below(most - least + 1); left > 0; --left) {
    if (!take_one(weight_of)) return;
  }
}

bool Schedule::take_one(const std::function<unsigned(ActionKind)>& weight_of) {
  std::vector<Action> lots;
  for (const Action action : lockstep_.fit().actions_of(lockstep_.likeness())) {
    lots.insert(lots.end(), weight_of(action.kind), action);
  }
  if (lots.empty()) return false;
  const std::vector<Move> moves = lockstep_.moves_of(lockstep_.likeness(), dice_.among(lots));
  const Move& move = dice_.among(moves);
  lockstep_.take(std::vector(burst_for(move), move));
  return true;
}

// Publishes that reach the broker in one write race with each other's confirms and deliveries.
std::size_t Schedule::burst_for(const Move& move) {
  if (move.action != ActionKind::Route || move.actor.kind != ActorKind::Producer) return 1;
  const Producer& producer = named(lockstep_.stage().design().producers, move.actor.name);
  const bool stays_open = producer.exchange != kMissingExchange;
  const bool bursts = stays_open && producer.confirm != Confirm::Transaction && dice_.percent(50);
  return bursts ? lockstep_.stage().held(move.actor, Log::Line::Publishing) : 1;
}

void Schedule::take_answers() {
  while (take_one([](ActionKind kind) { return kind == ActionKind::Answer ? 1U : 0U; })) {
  }
}

void Schedule::take_node_move(ActionKind kind, bool graceful) {
  for (const Move& move : lockstep_.moves_of(lockstep_.likeness(), {kind, kVictim - 1})) {
    if (std::ranges::any_of(move.deeds, &Event::graceful) == graceful)
      return lockstep_.take({move});
  }
  throw Difference("the model has no such " + std::string(name_of(kind)));
}

void Schedule::crash(bool graceful) { take_node_move(ActionKind::BrokerCrash, graceful); }

void Schedule::restart() { take_node_move(ActionKind::Restart, false); }

void Schedule::finish() {
  take_answers();
  for (const auto& [queue, messages] : lockstep_.final_contents())
    left_in_queues_ += messages.size();
}

void Schedule::add_counts_to(Campaign& campaign) {
  const auto count = [&](const Heard& heard) {
    const bool by_client = is_deed({.kind = heard.kind, .detail = heard.why}) &&
                           heard.kind == EventKind::ChannelClosed &&
                           heard.why != Detail::CommitFailed;
    if (by_client) return;
    const std::string_view kind =
        heard.why != Detail::None ? name_of(heard.why) : name_of(heard.kind);
    ++campaign.observations[std::string(heard.redelivered ? "redelivered" : kind)];
  };
  ++campaign.schedules;
  for (const Move& move : lockstep_.moves()) {
    ++campaign.moves[move.action];
    for (const Heard& heard : move.answers()) {
      if (heard.kind != EventKind::ChannelClosed) count(heard);
    }
  }
  for (const Log& log : lockstep_.stage().logs()) std::ranges::for_each(log.heard, count);
  campaign.observations["left-in-queue"] += left_in_queues_;
}

Mismatch Schedule::mismatch(std::string what) {
  return {seed_, std::move(what), lockstep_.stage().design(), lockstep_.record()};
}

}  // namespace ackcheck::broker
