#include "strategy.hpp"

#include <algorithm>
#include <utility>

namespace ackcheck {
namespace {

// Few findings take more faults than this, so a large search is first tried with up to as many.
constexpr unsigned kMostFaultsToSample = 3;

struct Piece {
  std::shared_ptr<const Part> part;
  Plan plan;
};

// The branches that each producer has on its own, with up to so many messages.
std::vector<Piece> by_producer(Part part, Guarantee guarantee, unsigned messages) {
  part.design.check.messages = std::min(part.design.check.messages, messages);
  std::vector<Piece> pieces;
  for (const Producer& producer : std::exchange(part.design.producers, {})) {
    part.design.producers = {producer};
    for_each_branch(part, part.compile(guarantee), [&](Part branch) {
      Plan plan = branch.compile(guarantee);
      pieces.push_back({std::make_shared<const Part>(std::move(branch)), std::move(plan)});
    });
  }
  return pieces;
}

// Order is a matter of two messages; the other guarantees are about one.
std::vector<Piece> by_message(const Part& part, Guarantee guarantee) {
  return by_producer(part, guarantee, guarantee == Guarantee::InOrder ? 2 : 1);
}

Part watching_all_progress(Part part) {
  part.design.check.guarantees = {Guarantee::Progress};
  for (Queue& queue : part.design.queues) queue.guarantees.reset();
  return part;
}

std::shared_ptr<const Part> with_most_faults(Part part, unsigned faults) {
  part.design.check.max_faults = faults;
  if (faults == 0) part.design.check.faults = {};
  return std::make_shared<const Part>(std::move(part));
}

std::size_t count_findings(const Evidence& evidence, unsigned most_faults) {
  std::set<Violation> found;
  for (const Evidence::Searched& searched : evidence.searches) {
    for (const auto& [breach, steps] : searched.result->found) {
      if (count_faults(steps) > most_faults) continue;
      found.insert({breach.cause, searched.plan->places[breach.place]});
    }
  }
  return found.size();
}

// Many producers and many queues make a search for each pair, and few of those tell anything new.
class Novelties {
 public:
  // Returns whether a report could differ without this search.
  bool add(const Evidence::Searched& searched) {
    const SearchResult& result = *searched.result;
    const std::vector<Actor>& places = searched.plan->places;
    // One with gaps may yet be replaced.
    bool is_new =
        results_.emplace(&result, searched.is_hypothetical).second || !result.gaps.empty();
    for (const auto& [breach, steps] : result.found) {
      const Size size = {count_faults(steps), steps.size()};
      const auto [least, added] =
          least_.emplace(Violation{breach.cause, places[breach.place]}, size);
      is_new |= added || size < least->second;
      least->second = std::min(least->second, size);
    }
    for (Index place = 0; !searched.is_hypothetical && place < result.coverage.reached.size();
         ++place) {
      for (const Threshold threshold : result.coverage.reached[place].values()) {
        is_new |= reached_.emplace(places[place], threshold).second;
      }
    }
    return is_new;
  }

 private:
  using Size = std::pair<unsigned, std::size_t>;

