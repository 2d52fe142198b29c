// Each batch of states is expanded by all threads, and then each thread enters the successors that
// belong in its own tables, in their order. So no lock is needed, and the first way to a state is
// the same for any number of threads.
#include <fmt/core.h>

#include <ackcheck/sim/thread_pool.hpp>
#include <algorithm>
#include <atomic>
#include <deque>

#include "explorer.hpp"
#include "round_graph.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostChunkStates = 256;
// Large states come fewer at a time, so that a batch cannot overshoot the budget by much.
constexpr std::size_t kMostChunkBytes = 1 << 16;
constexpr std::size_t kChunksPerThread = 32;
// A search that can find nothing goes on this far, to tell how messages end.
constexpr Index kStatesForCoverage = 50'000;
constexpr std::size_t kFewestChunksToShare = 4;

// Thrown to end a search early, as LimitReached is.
struct NeedsMoreRoom {};
struct NothingLeftToFind {};

class Search {
 public:
  Search(const Plan& plan, const SearchOptions& options, Capacities& capacities, Budget& budget,
         ThreadPool& pool, SearchResult& result)
      : plan_(plan),
        options_(options),
        capacities_(capacities),
        budget_(budget),
        pool_(pool),
        result_(result),
        tables_(budget.threads()),
        explorers_(budget.threads()) {}

  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() {
    result_.states = tree_.size();
    for (const auto& each : explorers_) {
      if (each) result_.coverage.add(each->coverage());
    }
  }

  void run() {
    const std::uint64_t first = explorer(0).first_fingerprint();
    chunk_states_ =
        std::clamp<std::size_t>(kMostChunkBytes / explorer(0).state_size(), 1, kMostChunkStates);
    merged_ = {{first, 0}};
    tables_[table_for(first, tables_.size())].keep_new(merged_);
    add_state({}, first);
    std::vector<Level> round = {{0, 1, 0, 0}};
    std::vector<Level> previous;
    for (Index faults = 0;; ++faults) {
      const Index round_begin = round.front().begin;
      explore_round(round, previous);
      if (plan_.needs_way_out()) find_stuck_states(round);
      const bool fixed_point = round_begin == tree_.size();
      if (result_.gaps.empty()) result_.faults_covered = fixed_point ? plan_.max_faults : faults;
      if (fixed_point || faults == plan_.max_faults) return;
      previous = std::exchange(round, {{tree_.size(), tree_.size(), 0, faults + 1}});
    }
  }

 private:
  Explorer& explorer(unsigned member) {
    if (!explorers_[member]) {
      explorers_[member] =
          std::make_unique<Explorer>(plan_, options_.make_world(plan_, capacities_), tree_);
    }
    return *explorers_[member];
  }

  // A level comes from the one before it, and by a fault from that depth of the previous round.
  void explore_round(std::vector<Level>& round, const std::vector<Level>& previous) {
    for (Index depth = 0; round[depth].begin < round[depth].end || depth < previous.size();
         ++depth) {
      level_begin_ = tree_.size();
      add_chunks(round[depth], false);
      if (depth < previous.size()) add_chunks(previous[depth], true);
      run_batch();
      round.push_back({level_begin_, tree_.size(), depth + 1, round[depth].faults});
    }
  }

  void add_chunks(const Level& level, bool by_faults) {
    for (Index begin = level.begin; begin < level.end; begin += chunk_states_) {
      if (batch_size_ == kChunksPerThread * tables_.size()) run_batch();
      if (batch_size_ == chunks_.size()) chunks_.emplace_back().shares.resize(tables_.size());
      Chunk& chunk = chunks_[batch_size_++];
      chunk.states = {begin, std::min(level.end, begin + chunk_states_), level.depth, level.faults};
      chunk.by_faults = by_faults;
      chunk.first_parent.reset();
      if (by_faults || begin == 0) continue;
      chunk.first_parent = first_parents_.front();
      first_parents_.pop_front();
    }
  }

  void run_batch() {
    const std::span<Chunk> batch(chunks_.data(), std::exchange(batch_size_, 0));
    if (batch.empty()) return;
    if (has_found_enough()) throw NothingLeftToFind{};
    if (auto why = budget_.reason_to_stop(bytes_needed_soon())) throw LimitReached(*why);
    if (tree_.size() > options_.most_states) {
      throw LimitReached(fmt::format("it has more than {} states", options_.most_states));
    }
    if (batch.size() < kFewestChunksToShare || tables_.size() == 1) {
      for (Chunk& chunk : batch) {
        explorer(0).expand(chunk, parents_);
        for (unsigned table = 0; table < tables_.size(); ++table) keep_new({&chunk, 1}, table);
      }
    } else {
      std::atomic<std::size_t> next = 0;
      pool_.run([&](unsigned member) {
        for (std::size_t at = next++; at < batch.size(); at = next++)
          explorer(member).expand(batch[at], parents_);
      });
      pool_.run([&](unsigned member) { keep_new(batch, member); });
    }
    parents_.drop_before(first_parents_.empty() ? parents_.end() : first_parents_.front());
    const Index before = tree_.size();
    for (Chunk& chunk : batch) collect(chunk);
    budget_.report(tree_.size() - before, batch.front().states.faults);
  }

  [[nodiscard]] bool has_found_enough() const {
    if (!options_.enough_findings || result_.found.size() < *options_.enough_findings) return false;
    return !result_.found.empty() || tree_.size() > kStatesForCoverage;
  }

