#include "flow.hpp"

namespace ackcheck {
namespace {

// Asking about every route takes time in the square of this.
constexpr std::size_t kMostForms = 5000;

}  // namespace

Indexes exits_of(const Form& form) {
  Indexes exits = form.published;
  exits.insert(exits.end(), {form.rejected, form.died});
  std::erase(exits, kNone);
  return exits;
}

bool may_come_round(Index route, const Blueprint& plan) {
  if (plan.forms.size() > kMostForms) return true;
  std::vector<bool> seen(plan.forms.size());
  for (Indexes waiting = {route}; !waiting.empty();) {
    const Route& taken = plan.routes[waiting.back()];
    waiting.pop_back();
    for (const Route::Target& target : taken.targets) {
      if (seen[target.form]) continue;
      seen[target.form] = true;
      for (const Index exit : exits_of(plan.forms[target.form])) {
        if (exit == route) return true;
        waiting.push_back(exit);
      }
    }
  }
  return false;
}

}  // namespace ackcheck
