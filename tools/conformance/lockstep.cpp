#include "lockstep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ackcheck::conformance {
namespace {

// A depth may be a moment old, so it rules no state out until there are more than this many.
constexpr std::size_t kCrowd = 100;
constexpr std::size_t kRestsKept = 4;
constexpr Duration kUsualWait = std::chrono::seconds(2);

std::string words_for(const std::vector<Reply>& heard) {
  Strings words;
  for (const Reply& one : heard) words.push_back(conformance::words_for(one));
  return words.empty() ? "nothing" : fmt::to_string(fmt::join(words, ", "));
}

std::string depth_words(bool exists, std::size_t ready) {
  return exists ? fmt::format("{} ready", ready) : "gone";
}

}  // namespace

Lockstep::Lockstep(Cluster& cluster, Setup setup, Plan plan, Pace pace)
    : clients_(cluster, std::move(setup)),
      states_(std::move(plan), pace.timers, pace.scope),
      pace_(std::move(pace)),
      likeness_(states_.first()),
      rests_{{{likeness_}}} {}

void Lockstep::note(Move move) {
  record_.push_back(words_for(move));
  if (downs_a_node(move.action)) move.hosted = clients_.topology().hosted_by(move.actor.number);
  moves_.push_back(std::move(move));
}

void Lockstep::take(const std::vector<Move>& moves) {
  for (const Move& move : moves) note(move);
  clients_.perform(moves);
  if (moves.front().action == ActionKind::Route || moves.front().action == ActionKind::Settle) {
    clients_.listen();
    await_quorum_log();
  }
  settle();
}

// In a cluster, a trace may take away the majority that our own entry needs.
void Lockstep::await_quorum_log() {
  if (states_.plan().nodes == 1 || pace_.scope == Scope::Schedule)
    clients_.topology().await_quorum_log();
}

void Lockstep::begin(const Move& move) {
  note(move);
  clients_.perform({&move, 1});
}

void Lockstep::await_timers(unsigned count, const NamedStep& timer) {
  timers_due_ = count;
  if (timer.action == ActionKind::ExpireQueue || timer.action == ActionKind::BacklogExpireQueue) {
    expiring_ = timer.actor.name;
  }
  settle();
  expiring_.reset();
}

Candidates Lockstep::after(const Rest& rest) {
  return states_.after(rest.candidates, std::span(moves_).subspan(rest.moves), clients_.logs());
}

// What we took for rest may have been a pause, so let an earlier step explain the news.
Candidates Lockstep::after_all_doubts() {
  if (unpruned_ && unpruned_->moves <= rests_.front().moves) {
    try {
      return after(*unpruned_);
    } catch (const TooManyStates&) {
      unpruned_.reset();  // Cutting the run short here would hide a difference.
    }
  }
  return after(rests_.front());
}

void Lockstep::settle() {
  bool in_doubt = false;
  std::optional<Candidates> fitting;
  Depths depths;
  const auto has_news = [&] {
    clients_.listen();
    const bool news = record_news();
    if (news || !fitting) fitting = in_doubt ? after_all_doubts() : after(rests_.back());
    return news;
  };
  const auto is_alike = [&](const Candidate& candidate) {
    return has_depths(candidate, depths) && what_is_due(candidate).empty();
  };
  const auto is_at_rest = [&] {
    has_news();
    const auto seen = look(*fitting);
    if (seen) depths = *seen;
    if (!seen || has_news() || std::ranges::none_of(*fitting, is_alike)) return false;
    if (std::ranges::none_of(states_.plan().queues, &QueuePlan::has_dead_letter_exchange))
      return true;
    // A dead letter on its way looks like one that has expired or been dropped, so look again.
    await_quorum_log();
    return look(*fitting) == seen && !has_news();
  };
  if (!wait_until(kUsualWait, is_at_rest)) {
    in_doubt = true;
    fitting.reset();
    if (!wait_until(pace_.patience, is_at_rest)) throw Difference(describe(*fitting, depths));
  }

  likeness_ = *std::ranges::find_if(*fitting, is_alike);
  if (likeness_.copies_for_ever) {
    throw CutShort("a full queue dead-letters every try of a held dead letter, and never rests");
  }
  if (fitting->size() > kCrowd) {
    if (!unpruned_) unpruned_ = {*fitting, moves_.size()};
    std::erase_if(*fitting, [&](const Candidate& other) { return !has_depths(other, depths); });
  }
  rests_.push_back({std::move(*fitting), moves_.size()});
  if (rests_.size() > kRestsKept) rests_.pop_front();
}

