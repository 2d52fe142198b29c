#include "searches.hpp"

#include <ackcheck/model/checkpoint.hpp>
#include <ackcheck/sim/parts.hpp>
#include <ackcheck/sim/sample.hpp>
#include <ackcheck/sim/trace_minimiser.hpp>
#include <algorithm>

namespace ackcheck {
namespace {

std::size_t digest_of(const NamelessPlan& plan) {
  std::size_t digest = plan.routes.size();
  for (const QueuePlan& queue : plan.queues) {
    digest = digest * 31 + queue.max_length + queue.delivery_limit + queue.instances.size();
  }
  return digest * 31 + plan.copy_kinds.size();
}

}  // namespace

const Searches::Known& Searches::get(const Plan& plan, Purpose purpose, std::uint64_t most_states) {
  checkpoint();
  const NamelessPlan& nameless = plan;
  const auto [begin, end] = known_.equal_range(digest_of(plan));
  auto found = std::find_if(begin, end, [&](const auto& each) {
    return each.second.purpose == purpose && each.second.nameless == nameless;
  });
  if (found == end) found = known_.emplace(digest_of(plan), Known{nameless, purpose});
  Known& known = found->second;
  if (known.most_states == 0 || (known.was_cut_short() && known.most_states < most_states)) {
    SearchResult result = make(plan, purpose, most_states);
    // With little of the budget left, a second search may not get as far as the first.
    if (result.states < known.result.states && !result.gaps.empty()) {
      known.result.gaps = result.gaps;
    } else {
      known.result = std::move(result);
    }
    known.most_states = most_states;
  }
  return known;
}

SearchResult Searches::make(const Plan& plan, Purpose purpose, std::uint64_t most_states) {
  if (purpose == Purpose::Sample) {
    return sample_runs(plan, budget_, {.runs = most_states / 20 + 1, .steps = 5 * most_states});
  }
  SearchOptions options = {most_states};
  if (plan.uses(Reduction::NothingLeftToFind)) options.enough_findings = most_findings(plan);
  if (purpose == Purpose::Prove) options.enough_findings = 1;
  SearchResult result = search(plan, options, budget_);
  if (purpose == Purpose::Prove || result.found.empty()) return result;
  // The part is far quicker to play than the whole. A trace that needs an abstraction stays as it
  // is, as do those that the budget leaves no time for.
  budget_.attempt([&] {
    TraceMinimiser minimiser(plan);
    for (auto& [breach, steps] : result.found) {
      steps = (is_lasting(breach.cause) ? minimiser.slice(breach, steps)
                                        : minimiser.shrink(breach, steps))
                  .value_or(steps);
    }
  });
  return result;
}

}  // namespace ackcheck
