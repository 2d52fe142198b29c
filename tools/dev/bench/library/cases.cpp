// RapidCheck cases a second, with generating, running and tagging all counted.
#include <benchmark/benchmark.h>

#include <ackcheck/testing.hpp>

namespace ackcheck {
namespace {

void count_cases(benchmark::State& state, const std::function<void()>& property) {
  constexpr int kCases = 100;  // RapidCheck's default.
  const auto nothing = rc::gen::just(0);
  std::cerr.setstate(std::ios::failbit);  // It reports each round.
  for (int round = 0; state.KeepRunningBatch(kCases); ++round) {
    const bool holds = rc::check([&] {
      for (int skipped = 0; skipped < round % 10; ++skipped) *nothing;  // For other cases.
      property();
    });
    if (!holds) state.SkipWithError("the property failed");
  }
  std::cerr.clear();
  state.SetItemsProcessed(state.iterations());
}

Design textbook() { return load_design(ACKCHECK_SOURCE_DIR "/examples/textbook.yaml"); }

void textbook_compiled_once(benchmark::State& state) {
  Lab lab({textbook()});
  const rc::Gen<FaultSchedule> schedules = gen::fault_schedules(textbook());
  count_cases(state, [&] { rc_assert_survives(lab, *schedules); });
}
BENCHMARK(textbook_compiled_once);

void textbook_compiled_for_each_case(benchmark::State& state) {
  const Design design = textbook();
  count_cases(state, [&] { rc_assert_survives(design, *gen::fault_schedules(design)); });
}
BENCHMARK(textbook_compiled_for_each_case);

void generated_designs(benchmark::State& state) {
  count_cases(state, [] {
    const Design design = *gen::designs(textbook_conditions());
    rc_assert_survives(design, *gen::fault_schedules(design));
  });
}
BENCHMARK(generated_designs);

}  // namespace
}  // namespace ackcheck