bool Lockstep::all_are_up() const {
  return clients_.cluster().nodes_up().size() == states_.plan().nodes;
}

// Unset while the broker has yet to notice that a consumer has gone.
std::optional<Lockstep::Depths> Lockstep::look(const Candidates& candidates) {
  Depths depths;
  if (clients_.cluster().nodes_up().empty()) return depths;
  for (Index index = 0; index < clients_.design().queues.size(); ++index) {
    const Queue& queue = clients_.design().queues[index];
    const auto is_down = [&](const Candidate& candidate) {
      return !candidate.world->contents(index, 0).available;
    };
    // A queue that is down may never reply (C8), and the model need not know that it is.
    const bool is_followed = states_.plan().queues[index].reached && !candidates.empty();
    const bool may_be_down = is_followed ? std::ranges::any_of(candidates, is_down) : !all_are_up();
    if (queue.type == QueueType::Stream || may_be_down) continue;
    if (queue.name == expiring_ && clients_.topology().exists(queue)) return std::nullopt;
    const auto depth = clients_.topology().depth(queue);
    const std::size_t subscribers = clients_.subscribers_of(queue.name);
    if (!depth || depth->consumers > subscribers) return std::nullopt;
    // A quorum queue that takes 250 ms to answer is said to have no messages and no consumers.
    const bool is_blank = queue.type == QueueType::Quorum && *depth == Depth{.exists = true};
    if (is_blank && subscribers > 0) return std::nullopt;
    depths[index] = *depth;
  }
  return depths;
}

std::vector<Reply> Lockstep::ready_in(const Candidate& candidate, Index queue) const {
  std::vector<Reply> ready;
  for (const QueuedMessage& queued : states_.contents(candidate, queue).head) {
    if (queued.status != QueuedMessage::Status::Ready) continue;
    ready.push_back({EventKind::Delivered, queued.message, queued.redelivered});
  }
  return ready;
}

bool Lockstep::has_depths(const Candidate& candidate, const Depths& depths) const {
  return std::ranges::all_of(depths, [&](const auto& pair) {
    const auto& [queue, depth] = pair;
    // The model does not follow a queue that nothing can reach.
    const bool followed = states_.plan().queues[queue].reached;
    return (!followed || candidate.world->contents(queue, 0).exists == depth.exists) &&
           ready_in(candidate, queue).size() == depth.ready;
  });
}

// What the broker has yet to do if it is in this state. Empty if nothing.
std::string Lockstep::what_is_due(const Candidate& candidate) const {
  if (candidate.timers < timers_due_) return "a timer to run out";
  for (const Action action : states_.spontaneous_actions_of(candidate)) {
    if (is_timer(action.kind) && pace_.scope == Scope::Trace) continue;
    return fmt::format("{} ({})", name_of(action.kind), words_for(states_.actor_of(action)));
  }
  const std::vector<Action> actions = states_.actions_of(candidate);
  for (Index publisher = 0; publisher < states_.plan().publishers.size(); ++publisher) {
    const Action answer{ActionKind::Answer, publisher};
    const Actor actor = states_.actor_of(answer);
    const std::vector<Reply> inbox = clients_.inbox(actor);
    if (std::ranges::find(actions, answer) == actions.end()) {
      if (inbox.empty() || !all_are_up())
        continue;  // It may have come before the majority went (C3).
      return fmt::format("no answer to {}, which has {}", words_for(actor), words_for(inbox));
    }
    if (!moves_of(candidate, answer).empty()) continue;
    return fmt::format("{} for {}, which has {}",
                       words_for(states_.moves_of(candidate, answer).front().answers()),
                       words_for(actor), words_for(inbox));
  }
  return "";
}