  std::set<std::pair<const SearchResult*, bool>> results_;
  std::map<Violation, Size> least_;
  std::set<std::pair<Actor, Threshold>> reached_;
};

}  // namespace

void Evidence::add(Evidence other) {
  gaps.insert(gaps.end(), other.gaps.begin(), other.gaps.end());
  faults_covered = std::min(faults_covered, other.faults_covered);
  reductions.merge(other.reductions);
  add_findings(std::move(other));
}

void Evidence::add_findings(Evidence other) {
  std::ranges::move(other.searches, std::back_inserter(searches));
}

bool Evidence::has_findings() const {
  return std::ranges::any_of(searches,
                             [](const auto& each) { return !each.result->found.empty(); });
}

void Strategy::admit(const Design& design, Guarantee guarantee) {
  if (wanted_.empty()) return;
  features_ = features_of(design);
  admitted_ = admitted_for(features_, guarantee) & wanted_;
}

Evidence Strategy::examine_branches(const Part& part, const Plan& plan) {
  admit(part.design, plan.guarantee);
  if (!admitted_.contains(Reduction::Branches)) return examine_as_one(part, plan);
  Evidence evidence;
  Novelties novelties;
  const std::size_t branches = for_each_branch(part, plan, [&](Part branch) {
    admit(branch.design, plan.guarantee);
    const std::size_t known = with_findings_.size();
    Evidence one = examine(std::make_shared<const Part>(std::move(branch)), plan.guarantee);
    const auto is_stale = [&](const Evidence::Searched& each) { return !novelties.add(each); };
    if (std::erase_if(one.searches, is_stale) > 0) one.reductions.insert(kCheckedOnce);
    with_findings_.resize(known);
    std::ranges::copy_if(one.searches, std::back_inserter(with_findings_),
                         [](const auto& each) { return !each.result->found.empty(); });
    evidence.add(std::move(one));
  });
  if (branches > 1) evidence.reductions.insert("branches checked apart");
  return evidence;
}

Evidence Strategy::examine_as_one(const Part& part, const Plan& plan) {
  admit(part.design, plan.guarantee);
  return search(std::make_shared<const Part>(part), plan, Purpose::Cover, sizes_.most);
}

Evidence Strategy::cut_short(const std::string& gap) const {
  return {.searches = with_findings_, .gaps = {gap}, .faults_covered = std::nullopt};
}

Evidence Strategy::examine(const SharedPart& branch, Guarantee guarantee) {
  const Plan plan = branch->compile(guarantee);
  if (std::optional<Evidence> proof = prove_in_stages(*branch, plan)) return std::move(*proof);
  if (plan.total_messages() <= 1 || !admitted_.contains(Reduction::IndependentMessages) ||
      !messages_are_independent(plan)) {
    return cover(branch, plan);
  }
  // A message that can always come to rest starves no other.
  std::optional<Evidence> evidence =
      guarantee == Guarantee::AtLeastOnce ? prove_progress(*branch) : Evidence{};
  if (!evidence) return cover(branch, plan);
  for (const Piece& piece : by_message(*branch, guarantee)) {
    evidence->add(cover(piece.part, piece.plan));
  }
  evidence->reductions.insert("independent messages checked one at a time");
  return std::move(*evidence);
}

Evidence Strategy::cover(const SharedPart& part, const Plan& plan) {
  Evidence evidence = first_look(part, plan, Purpose::Cover);
  if (evidence.gaps.empty()) return evidence;
  return cover_large(part, plan, std::move(evidence));
}

// Runs with fewer faults or messages are runs too, as are random ones. They show violations that
// the search would take long to get to, and may leave it nothing to find.
Evidence Strategy::cover_large(const SharedPart& part, const Plan& plan, Evidence begun) {
  const unsigned faults = std::min(plan.max_faults, kMostFaultsToSample);
  Evidence smaller = {.faults_covered = std::nullopt};
  if (faults > 0) smaller = examine(with_most_faults(*part, faults - 1), plan.guarantee);
  const SharedPart sampled = with_most_faults(*part, faults);
  smaller.add_findings(
      search(sampled, sampled->compile(plan.guarantee), Purpose::Sample, sizes_.small));
  if (plan.total_messages() > 1 &&
      (!plan.needs_way_out() || std::ranges::all_of(foci_of(plan), &Focus::stays_stuck))) {
    for (const Piece& piece : by_message(*part, plan.guarantee)) {
      smaller.add_findings(first_look(piece.part, piece.plan, Purpose::Cover));
    }
  }
  smaller.faults_covered = std::max(smaller.faults_covered, begun.faults_covered);
  smaller.add_findings(std::move(begun));
  if (!smaller.gaps.empty()) return smaller;
  if (admitted_.contains(Reduction::NothingLeftToFind) &&
      count_findings(smaller, faults) == most_findings(plan)) {
    smaller.faults_covered = plan.max_faults;
    return smaller;
  }
  Evidence full = search(part, plan, Purpose::Cover, sizes_.most);
  if (full.gaps.empty()) return full;
  full.faults_covered = std::max(full.faults_covered, smaller.faults_covered);
  full.add_findings(std::move(smaller));
  return full;
}

// A stage has runs that the design has not, so what it finds only means that there is no proof.
std::optional<Evidence> Strategy::prove_in_stages(const Part& branch, const Plan& plan) {
  if (!admitted_.contains(Reduction::Stages) || !is_worth_staging(plan)) return std::nullopt;
  Evidence proof = {.reductions = {"stages checked apart"}};
  const auto add_stages = [&](const Part& part, Guarantee guarantee) {
    for (const Piece& piece : by_producer(part, guarantee, plan.messages)) {
      std::vector<PipelineStage> stages = stages_of(piece.plan);
      if (stages.empty()) return false;
      for (PipelineStage& stage : stages) {
        Evidence one = search(piece.part, std::move(stage.plan), Purpose::Prove, sizes_.most);
        if (!one.is_clean()) return false;
        one.searches.front().is_hypothetical = stage.is_hypothetical;
        proof.add(std::move(one));
      }
    }
    return true;
  };
  if (plan.guarantee != Guarantee::Progress && !add_stages(branch, plan.guarantee)) {
    return std::nullopt;
  }
  if (plan.needs_way_out() && !add_stages(watching_all_progress(branch), Guarantee::Progress)) {
    return std::nullopt;
  }
  return proof;
}

std::optional<Evidence> Strategy::prove_progress(const Part& branch) {
  const Part watched = watching_all_progress(branch);
  if (auto proof = prove_in_stages(watched, watched.compile(Guarantee::Progress))) return proof;
  Evidence proof;
  for (const Piece& piece : by_message(watched, Guarantee::Progress)) {
    Evidence one = first_look(piece.part, piece.plan, Purpose::Prove);
    if (!one.gaps.empty() &&
        !search(piece.part, piece.plan, Purpose::Sample, sizes_.small).has_findings()) {
      one = search(piece.part, piece.plan, Purpose::Prove, sizes_.most);
    }
    proof.add(std::move(one));
    if (!proof.is_clean()) return std::nullopt;
  }
  return proof;
}

Evidence Strategy::first_look(const SharedPart& part, const Plan& plan, Purpose purpose) {
  return search(part, plan, purpose, std::min(sizes_.most, sizes_.small));
}

Evidence Strategy::search(const SharedPart& part, Plan plan, Purpose purpose,
                          std::uint64_t most_states) {
  if (purpose != Purpose::Sample) reduce(plan, admitted_for(features_, plan.guarantee) & wanted_);
  const Searches::Known& known = searches_.get(plan, purpose, most_states);
  wants_more_ |= known.was_cut_short();
  Evidence evidence = {.gaps = known.result.gaps, .faults_covered = known.result.faults_covered};
  evidence.searches.push_back({part, std::make_shared<const Plan>(std::move(plan)), &known.result});
  if (purpose != Purpose::Prove && evidence.has_findings()) {
    with_findings_.push_back(evidence.searches.front());
  }
  return evidence;
}

}  // namespace ackcheck
