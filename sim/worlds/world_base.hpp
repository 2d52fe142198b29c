// The part of a World that is the same for every kind of storage.
#pragma once

#include "../reductions/repeats.hpp"
#include "../reductions/shortcuts.hpp"
#include "../reductions/tags.hpp"
#include "model/world/apply.hpp"
#include "model/world/invariants.hpp"

namespace ackcheck::ACKCHECK_HOST {

template <class Interface>
class WorldBase : public Interface {
 public:
  explicit WorldBase(const Plan& plan)
      : sys_(plan), ordinary_(plan), faults_(plan), scratch_(plan) {}

  std::span<const Action> ordinary_actions() final {
    list_ordinary(sys_, ordinary_);
    return ordinary_.view();
  }

  std::span<const Action> fault_actions() final {
    list_faults(sys_, faults_);
    return faults_.view();
  }

  std::span<const Breach> apply(Action action, Chooser& chooser) final {
    sys_.breaches.clear();
    sys_.chooser = &chooser;
    ACKCHECK_HOST::apply(sys_, action);
    if (action.kind == ActionKind::Settle && sys_.bounds_repeats)
      renumber_tags(sys_, sys_.instances[action.subject]);
    if (checks_invariants_) [[unlikely]]
      check_now_and_then();
    return sys_.breaches;
  }

  bool at_goal() final {
    const auto rests = [this] {
      list_work(sys_, scratch_);
      return is_at_rest(sys_, scratch_);
    };
    const auto is_finished = [this] {
      list_ordinary(sys_, scratch_);
      return scratch_.view().empty();
    };
    return ACKCHECK_HOST::at_goal(sys_, rests, is_finished);
  }

  std::vector<Breach> diagnose(std::span<const Action> loop) final {
    return ACKCHECK_HOST::diagnose(sys_, loop);
  }

  [[nodiscard]] const Coverage& coverage() const final { return sys_.coverage; }

 protected:
  System& sys() { return sys_; }
  [[nodiscard]] const System& sys() const { return sys_; }

 private:
  // After every step, unless the system is so large that a run would take time in its square.
  void check_now_and_then() {
    constexpr std::size_t kLarge = 256;
    const std::size_t size = sys_.plan.places.size() * (1 + sys_.plan.total_messages() / 4);
    if (++unchecked_steps_ <= size / kLarge) return;
    unchecked_steps_ = 0;
    check_all_invariants(sys_);
  }

  System sys_;
  bool checks_invariants_ = checks_invariants();
  std::size_t unchecked_steps_ = 0;
  ActionList ordinary_;
  ActionList faults_;
  ActionList scratch_;
};

}  // namespace ackcheck::ACKCHECK_HOST
