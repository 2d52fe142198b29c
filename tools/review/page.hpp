// What a review is written in. Its sections say what they have once, for HTML and Markdown alike.
#pragma once

#include <ackcheck/traces/story.hpp>

namespace ackcheck {

// Any text is safe in it.
struct Span {
  enum class Style : std::uint8_t { Plain, Code, Strong, Muted, Good, Bad, Unsure, Break };

  std::string text;
  Style style = Style::Plain;
  std::string anchor;     // Where in the page it leads.
  std::string hint;       // Shown under the pointer.
  bool is_aside = false;  // A cell that starts with it is not coloured in.

  friend bool operator==(const Span&, const Span&) = default;
};
using Text = std::vector<Span>;

inline Text plain(std::string text) { return {{std::move(text)}}; }
inline const Span kBreak{.style = Span::Style::Break};

struct TableData {
  std::vector<std::string> head;  // May be empty. The first column labels the rows.
  std::vector<std::vector<Text>> rows;
};

class Page {
 public:
  virtual ~Page() = default;

  // A page for a pull request has to be short, and has no pictures.
  [[nodiscard]] virtual bool is_brief() const = 0;
  virtual void heading(int level, const std::string& text, const std::string& anchor = "") = 0;
  virtual void paragraph(const Text& text) = 0;
  // The paragraph that a reader must not miss. `tone` is Good, Bad or Unsure.
  virtual void banner(const std::vector<std::string>& sentences, Span::Style tone) = 0;
  virtual void list(const std::vector<Text>& items) = 0;
  virtual void table(const TableData& table) = 0;
  virtual void code(const std::vector<std::string>& lines) = 0;
  virtual void story(const std::vector<StoryLine>& lines) = 0;
  virtual void picture(const std::string& svg, const std::string& description) = 0;
  // What lies between the two is hidden until the reader asks.
  virtual void begin_fold(const std::string& summary) = 0;
  virtual void end_fold() = 0;
};

struct Review;
struct PageOptions;
void write_review(Page& page, const Review& review, const PageOptions& options);

}  // namespace ackcheck
