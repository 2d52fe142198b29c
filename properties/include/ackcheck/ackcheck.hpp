// All of ackcheck::ackcheck that most users need (docs/library.md). Nothing here keeps global
// state, so any function may be called from several threads at once. Bad input throws InputError.
#pragma once

#include <ackcheck/model/formats/design_file.hpp>  // load_design, with_overrides, write_design
#include <ackcheck/properties/check.hpp>           // check, simulate, replay
#include <ackcheck/properties/experiment.hpp>      // Your own properties and handlers; shrink
#include <ackcheck/properties/render.hpp>          // report_text, report_json, report_junit
#include <ackcheck/properties/scenario.hpp>        // Scenario
#include <ackcheck/traces/chart.hpp>               // chart_dot
#include <ackcheck/traces/story.hpp>               // story_of, story_text
#include <ackcheck/traces/trace_file.hpp>          // load_trace, write_trace
