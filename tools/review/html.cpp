#include <fmt/format.h>

#include <ackcheck/review/review.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "page.hpp"

namespace ackcheck {
namespace {

constexpr std::string_view kStyle = R"(
:root { --ink: #1f2933; --grey: #52606d; --line: #d9dee5; --paper: #f4f6f9; }
.good { --tone: #1b6b20; --wash: #e8f5e9; }
.bad { --tone: #b71c1c; --wash: #fdecea; }
.unsure { --tone: #92400e; --wash: #fff7e6; }
* { box-sizing: border-box; print-color-adjust: exact; }
body { max-width: 68rem; margin: 0 auto; padding: 1.5rem 1rem 4rem; color: var(--ink);
  background: white; font: 16px/1.5 system-ui, "Segoe UI", Arial, sans-serif; overflow-wrap: break-word; }
h1 { font-size: 1.7rem; margin: 0 0 .5rem; }
h2 { font-size: 1.3rem; margin: 2.5rem 0 .6rem; padding-top: .8rem; border-top: 1px solid var(--line); }
h3 { font-size: 1.05rem; margin: 1.8rem 0 .3rem; }
h3:target { background: #fff3bf; }
p, ul, ol { margin: .5rem 0; }
a { color: var(--tone, #1d4ed8); }
nav a { margin-right: 1.1rem; white-space: nowrap; font-size: .9rem; }
span.good, span.bad, span.unsure { color: var(--tone); }
.muted { color: var(--grey); font-size: .9em; }
.banner { margin: 1rem 0; padding: .6rem 1.1rem; border-left: 5px solid var(--tone); border-radius: 4px;
  background: var(--wash); font-size: 1.05rem; }
.banner p:first-child { font-weight: 600; color: var(--tone); }
code, pre { font: .85em/1.5 ui-monospace, Menlo, Consolas, monospace; }
pre { margin: .5rem 0; padding: .6rem .8rem; border-radius: 4px; background: var(--paper); white-space: pre-wrap; }
.wide { overflow-x: auto; margin: .8rem 0; }
table { width: 100%; border-collapse: collapse; font-size: .9rem; }
th, td { padding: .35rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
thead th { border-bottom: 2px solid var(--grey); }
tbody th { font-weight: 500; line-height: 1.35; min-width: 8rem; }
td.good, td.bad, td.unsure { background: var(--wash); border: 2px solid white; }
td code { overflow-wrap: anywhere; }
td.short code { overflow-wrap: normal; }
.story li.fault { color: #b71c1c; font-weight: 600; }
.story li.note { list-style: none; font-style: italic; }
figure.wide svg { max-width: max(100%, var(--least)); height: auto; }
summary { color: var(--grey); cursor: pointer; font-size: .9rem; }
@media screen and (min-width: 900px) { td.short { white-space: nowrap; } }
@media screen and (max-width: 700px) {
  table { font-size: .8rem; }
  th, td { padding: .3rem .4rem; }
  tbody th { min-width: 0; }
  tbody th br + .muted { display: none; }
}
@media print {
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav { display: none; }
  h2, h3 { break-after: avoid; }
  figure, tr, pre { break-inside: avoid; }
  figure.wide svg { max-width: 100%; max-height: 19cm; }
  table { font-size: 8pt; }
  th, td { padding: .2rem .35rem; }
  h2 { margin-top: 1.2rem; }
  .wide { overflow: visible; }
})";

std::string_view class_of(Span::Style style) {
  constexpr auto kClasses = std::to_array({"", "", "", "muted", "good", "bad", "unsure", ""});
  return kClasses.at(static_cast<std::size_t>(style));
}

std::string html_of(const Text& text) {
  std::string html;
  for (const Span& span : text) {
    std::string words = xml_escaped(span.text);
    if (!span.anchor.empty()) {
      const std::string hint = span.hint.empty() ? "" : " title=\"" + xml_escaped(span.hint) + "\"";
      words = fmt::format(R"(<a href="#{}"{}>{}</a>)", span.anchor, hint, words);
    }
    // clang-format off
    switch (span.style) {
      case Span::Style::Plain: html += words; break;
      case Span::Style::Code: html += "<code>" + words + "</code>"; break;
      case Span::Style::Strong: html += "<strong>" + words + "</strong>"; break;
      case Span::Style::Break: html += "<br>"; break;
      default: html += fmt::format(R"(<span class="{}">{}</span>)", class_of(span.style), words);
    }
    // clang-format on
  }
  return html;
}

std::string classes_of(const Text& cell) {
  constexpr std::size_t kShort = 24;
  if (cell.empty()) return "";
  const Span& first = cell.front();
  const bool has_tone = !first.is_aside && first.style != Span::Style::Muted;
  const bool is_short =
      std::ranges::all_of(cell, [](const Span& span) { return span.text.size() <= kShort; });
  return fmt::format("{}{}", has_tone ? class_of(first.style) : "", is_short ? " short" : "");
}

class HtmlPage : public Page {
 public:
  [[nodiscard]] bool is_brief() const override { return false; }

  void heading(int level, const std::string& text, const std::string& anchor) override {
    (level == 1 ? top_ : body_) +=
        fmt::format("<h{0}{1}>{2}</h{0}>\n", level, anchor.empty() ? "" : " id=\"" + anchor + "\"",
                    xml_escaped(text));
    if (level == 1) title_ = xml_escaped(text);
    if (level == 2) contents_ += html_of({{text, Span::Style::Plain, anchor}}) + "\n";
  }

  void paragraph(const Text& text) override { body_ += "<p>" + html_of(text) + "</p>\n"; }

  void banner(const std::vector<std::string>& sentences, Span::Style tone) override {
    body_ += fmt::format("<div class=\"banner {}\">\n", class_of(tone));
    for (const std::string& sentence : sentences) paragraph(plain(sentence));
    body_ += "</div>\n";
  }

  void list(const std::vector<Text>& items) override {
    body_ += "<ul>\n";
    for (const Text& item : items) body_ += "<li>" + html_of(item) + "</li>\n";
    body_ += "</ul>\n";
  }

  void table(const TableData& table) override {
    body_ += "<div class=\"wide\"><table>\n";
    if (!table.head.empty()) {
      body_ += "<thead><tr>";
      for (const std::string& label : table.head) body_ += "<th>" + xml_escaped(label) + "</th>";
      body_ += "</tr></thead>\n";
    }
    for (const std::vector<Text>& row : table.rows) {
      body_ += "<tr><th>" + html_of(row.front()) + "</th>";
      for (auto cell = row.begin() + 1; cell != row.end(); ++cell) {
        body_ += fmt::format(R"(<td class="{}">{}</td>)", classes_of(*cell), html_of(*cell));
      }
      body_ += "</tr>\n";
    }
    body_ += "</table></div>\n";
  }

  void code(const std::vector<std::string>& lines) override {
    body_ += "<pre>" + xml_escaped(joined(lines, "\n")) + "</pre>\n";
  }

  void story(const std::vector<StoryLine>& lines) override {
    constexpr auto kClasses = std::to_array({"step", "fault", "note"});
    body_ += "<ol class=\"story\">\n";
    for (const StoryLine& line : lines) {
      body_ += fmt::format("<li class=\"{}\" value=\"{}\">{}</li>\n",
                           kClasses.at(static_cast<std::size_t>(line.kind)), line.number,
                           xml_escaped(line.text));
    }
    body_ += "</ol>\n";
  }

  // It shrinks to fit, but not until it cannot be read: then it scrolls.
  void picture(const std::string& svg, const std::string& description) override {
    const std::string element = svg.substr(svg.find("<svg"));
    const int points = std::stoi(element.substr(element.find('"') + 1, 10));
    body_ += fmt::format(
        R"(<figure class="wide" role="img" aria-label="{}" style="--least: {}pt">{}</figure>)"
        "\n",
        xml_escaped(description), points * 3 / 5, element);
  }

  void begin_fold(const std::string& summary) override {
    body_ += "<details><summary>" + xml_escaped(summary) + "</summary>\n";
  }
  void end_fold() override { body_ += "</details>\n"; }

  [[nodiscard]] std::string text() const {
    return fmt::format(R"(<!DOCTYPE html>
<!-- {} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}
</style>
</head>
<body>
{}<nav>
{}</nav>
{}</body>
</html>
)",
                       kSignature, title_, kStyle, top_, contents_, body_);
  }

 private:
  std::string title_;
  std::string top_;
  std::string contents_;
  std::string body_;
};

}  // namespace

std::string review_html(const Review& review, const PageOptions& options) {
  HtmlPage page;
  write_review(page, review, options);
  return page.text();
}

}  // namespace ackcheck