  void keep_new(std::span<Chunk> batch, unsigned table) {
    for (Chunk& chunk : batch) tables_[table].keep_new(chunk.shares[table].candidates);
  }

  void collect(Chunk& chunk) {
    for (const auto& [breach, link] : chunk.breaches) {
      if (is_new(breach))
        result_.found.push_back({breach, explorer(0).steps_to(link.parent, link)});
    }
    for (const ContainerFull& full : chunk.overflows) note_overflow(full);
    if (chunk.too_many_choices) {
      throw LimitReached(fmt::format("one step can go more than {} ways", Link::kMostWays));
    }
    merged_.clear();
    for (const Chunk::Share& share : chunk.shares) {
      std::swap(merged_, partly_merged_);
      merged_.resize(partly_merged_.size() + share.candidates.size());
      std::ranges::merge(partly_merged_, share.candidates, merged_.begin(), {},
                         &Candidate::position, &Candidate::position);
    }
    Index parent = kNone;
    for (const auto& [fingerprint, position] : merged_) {
      const Link& link = chunk.links[position];
      if (std::exchange(parent, link.parent) != link.parent)
        parents_.push_back(chunk.bytes_of(parent));
      if ((tree_.size() - level_begin_) % chunk_states_ == 0)
        first_parents_.push_back(parents_.end() - 1);
      add_state(link, fingerprint);
    }
    graph_.add_steps(chunk);
    result_.transitions += chunk.transitions;
  }

  void add_state(const Link& link, std::uint64_t fingerprint) {
    tree_.push_back(link);
    if (plan_.needs_way_out()) graph_.add_state(fingerprint);
  }

  [[nodiscard]] bool is_new(const Breach& breach) const {
    return !breach.is_among(result_.found, &SearchFinding::breach);
  }

  void note_overflow(const ContainerFull& full) {
    if (capacities_.grow(full)) throw NeedsMoreRoom{};
    const Actor& place = plan_.places[full.place];
    const std::string gap = fmt::format("the {} of {} {} grow without bound",
                                        name_of(full.container), name_of(place.kind), place.name);
    if (std::ranges::count(result_.gaps, gap) == 0) result_.gaps.push_back(gap);
  }

  void find_stuck_states(const std::vector<Level>& round) {
    const auto visit = [&](Index state) -> World& {
      checkpoint();
      return explorer(0).visit(state,
                               std::ranges::upper_bound(round, state, {}, &Level::end)->depth);
    };
    for (const Indexes& states : graph_.take_stuck_states(tables_)) {
      std::vector<Action> loop;
      for (const Index state : states) {
        for (const Action action : visit(state).ordinary_actions()) {
          if (!action.is_timeout() && std::ranges::count(loop, action) == 0) loop.push_back(action);
        }
      }
      for (const Breach& breach : visit(states.front()).diagnose(loop)) {
        if (!is_new(breach)) continue;
        result_.found.push_back({breach, explorer(0).steps_to(states.front(), std::nullopt)});
      }
    }
  }

  [[nodiscard]] std::uint64_t bytes_needed_soon() const {
    std::uint64_t bytes = graph_.bytes_to_take_stuck_states();
    for (const SeenTable& table : tables_) {
      const FingerprintSet& set = table.set();
      const bool grows_soon = set.size() * 4 > set.capacity() * 3;
      bytes += grows_soon ? set.capacity() * sizeof(std::uint64_t) : 0;
    }
    return bytes;
  }

  const Plan& plan_;
  const SearchOptions& options_;
  Capacities& capacities_;
  Budget& budget_;
  ThreadPool& pool_;
  SearchResult& result_;

  Index chunk_states_ = 0;
  Tree tree_;
  std::vector<SeenTable> tables_;
  Parents parents_;
  std::deque<std::uint64_t> first_parents_;  // For each chunk that is yet to be made.
  Index level_begin_ = 0;                    // Of the level being filled.
  std::vector<std::unique_ptr<Explorer>> explorers_;
  std::vector<Chunk> chunks_;
  std::size_t batch_size_ = 0;
  std::vector<Candidate> merged_;
  std::vector<Candidate> partly_merged_;
  RoundGraph graph_;  // Only if the guarantee needs a way out.
};

}  // namespace

SearchResult search(const Plan& plan, const SearchOptions& options, Budget& budget) {
  SearchResult result;
  Capacities capacities(plan);
  if (capacities.too_large() ||
      std::max(plan.queues.size(), plan.instances.size() + plan.producers.size()) >
          Link::kMostSubjects) {
    result.gaps = {"the design has too many messages or actors to be searched; simulate it"};
    return result;
  }
  ThreadPool pool(budget.threads());
  for (;;) {
    try {
      result.gaps.clear();
      result.transitions = 0;
      Search(plan, options, capacities, budget, pool, result).run();
    } catch (const NeedsMoreRoom&) {
      continue;  // What it found so far, it would find again in the same way.
    } catch (const NothingLeftToFind&) {
      result.gaps.clear();
      result.faults_covered = plan.max_faults;
    } catch (const LimitReached& limit) {
      result.gaps.emplace_back(limit.what());
    } catch (const std::bad_alloc&) {
      result.gaps.emplace_back("memory ran out");
    }
    return result;
  }
}

}  // namespace ackcheck
