#include "schedule.hpp"

#include <ackcheck/sim/random_design.hpp>
#include <algorithm>

#include "random_design.hpp"

namespace ackcheck::conformance {
namespace {

constexpr int kMostFaultsOfAKind = 4;

// What the driver can do at any moment. A crash is shared by many schedules.
constexpr EnumSet<ActionKind> kOrdinaryMoves = [] {
  using enum ActionKind;
  return EnumSet{Send,   Commit,      Route,      Answer,    Connect,     Handle,
                 Settle, HandleStale, NoticeDead, SendFails, PublishFails};
}();
constexpr Faults kClientFaults = {Fault::NetworkDrop,    Fault::UnroutableKey,
                                  Fault::ConsumerCrash,  Fault::PoisonMessage,
                                  Fault::ConfirmTimeout, Fault::ProducerCrash};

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
      scheduler_(~seed),
      faults_(scheduler_.pick_mix(kClientFaults)),
      moves_per_fault_(8U << scheduler_.random().below(3)),
      steps_per_error_(2U << scheduler_.random().below(4)),
      lockstep_(start(cluster, seed, options)) {}

void Schedule::advance(unsigned least, unsigned most) {
  for (unsigned left = least + scheduler_.random().below(most - least + 1); left > 0; --left) {
    const std::optional<Action> action = next_action();
    if (!action) return;
    take(*action);
  }
}

// Faults are always possible, and would otherwise fill the end of every schedule.
std::vector<Action> Schedule::possible(EnumSet<ActionKind> kinds) {
  std::vector<Action> actions = lockstep_.states().actions_of(lockstep_.likeness());
  std::erase_if(actions, [&](Action action) {
    return !kinds.contains(action.kind) ||
           (action.is_fault() && std::ranges::count(lockstep_.moves(), action.kind,
                                                    &Move::action) >= kMostFaultsOfAKind);
  });
  return actions;
}

std::optional<Action> Schedule::next_action() {
  Random& random = scheduler_.random();
  const std::vector<Action> moves = possible(kOrdinaryMoves);
  const Action* ordinary = scheduler_.pick(moves, true);
  Faults due;
  if (!ordinary || random.one_in(moves_per_fault_)) due = faults_;
  if (random.one_in(steps_per_error_)) due.insert(Fault::HandlerError);
  const std::vector<Action> all = possible(EnumSet<ActionKind>::all());
  if (const Action* fault = scheduler_.pick_fault(all, due)) return *fault;
  return ordinary ? std::optional(*ordinary) : std::nullopt;
}

void Schedule::take(Action action) {
  const std::vector<Move> moves = lockstep_.moves_of(lockstep_.likeness(), action);
  const Move& move = moves[scheduler_.random().below(moves.size())];
  lockstep_.take(std::vector(burst_for(move), move));
}

// Publishes that reach the broker in one write race with each other's confirms and deliveries.
std::size_t Schedule::burst_for(const Move& move) {
  if (move.action != ActionKind::Route || move.actor.kind != ActorKind::Producer) return 1;
  const Producer& producer = named(lockstep_.clients().design().producers, move.actor.name);
  const bool stays_open = producer.exchange != gen::kMissingExchange;
  const bool bursts =
      stays_open && producer.confirm != Confirm::Transaction && scheduler_.random().one_in(2);
  return bursts ? lockstep_.clients().held(move.actor, Log::Line::Publishing) : 1;
}

void Schedule::take_answers() {
  for (std::vector<Action> answers; !(answers = possible({ActionKind::Answer})).empty();) {
    take(*scheduler_.pick(answers, true));
  }
}

void Schedule::take_node_move(ActionKind kind, bool graceful) {
  for (const Move& move : lockstep_.moves_of(lockstep_.likeness(), {kind, kVictim - 1})) {
    if (std::ranges::any_of(move.client_events, &Event::graceful) == graceful)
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
  const auto count = [&](const Reply& heard) {
    const bool by_client = is_client_event({.kind = heard.kind, .detail = heard.why}) &&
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
    for (const Reply& heard : move.answers()) {
      if (heard.kind != EventKind::ChannelClosed) count(heard);
    }
  }
  for (const Log& log : lockstep_.clients().logs()) std::ranges::for_each(log.heard, count);
  campaign.observations["left-in-queue"] += left_in_queues_;
}

Mismatch Schedule::mismatch(std::string what) {
  return {seed_, std::move(what), lockstep_.clients().design(), lockstep_.record()};
}

}  // namespace ackcheck::conformance
