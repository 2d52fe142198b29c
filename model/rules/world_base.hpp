// The part of a World that is the same for every kind of storage.
#pragma once

#include "apply.hpp"
#include "goals.hpp"

namespace ackcheck::ACKCHECK_RULES {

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
    ACKCHECK_RULES::apply(sys_, action);
    return sys_.breaches;
  }

  bool at_goal() final { return ACKCHECK_RULES::at_goal(sys_, scratch_); }

  std::vector<Breach> diagnose(std::span<const Action> loop) final {
    return ACKCHECK_RULES::diagnose(sys_, loop);
  }

  [[nodiscard]] const Coverage& coverage() const final { return sys_.coverage; }

 protected:
  System& sys() { return sys_; }
  [[nodiscard]] const System& sys() const { return sys_; }

 private:
  System sys_;
  ActionList ordinary_;
  ActionList faults_;
  ActionList scratch_;
};

}  // namespace ackcheck::ACKCHECK_RULES
