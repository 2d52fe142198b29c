// The kinds of change that a fix is made of. Each applies itself to those who took part in a run.
#pragma once

#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <functional>

#include "edits.hpp"

namespace ackcheck {

// All that remedies need to know of a finding.
struct Clue {
  Cause cause = Cause::None;
  std::vector<Actor> actors;  // Those who took part: its place, and then the latest first.
  Faults faults;
  bool has_dead_letter = false;
  bool has_onward_publish = false;
};

// The actors of a clue, as the design has them.
struct Suspects {
  const Design& design;
  const Clue& clue;
  std::vector<Producer> producers;
  std::vector<OnwardPublish> publishes;
  std::vector<Exchange> exchanges;
  std::vector<Queue> queues;
  std::vector<Consumer> consumers;
};

using Changes = std::vector<Change>;
using Move = std::function<void(const Suspects&, Changes&)>;

// How much a change takes. Reconciliation mends nearly anything, and is a system of its own.
inline constexpr unsigned kSetting = 1;
inline constexpr unsigned kNewPart = 2;
inline constexpr unsigned kMigration = 3;
inline constexpr unsigned kLastResort = 1000;

// Where the design does not say which queue is meant, this many are tried.
inline constexpr std::size_t kMostGuesses = 3;

Clue clue_of(const Finding& finding);
Changes remedies_for(const Design& design, const Clue& clue);

struct Setting {
  std::string key;
  std::string value;
  std::string_view what;  // {} stands for the owner.
  unsigned effort = kSetting;
};

// Gives one setting to each of a kind of suspect that `lacks` it.
template <class Owner, class Lacks>
Move set_on(std::vector<Owner> Suspects::* owners, const Setting& setting, Lacks lacks) {
  return [=](const Suspects& suspects, Changes& changes) {
    for (const Owner& owner : suspects.*owners) {
      if (!std::invoke(lacks, owner)) continue;
      changes.push_back({fmt::format(fmt::runtime(setting.what), words_for(owner)),
                         {edit(owner, setting.key, setting.value)},
                         setting.effort});
    }
  };
}

bool has_consumer(const Design& design, const Queue& queue);
bool has_name(const Design& design, const std::string& name);  // For a queue or an exchange.
bool settles(const HandlerStep& step);

// In topology_moves.cpp.
void bind_expected_queues(const Suspects& suspects, Changes& changes);
void bind_unrouted_keys(const Suspects& suspects, Changes& changes);
void correct_keys(const Suspects& suspects, Changes& changes);
void correct_exchange_name(const Suspects& suspects, Changes& changes);
void add_alternate_exchange(const Suspects& suspects, Changes& changes);
void add_parking_queue(const Suspects& suspects, Changes& changes);
void redirect_dead_letters(const Suspects& suspects, Changes& changes);
void hold_dead_letters(const Suspects& suspects, Changes& changes);
void use_quorum_queue(const Suspects& suspects, Changes& changes);
void add_nodes(const Suspects& suspects, Changes& changes);
void lift_limits(const Suspects& suspects, Changes& changes);

// In handler_moves.cpp.
void ack_manually(const Suspects& suspects, Changes& changes);
void ack_last(const Suspects& suspects, Changes& changes);
void ack_singly(const Suspects& suspects, Changes& changes);
void add_missing_ack(const Suspects& suspects, Changes& changes);
void requeue_failures(const Suspects& suspects, Changes& changes);
void reject_failures(const Suspects& suspects, Changes& changes);
void retry_in_place(const Suspects& suspects, Changes& changes);

}  // namespace ackcheck
