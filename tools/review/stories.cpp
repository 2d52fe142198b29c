#include <fmt/format.h>

#include <ackcheck/traces/chart.hpp>
#include <ackcheck/traces/svg.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "matrix.hpp"
#include "sections.hpp"

namespace ackcheck {
namespace {

using enum Span::Style;

constexpr std::size_t kMostPlacesNamed = 4;
// One cause is told for at most this many changed designs.
constexpr std::ptrdiff_t kMostStoriesAlike = 2;

std::string anchor_of(std::size_t index) { return fmt::format("story-{}", index + 1); }

}  // namespace

std::string faults_words(const std::vector<Fault>& faults) {
  return faults.empty() ? "no fault" : joined(names_of(faults), " + ");
}

std::string Stories::add(const Finding& finding, bool is_asked, const std::string& setting) {
  const Violation& violation = finding.trace.violation;
  auto story = std::ranges::find_if(stories_, [&](const Story& told) {
    return told.finding->trace.violation.cause == violation.cause && told.setting == setting &&
           told.finding->accepted == finding.accepted &&
           std::ranges::is_permutation(told.finding->faults, finding.faults);
  });
  if (story == stories_.end()) {
    const auto is_alike = [&](const Story& told) {
      return told.finding->trace.violation.cause == violation.cause && !told.setting.empty() &&
             told.setting != setting;
    };
    const bool is_repetitive =
        !setting.empty() && std::ranges::count_if(stories_, is_alike) >= kMostStoriesAlike;
    if ((is_brief_ && !is_asked) || is_repetitive) return "";
    story = stories_.insert(story, {&finding, is_asked, setting});
  }
  if (std::ranges::count(story->places, violation.place) == 0)
    story->places.push_back(violation.place);
  return anchor_of(static_cast<std::size_t>(story - stories_.begin()));
}

void Stories::write(Page& page, const PageOptions& options) const {
  if (stories_.empty()) return;
  page.heading(2, "Stories", "stories");
  for (std::size_t index = 0; index < stories_.size(); ++index) {
    const auto& [finding, is_asked, setting, places] = stories_[index];
    const CauseRow& cause = row_of(finding->trace.violation.cause);
    page.heading(3, fmt::format("{}. {}", index + 1, cause.title), anchor_of(index));
    std::vector<std::string> names(places.size());
    std::ranges::transform(places, names.begin(), place_words);
    const std::string at = location_words(finding->at);
    page.paragraph(
        {{fmt::format("{} {} with {}, at {}{}.{}",
                      setting.empty() ? "It breaks" : setting + ", it breaks",
                      name_of(cause.guarantee), faults_words(finding->faults),
                      listed(shortened(names, kMostPlacesNamed)), at.empty() ? "" : " (" + at + ")",
                      finding->accepted ? " Accepted: " + *finding->accepted : ""),
          Muted}});
    if (places.size() > kMostPlacesNamed && !page.is_brief()) {
      page.begin_fold("All " + counted(places.size(), "place"));
      page.paragraph(plain(joined(names)));
      page.end_fold();
    }
    const Finding played = with_run(*finding);
    page.story(story_of(played.trace, played.run));
    const std::string replay = is_asked && setting.empty() ? options.links_of(*finding).replay : "";
    if (!replay.empty()) page.code({replay});
    if (page.is_brief() || !options.may_draw()) continue;
    const std::string svg = render_svg(chart_dot(played.trace, played.run));
    if (!is_asked) page.begin_fold("Chart");
    page.picture(svg, "The same steps as a sequence chart");
    if (!is_asked) page.end_fold();
  }
}

}  // namespace ackcheck
