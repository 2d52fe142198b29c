// All of ackcheck::testing (docs/library.md).
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <ackcheck/ackcheck.hpp>
#include <ackcheck/testing/adapters.hpp>
