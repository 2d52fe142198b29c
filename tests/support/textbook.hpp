#pragma once

#include <ackcheck/model/formats/design_file.hpp>

namespace ackcheck::test {

inline Design textbook(const Overrides& overrides = {}) {
  return load_design(ACKCHECK_SOURCE_DIR "/examples/textbook.yaml", overrides);
}

}  // namespace ackcheck::test
