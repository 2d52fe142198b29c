// The files of each finding, and the report that points to them.
#pragma once

#include "job.hpp"

namespace ackcheck::cli {

// Whether the time and the threads for a picture are there.
bool may_draw();

// Writes each finding's trace, DOT and SVG into job.folder(), and notes them in `options`. Throws
// if a file cannot be written; `options` then has those that were.
void write_findings(const Job& job, const Report& report, RenderOptions& options);

using Render = std::function<std::string(const RenderOptions&)>;
// The design and the report must outlive it.
Render renderer(Format format, const Design& design, const Report& report);

// Writes the files and prints the report, which is printed even if the files fail.
Exit conclude(const Job& job, const Report& report, const Render& render,
              RenderOptions options = {});

}  // namespace ackcheck::cli
