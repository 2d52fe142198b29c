// The fuzzer's bytes make a design, on which the reductions must change no finding.
#include <ackcheck/model/formats/design_file.hpp>
#include <stdexcept>

#include "comparison.hpp"
#include "near_sound.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ackcheck::differential;
  const std::optional<ackcheck::Design> design = near_sound_design({data, size});
  if (!design) return -1;  // It stays out of the corpus.
  const Comparison comparison = compare_reductions(*design, takes_large_path({data, size}));
  if (!comparison.difference.empty()) {
    throw std::logic_error(comparison.difference + ackcheck::write_design(*design));
  }
  return comparison.is_complete ? 0 : -1;
}
