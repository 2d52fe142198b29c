// The parts of a review's page.
#pragma once

#include <ackcheck/review/review.hpp>

#include "page.hpp"

namespace ackcheck {

// The stories that the page links to. Findings of one cause under the same faults share a story.
class Stories {
 public:
  // A brief page tells only those that are asked for.
  explicit Stories(bool is_brief) : is_brief_(is_brief) {}

  // Returns the anchor, which is empty if the story is not told. `setting` says how the design of
  // the finding differs from the one under review. The finding must outlive this.
  std::string add(const Finding& finding, bool is_asked, const std::string& setting = "");
  void write(Page& page, const PageOptions& options) const;

 private:
  struct Story {
    const Finding* finding = nullptr;
    bool is_asked = false;
    std::string setting;
    std::vector<Actor> places;
  };

  bool is_brief_;
  std::vector<Story> stories_;
};

// "broker-crash + network-drop", or "no fault".
std::string faults_words(const std::vector<Fault>& faults);

// What else breaks the design's guarantees, with faults that it does not ask about.
std::vector<const Finding*> findings_left_out(const Matrix& matrix);

// Those that are prose, as a list.
void write_facts(Page& page, const std::vector<Fact>& facts);
// Folds away the rows after the first few.
void write_long_table(Page& page, const TableData& table);

void write_topology(Page& page, const Matrix& matrix, const PageOptions& options);
void write_matrix(Page& page, const Matrix& matrix, Stories& stories);
void write_fixes(Page& page, const Review& review, const PageOptions& options, Stories& stories);
void write_cost(Page& page, const Design& design, const Cost& cost);
void write_comparison(Page& page, const Comparison& comparison, Stories& stories);

}  // namespace ackcheck