std::string Lockstep::describe(const Candidates& fitting, const Depths& depths) const {
  if (fitting.empty()) return "no run of the model has these deliveries and closes, and no more";
  for (const Candidate& candidate : fitting) {
    if (has_depths(candidate, depths)) return "the model expects " + what_is_due(candidate);
  }
  Strings queues;
  for (const auto& [queue, depth] : depths) {
    std::set<std::string> allowed;
    for (const Candidate& candidate : fitting) {
      allowed.insert(depth_words(candidate.world->contents(queue, 0).exists,
                                 ready_in(candidate, queue).size()));
    }
    queues.push_back(fmt::format(
        "queue {} is {} on the broker, and {} in the model", clients_.design().queues[queue].name,
        depth_words(depth.exists, depth.ready), fmt::join(allowed, " or ")));
  }
  return fmt::to_string(fmt::join(queues, "; "));
}

bool Lockstep::record_news() {
  const std::vector<Log>& logs = clients_.logs();
  const std::size_t before = record_.size();
  const bool more_logs = recorded_.size() < logs.size();
  recorded_.resize(logs.size());
  for (std::size_t at = 0; at < logs.size(); ++at) {
    const Log& log = logs[at];
    for (; recorded_[at] < log.heard.size(); ++recorded_[at]) {
      record_.push_back(fmt::format("    {}{}: {}", words_for(log.client),
                                    log.line == Log::Line::Dead ? " (dead)" : "",
                                    words_for(log.heard[recorded_[at]])));
    }
  }
  return more_logs || record_.size() > before;
}

std::vector<Move> Lockstep::moves_of(const Candidate& candidate, Action action) const {
  std::vector<Move> moves = states_.moves_of(candidate, action);
  std::erase_if(moves, [&](const Move& move) {
    const std::vector<Reply> answers = move.answers();
    const std::vector<Reply> inbox = clients_.inbox(move.actor);
    return std::ranges::mismatch(answers, inbox).in1 != answers.end();
  });
  return moves;
}

std::optional<Move> Lockstep::find(ActionKind kind, const Actor& actor,
                                   const std::function<bool(const Move&)>& suits) const {
  for (const Candidate& candidate : rests_.back().candidates) {
    for (const Action action : states_.actions_of(candidate)) {
      if (action.kind != kind || states_.actor_of(action) != actor) continue;
      for (const Move& move : moves_of(candidate, action)) {
        if (!suits || suits(move)) return move;
      }
    }
  }
  return std::nullopt;
}

Contents Lockstep::final_contents() {
  settle();
  Contents contents;
  std::map<Index, std::vector<Reply>> left;
  for (Index index = 0; index < clients_.design().queues.size(); ++index) {
    const Queue& queue = clients_.design().queues[index];
    // Reading one queue can make room for another's dead letters, so stop at the depth at rest.
    const std::vector<Reply> expected = ready_in(likeness_, index);
    if (!states_.contents(likeness_, index).exists || !states_.plan().queues[index].reached)
      continue;
    left[index] = clients_.topology().read(queue, expected.size()).value_or(expected);
    record_.push_back(fmt::format("    left in {}: {}", queue.name, words_for(left[index])));
    std::vector<MessageNumber>& messages = contents[queue.name] = clients_.unsettled_in(queue.name);
    for (const Reply& heard : left[index]) messages.push_back(heard.message);
  }
  const auto difference_from = [&](Candidates fitting) -> std::string {
    for (const auto& queue : left) {
      const std::vector<Reply> example = ready_in(fitting.front(), queue.first);
      std::erase_if(fitting, [&](const Candidate& other) {
        return ready_in(other, queue.first) != queue.second;
      });
      if (!fitting.empty()) continue;
      return fmt::format("queue {} ends with {}; in the model with, for one, {}",
                         clients_.design().queues[queue.first].name, words_for(queue.second),
                         words_for(example));
    }
    return "";
  };
  const std::string difference = difference_from(rests_.back().candidates);
  if (!difference.empty() && !difference_from(after_all_doubts()).empty())
    throw Difference(difference);
  return contents;
}

}  // namespace ackcheck::conformance
