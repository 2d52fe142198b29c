#include <ackcheck/conformance/conformance.hpp>
#include <list>

#include "schedule.hpp"

namespace ackcheck::conformance {
namespace {

// A restart takes far longer than a schedule, so the schedules of one round share it. What becomes
// of a schedule depends on its seed alone: odd seeds see a crash, which in one round of three is a
// graceful stop.
constexpr std::uint64_t kRound = 100;

class Round {
 public:
  Round(Cluster& cluster, const CampaignOptions& options, Campaign& campaign)
      : cluster_(&cluster), options_(&options), campaign_(&campaign) {}

  void add(std::uint64_t seed) {
    if (!is_over()) schedules_.emplace_back(*cluster_, seed, *options_);
  }

  void play_without_crash() {
    each([](Schedule& schedule) { schedule.advance(25, 70); });
    finish();
  }

  void play_with_crash(bool graceful) {
    each([](Schedule& schedule) { schedule.advance(5, 35); });
    // A second pass, so that each has something fresh at stake.
    each([](Schedule& schedule) { schedule.advance(2, 4); });
    // To the model, an answer that a surviving connection has not read is one not yet given.
    if (options_->nodes > 1) each([](Schedule& schedule) { schedule.take_answers(); });
    each([&](Schedule& schedule) { schedule.crash(graceful); });
    each([](Schedule& schedule) { schedule.advance(0, 6); });
    cluster_->restart(kVictim);
    each([](Schedule& schedule) { schedule.restart(); });
    each([](Schedule& schedule) { schedule.advance(0, 35); });
    finish();
  }

  [[nodiscard]] bool is_over() const {
    return options_->stops_at_difference && !campaign_->mismatches.empty();
  }

 private:
  void each(const std::function<void(Schedule&)>& phase) {
    for (auto next = schedules_.begin(); next != schedules_.end() && !is_over();) {
      const auto schedule = next++;
      try {
        phase(*schedule);
        continue;
      } catch (const Difference& difference) {
        report(schedule->mismatch(difference.what()));
      } catch (const CutShort&) {
        ++campaign_->cut_short;
      } catch (const StagingError& error) {
        report(schedule->mismatch(error.what()));
      }
      ended_.splice(ended_.end(), schedules_, schedule);
    }
  }

  void report(const Mismatch& mismatch) {
    campaign_->mismatches.push_back(mismatch);
    if (options_->on_mismatch) options_->on_mismatch(mismatch);
  }

  void finish() {
    each([](Schedule& schedule) { schedule.finish(); });
    ended_.splice(ended_.end(), schedules_);
    for (Schedule& schedule : ended_) {
      schedule.add_counts_to(*campaign_);
      schedule.clear();
    }
    ended_.clear();
  }

  Cluster* cluster_;
  const CampaignOptions* options_;
  Campaign* campaign_;
  std::list<Schedule> schedules_;
  std::list<Schedule> ended_;
};

}  // namespace

Campaign run_campaign(const Installation& installation, const CampaignOptions& options) {
  Cluster cluster(installation, {.nodes = options.nodes});
  Campaign campaign{.version = cluster.version()};
  const std::uint64_t end = options.seed + options.schedules;
  for (std::uint64_t seed = options.seed; seed < end;) {
    const std::uint64_t number = seed / kRound;
    Round without_crash(cluster, options, campaign);
    Round with_crash(cluster, options, campaign);
    std::vector<std::uint64_t> odd;
    for (; seed < end && seed / kRound == number; ++seed) {
      if (seed % 2 == 1) {
        odd.push_back(seed);
      } else {
        without_crash.add(seed);
        without_crash.play_without_crash();
      }
    }
    for (const std::uint64_t one : odd) with_crash.add(one);
    if (!odd.empty()) with_crash.play_with_crash(number % 3 == 1);
    if (with_crash.is_over()) break;
  }
  return campaign;
}

}  // namespace ackcheck::conformance
