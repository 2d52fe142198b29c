// Prints the milliseconds that the library takes for each feature, as the cells of a table's row.
// tools/dev/bench/features gives it a design and a change that breaks it.
#include <fmt/core.h>

#include <ackcheck/ackcheck.hpp>
#include <ackcheck/review/review.hpp>
#include <ackcheck/traces/svg.hpp>
#include <chrono>

namespace ackcheck {
namespace {

auto timed(auto work) {
  const auto start = std::chrono::steady_clock::now();
  auto result = work();
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  fmt::print(" {:.0f} |", taken.count());
  return result;
}

void time_features(const Design& sound, const Design& flawed) {
  const CheckOptions options = {.limits = {.time = std::chrono::seconds(10)}};
  timed([&] { return check(sound, options); });
  timed([&] { return check(with_overrides(sound, {"check.guarantees=all"}), options); });
  timed([&] { return simulate(sound); });
  const Finding finding = timed([&] {
    Finding first = check(flawed, options).guarantees.at(0).findings.at(0);
    render_svg(chart_dot(first.trace, first.run));
    return first;
  });
  timed([&] { return replay(finding.trace); });
  timed([&] { return fix(flawed, options); });
  timed([&] { return review_html(review(flawed, options)); });
}

}  // namespace
}  // namespace ackcheck

int main(int count, char** words) {
  if (count != 3) {
    fmt::print(stderr, "usage: bench_features DESIGN PATH=VALUE\n");
    return 2;
  }
  ackcheck::time_features(ackcheck::load_design(words[1]),
                          ackcheck::load_design(words[1], {words[2]}));
}
