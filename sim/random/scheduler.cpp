#include <ackcheck/sim/scheduler.hpp>

namespace ackcheck {

Scheduler::Scheduler(std::uint64_t seed) : random_(seed), slow_kinds_(random_.next()) {
  constexpr std::array<Index, 4> kStayingPowers = {1, 2, 8, 32};
  slow_kinds_ &= random_.next();
  staying_power_ = kStayingPowers[random_.below(kStayingPowers.size())];
}

Faults Scheduler::pick_mix(Faults allowed) {
  Faults mix;
  const std::uint64_t bits = random_.next();
  for (const FaultRow& fault : kFaults) {
    const bool picked = (bits >> static_cast<unsigned>(fault.value) & 1) != 0;
    if (picked && allowed.contains(fault.value)) mix.insert(fault.value);
  }
  return mix.empty() ? allowed : mix;
}

const Action* Scheduler::pick_fault(std::span<const Action> actions, Faults mix) {
  const auto is_in_mix = [mix](Action action) {
    const std::optional<Fault> fault = row_of(action.kind).fault;
    return fault && mix.contains(*fault);
  };
  const Index count = std::ranges::count_if(actions, is_in_mix);
  if (count == 0) return nullptr;
  Index skip = random_.below(count);
  return &*std::ranges::find_if(actions,
                                [&](Action action) { return is_in_mix(action) && skip-- == 0; });
}

Index Scheduler::choose(Question question, Index /*about*/, Index options) {
  if (question == Question::BacklogLasts) return random_.one_in(staying_power_) ? 0 : 1;
  return random_.below(options);
}

}  // namespace ackcheck
