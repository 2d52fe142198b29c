// libyaml writes every value. The layout of lines is done here, since it cannot write comments.
#include <yaml.h>

#include <ackcheck/model/formats/tree.hpp>
#include <ackcheck/model/wording.hpp>
#include <algorithm>
#include <cctype>
#include <sstream>

namespace ackcheck::formats {
namespace {

constexpr std::size_t kLineWidth = 100;

// Whether any YAML reader would take it for text without quotes.
bool is_word(std::string_view text) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./*").find(static_cast<char>(c)) != std::string_view::npos;
  };
  return !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, is_safe) && !parse_bool(text) && lower_case(text) != "null";
}

class LineWriter {
 public:
  LineWriter() {
    if (yaml_emitter_initialize(&emitter_) == 0) throw std::bad_alloc();
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(&emitter_, append, &line_);
  }
  ~LineWriter() { yaml_emitter_delete(&emitter_); }
  LineWriter(const LineWriter&) = delete;
  LineWriter(LineWriter&&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  LineWriter& operator=(LineWriter&&) = delete;

  std::string line_of(const Node& node) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(node);
    emit(yaml_document_end_event_initialize(&event_, 1));
    return line_.substr(0, line_.find('\n'));
  }

 private:
  static int append(void* line, unsigned char* bytes, std::size_t size) {
    std::copy_n(bytes, size, std::back_inserter(*static_cast<std::string*>(line)));
    return 1;
  }

  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw InputError({}, "the design holds text that is not UTF-8");
    }
  }

  void write_scalar(const std::string& text, bool is_text) {
    std::vector<yaml_char_t> bytes(text.begin(), text.end());
    bytes.push_back(0);
    const auto style =
        is_text && !is_word(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes.data(),
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  void write(const Node& node) {
    if (node.is_list()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                YAML_FLOW_SEQUENCE_STYLE));
      for (const Node& item : node.items) write(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (node.is_map()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                               YAML_FLOW_MAPPING_STYLE));
      for (const Node& member : node.items) {
        write_scalar(member.key, true);
        write(member);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else {
      write_scalar(node.is_nothing() ? "null" : node.text, node.quoted);
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string line_;
};

class BlockWriter {
 public:
  explicit BlockWriter(const Comments& comments) : comments_(&comments) {}

  std::string text_of(const Node& map) {
    write_comment("");
    write_members(map, "");
    return map.items.empty() ? text_ + "{}\n" : text_;
  }

 private:
  void write_comment(const std::string& indent) {
    const auto found = comments_->find(path_);
    if (found == comments_->end()) return;
    std::istringstream paragraphs(found->second);
    for (std::string paragraph; std::getline(paragraphs, paragraph);) {
      std::istringstream words(paragraph);
      std::string line = indent + "#";
      for (std::string word; words >> word; line += " " + word) {
        if (line.size() + word.size() < kLineWidth || line == indent + "#") continue;
        text_ += line + "\n";
        line = indent + "#";
      }
      text_ += line + "\n";
    }
  }

  [[nodiscard]] bool has_comments_inside() const {
    const auto next = comments_->upper_bound(path_);
    return next != comments_->end() && next->first.size() > path_.size() &&
           std::equal(path_.begin(), path_.end(), next->first.begin());
  }

  void write_members(const Node& map, const std::string& indent) {
    for (const Node& member : map.items) {
      path_.push_back(member.key);
      write_comment(indent);
      write_member(member, indent);
      path_.pop_back();
    }
  }

  void write_member(const Node& member, const std::string& indent) {
    const std::string head = indent + to_yaml_line(Node::string(member.key)) + ":";
    const bool is_section = indent.empty() && std::ranges::any_of(member.items, &Node::is_map);
    if (member.items.empty() || !(is_section || has_comments_inside())) {
      const std::string line = head + " " + to_yaml_line(member);
      if (member.items.empty() || line.size() <= kLineWidth) {
        text_ += line + "\n";
        return;
      }
    }
    text_ += head + "\n";
    if (member.is_map()) {
      write_members(member, indent + "  ");
      return;
    }
    for (const Node& item : member.items) {
      const std::string line = to_yaml_line(item);
      const bool needs_no_braces =
          item.is_map() && item.items.size() == 1 && !line.starts_with("{?");
      text_ += indent + "  - " + (needs_no_braces ? line.substr(1, line.size() - 2) : line) + "\n";
    }
  }

  const Comments* comments_;
  std::vector<std::string> path_;
  std::string text_;
};

}  // namespace

std::string to_yaml_line(const Node& node) {
  if (node.is_scalar() && is_word(node.text)) return node.text;
  return LineWriter().line_of(node);
}

std::string to_yaml(const Node& map, const Comments& comments) {
  return BlockWriter(comments).text_of(map);
}

}  // namespace ackcheck::formats
