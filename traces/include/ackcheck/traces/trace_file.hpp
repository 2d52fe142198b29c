// The trace file (docs/traces.md): versioned JSON that holds the design and the steps of a run.
#pragma once

#include <ackcheck/model/run.hpp>
#include <filesystem>
#include <string_view>

namespace ackcheck {

// Every file that ackcheck writes has these words near its start.
inline constexpr std::string_view kSignature = "Written by ackcheck";

// The same trace always gives the same bytes.
std::string write_trace(const Trace& trace);

// For many traces of one large design, which it puts into words only once.
class TraceWriter {
 public:
  std::string write(const Trace& trace);

 private:
  std::shared_ptr<const Design> design_;
  std::string design_text_;
};

// Both throw InputError. `file` names the text in messages.
Trace parse_trace(std::string_view text, const std::string& file);
Trace load_trace(const std::filesystem::path& path);

}  // namespace ackcheck
