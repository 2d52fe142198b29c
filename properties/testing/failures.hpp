// What a failed test says, and the files that it leaves.
#pragma once

#include <ackcheck/properties/experiment.hpp>

namespace ackcheck {

// RapidCheck fails many times as it shrinks. Each failure replaces the files of the one before, so
// that those of the smallest are left.
enum class Runner : std::uint8_t { GoogleTest, RapidCheck };

std::string explain(const Failure& failure, Runner runner);
// Every finding that is not accepted, and every gap.
std::string explain(const Report& report, Runner runner);

}  // namespace ackcheck
