#include <fmt/format.h>

#include <ackcheck/review/review.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>

#include "page.hpp"

namespace ackcheck {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : printable(text)) {
    if (std::string_view("\\`*_[]<>|~&#$").find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

// More backticks than the text has in a row.
std::string fence_for(const std::string& text, std::size_t least) {
  std::string fence(least, '`');
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

std::string markdown_of(const Span& span) {
  if (span.style == Span::Style::Break) return "<br>";
  std::string words = escaped(span.text);
  // A bar would end a table's cell, even in a code span.
  if (span.style == Span::Style::Code && span.text.find_first_of("`|") == std::string::npos) {
    words = "`" + printable(span.text) + "`";
  }
  if (!span.anchor.empty()) words = fmt::format("[{}](#{})", words, span.anchor);
  const bool is_strong = span.style == Span::Style::Strong || span.style == Span::Style::Bad;
  return is_strong ? "**" + words + "**" : words;
}

std::string markdown_of(const Text& text) {
  std::string markdown;
  for (const Span& span : text) markdown += markdown_of(span);
  return markdown;
}

class MarkdownPage : public Page {
 public:
  [[nodiscard]] bool is_brief() const override { return true; }

  void heading(int level, const std::string& text, const std::string& anchor) override {
    block(fmt::format("{} {}{}", std::string(static_cast<std::size_t>(level), '#'),
                      anchor.empty() ? "" : "<a id=\"" + anchor + "\"></a>", escaped(text)));
  }

  void paragraph(const Text& text) override { block(markdown_of(text)); }

  void banner(const std::vector<std::string>& sentences, Span::Style /*tone*/) override {
    block(fmt::format("> **{}** {}", escaped(sentences.front()),
                      escaped(joined({sentences.begin() + 1, sentences.end()}, " "))));
  }

  void list(const std::vector<Text>& items) override {
    for (const Text& item : items) text_ += "- " + markdown_of(item) + "\n";
    text_ += "\n";
  }

  void table(const TableData& table) override {
    if (table.rows.empty()) return;
    const std::size_t columns = table.rows.front().size();
    for (std::size_t i = 0; i < columns; ++i)
      text_ += "| " + (table.head.empty() ? "" : escaped(table.head[i])) + " ";
    text_ += "|\n";
    for (std::size_t i = 0; i < columns; ++i) text_ += "|---";
    text_ += "|\n";
    for (const std::vector<Text>& row : table.rows) {
      for (const Text& cell : row) text_ += "| " + markdown_of(cell) + " ";
      text_ += "|\n";
    }
    text_ += "\n";
  }

  void code(const std::vector<std::string>& lines) override { fenced(joined(lines, "\n") + "\n"); }
  void story(const std::vector<StoryLine>& lines) override { fenced(story_text(lines)); }
  void picture(const std::string& /*svg*/, const std::string& /*description*/) override {}

  void begin_fold(const std::string& summary) override {
    block("<details><summary>" + xml_escaped(summary) + "</summary>");
  }
  void end_fold() override { block("</details>"); }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void block(const std::string& markdown) { text_ += markdown + "\n\n"; }
  void fenced(const std::string& lines) {
    block(fmt::format("{0}text\n{1}{0}", fence_for(lines, 3), lines));
  }

  std::string text_ = fmt::format("<!-- {} -->\n", kSignature);
};

}  // namespace

std::string review_markdown(const Review& review, const PageOptions& options) {
  MarkdownPage page;
  write_review(page, review, options);
  return page.text();
}

}  // namespace ackcheck
