#include "spring_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

namespace ackcheck::spring {
namespace {

using formats::Node;

constexpr std::size_t kLongestKey = 1024;
constexpr std::string_view kBlanks = " \t\f\r";

void flatten(const Node& node, const std::string& key, Document& document) {
  if (key.size() > kLongestKey)
    node.fail(fmt::format("a key is longer than the limit of {}", kLongestKey));
  Node property{.kind = Node::Kind::Scalar, .line = node.line, .key = key, .source = node.source};
  if (node.is_scalar()) property.text = node.text;
  for (const Node& item : node.items) {
    if (node.is_map()) {
      flatten(item, key.empty() ? item.key : key + "." + item.key, document);
    } else {
      property.text += (property.text.empty() ? "" : ",") + item.text;
    }
  }
  if (!node.is_map()) document.push_back(std::move(property));
}

// Maven fills in @name@ during the build, and until then it is not YAML.
std::string without_maven_marks(std::string text) {
  for (std::size_t open = text.find(" @"); open != std::string::npos;
       open = text.find(" @", open + 1)) {
    const std::size_t close = text.find_first_of("@ \n", open + 2);
    if (close == std::string::npos || text[close] != '@') continue;
    if (open == 0 || (text[open - 1] != ':' && text[open - 1] != '-')) continue;
    text[open + 1] = '$';  // A placeholder with no value, of the same length.
    text[open + 2] = '{';
    text[close] = '}';
  }
  return text;
}

std::vector<Document> yaml_documents(const formats::Input& file) {
  std::vector<Document> documents;
  for (const Node& root : formats::parse_yaml(without_maven_marks(file.text), {file.name})) {
    if (root.is_nothing()) continue;
    if (!root.is_map()) root.fail("this is neither a definitions export nor Spring configuration");
    flatten(root, "", documents.emplace_back());
  }
  return documents;
}

std::string unescaped(std::string_view text, const Node& at) {
  constexpr std::size_t kUnitLength = 6;  // \u00e9
  std::string result;
  while (!text.empty()) {
    std::size_t length = 0;
    while (length < text.size() && text.substr(length).starts_with("\\u")) length += kUnitLength;
    if (length > 0) {
      try {
        result += formats::parse_json(fmt::format("\"{}\"", text.substr(0, length)), "").text;
      } catch (const InputError&) {
        at.fail("a \\u escape needs four hexadecimal digits");
      }
    } else if (text.front() == '\\' && text.size() > 1) {
      const std::size_t control = std::string_view("tnrf").find(text[1]);
      result += control == std::string_view::npos ? text[1] : std::string_view("\t\n\r\f")[control];
      length = 2;
    } else {
      result += text.front();
      length = 1;
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return result;
}

// KEY=VALUE, KEY: VALUE or KEY VALUE.
void split_property(std::string_view line, Node& property) {
  std::size_t end = 0;
  while (end < line.size() &&
         std::string_view("=: \t\f").find(line[end]) == std::string_view::npos) {
    end += line[end] == '\\' ? 2 : 1;
  }
  end = std::min(end, line.size());
  property.key = unescaped(line.substr(0, end), property);
  std::string_view value = line.substr(std::min(line.find_first_not_of(kBlanks, end), line.size()));
  if (value.starts_with('=') || value.starts_with(':')) value.remove_prefix(1);
  property.text = boost::trim_copy(unescaped(value, property));
}

bool goes_on(std::string_view line) {
  return (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
}

std::vector<Document> properties_documents(const formats::Input& file) {
  if (file.text.find('\0') != std::string::npos) {
    throw InputError({file.name, 1}, "this is not UTF-8 text (it may be UTF-16); save it as UTF-8");
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = boost::replace_all_copy(file.text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(
      text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  const auto source = std::make_shared<const formats::Source>(formats::Source{file.name});
  std::vector<Document> documents(1);
  int number = 0;
  const auto next = [&](std::string& line) {
    if (++number > static_cast<int>(formats::kMaxYamlValues)) {
      throw InputError(
          {file.name, number},
          fmt::format("the file has more than the limit of {} lines", formats::kMaxYamlValues));
    }
    const bool read = static_cast<bool>(std::getline(lines, line));
    boost::trim(line);
    return read;
  };
  for (std::string line; next(line);) {
    if (line == "#---" || line == "!---") documents.emplace_back();
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) continue;
    Node property{.kind = Node::Kind::Scalar, .line = number, .source = source};
    for (std::string more = line; goes_on(more) && next(more); line += more) line.pop_back();
    split_property(line, property);
    documents.back().push_back(std::move(property));
  }
  return documents;
}

}  // namespace

bool is_properties_file(const formats::Input& file) {
  const std::string name = formats::lower_case(file.name);
  if (name.ends_with(".properties")) return true;
  if (name.ends_with(".yml") || name.ends_with(".yaml") || name.ends_with(".json")) return false;
  // Standard input has no name, so its first setting decides.
  std::istringstream lines(file.text);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    const std::size_t mark = line.find_first_of("#!=:");
    if (mark != std::string::npos && line[mark] != '#' && line[mark] != '!')
      return line[mark] == '=';
  }
  return false;
}

std::vector<Document> documents_of(const formats::Input& file) {
  if (file.text.size() > formats::kMaxYamlBytes) {
    throw InputError({file.name, 1}, fmt::format("the file is larger than the limit of {} MiB",
                                                 formats::kMaxYamlBytes >> 20U));
  }
  std::vector<Document> documents =
      is_properties_file(file) ? properties_documents(file) : yaml_documents(file);
  std::erase_if(documents, [](const Document& document) { return document.empty(); });
  if (documents.empty()) throw InputError({file.name, 1}, "the file has no settings");
  return documents;
}

}  // namespace ackcheck::spring
