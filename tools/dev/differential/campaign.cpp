// ackcheck-differential FIRST-SEED COUNT
//
// Compares designs from that seed on, until COUNT have been compared in full. It prints each
// difference with the fewest changes that still show one.
#include <fmt/core.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <cstdio>

#include "comparison.hpp"
#include "near_sound.hpp"

namespace ackcheck::differential {
namespace {

constexpr std::uint64_t kSeedsBetweenTallies = 5000;

std::string difference_of(const Bytes& bytes) {
  const std::optional<Design> design = near_sound_design(bytes);
  return design ? compare_reductions(*design, takes_large_path(bytes)).difference : "";
}

Bytes with_fewest_changes(Bytes bytes) {
  for (std::size_t end = bytes.size(); end > kBytesOfBounds; end -= kBytesOfChange) {
    Bytes fewer = bytes;
    fewer.erase(fewer.begin() + end - kBytesOfChange, fewer.begin() + end);
    if (!difference_of(fewer).empty()) bytes = std::move(fewer);
  }
  return bytes;
}

struct Tally {
  std::map<Verdict, std::uint64_t> verdicts;
  std::uint64_t complete = 0;
  std::uint64_t partial = 0;
  std::uint64_t differences = 0;

  void print(std::uint64_t first, std::uint64_t last) {
    fmt::print(
        "Seeds {} to {}: {} compared in full ({} hold, {} violated), {} in part, {} differ\n",
        first, last, complete, verdicts[Verdict::Holds], verdicts[Verdict::Violated], partial,
        differences);
    std::fflush(stdout);
  }
};

int run(std::uint64_t first, std::uint64_t count) {
  Tally tally;
  std::uint64_t seed = first;
  for (; tally.complete < count; ++seed) {
    if (seed > first && (seed - first) % kSeedsBetweenTallies == 0) tally.print(first, seed - 1);
    const Bytes bytes = bytes_from_seed(seed);
    const std::optional<Design> design = near_sound_design(bytes);
    if (!design) continue;
    const Comparison comparison = compare_reductions(*design, takes_large_path(bytes));
    ++(comparison.is_complete ? tally.complete : tally.partial);
    if (comparison.is_complete) ++tally.verdicts[comparison.verdict];
    if (comparison.difference.empty()) continue;
    ++tally.differences;
    const Bytes fewest = with_fewest_changes(bytes);
    fmt::print("== Seed {}{}\n{}{}\n", seed, takes_large_path(bytes) ? ", as if large" : "",
               difference_of(fewest), write_design(near_sound_design(fewest).value_or(*design)));
    std::fflush(stdout);
  }
  tally.print(first, seed - 1);
  return tally.differences == 0 ? 0 : 1;
}

}  // namespace
}  // namespace ackcheck::differential

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: ackcheck-differential FIRST-SEED COUNT");
  return ackcheck::differential::run(std::stoull(argv[1]), std::stoull(argv[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
