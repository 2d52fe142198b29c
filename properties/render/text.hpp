// Pieces of the text report that the other formats quote.
#pragma once

#include <ackcheck/properties/render.hpp>
#include <ackcheck/traces/story.hpp>

namespace ackcheck {

std::string headline(const GuaranteeReport& report, bool colour);
// "4.2 ms", "1.50 s"
std::string duration_words(double seconds);
// Labels in one column and values in the next, indented by three. Prose wraps at `columns`.
std::string facts_text(const std::vector<Fact>& facts, std::size_t columns = 0);
// Which queues a finding stands for, and the commonest remarks on them.
std::vector<Fact> facts_of(std::span<const Occurrence> occurrences);
// The story, then what to do next.
std::string finding_text(const Finding& finding, const RenderOptions& options,
                         std::size_t most_steps = kStepsShown);
std::string warnings_text(const std::vector<Warning>& warnings, bool colour);
std::vector<Fault> faults_left_out(const Design& design);

}  // namespace ackcheck
