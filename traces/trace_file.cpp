#include <fmt/format.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

namespace ackcheck {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "ackcheck-trace";
constexpr unsigned kVersion = 1;
constexpr int kMaxDepth = 8;
constexpr std::uintmax_t kMaxMebibytes = 256;

Json to_json(const Actor& actor) {
  Json json = {{"kind", name_of(actor.kind)}};
  if (!actor.name.empty()) json["name"] = actor.name;
  if (actor.number != 0) json["number"] = actor.number;
  return json;
}

Json to_json(const NamedStep& step) {
  Json json = {{"action", name_of(step.action)}, {"actor", to_json(step.actor)}};
  for (const NamedAnswer& answer : step.answers) {
    Json& entry = json["answers"].emplace_back();
    entry["question"] = name_of(answer.question);
    if (answer.about != Actor{}) entry["about"] = to_json(answer.about);
    if (answer.repeat != 0) entry["repeat"] = answer.repeat;
    entry["value"] = answer.value;
  }
  return json;
}

// One element a line, so that a diff of two traces reads well.
std::string list_text(const std::vector<std::string>& elements) {
  return elements.empty() ? "[]" : fmt::format("[\n    {}\n  ]", fmt::join(elements, ",\n    "));
}

// nlohmann keeps no positions, so the parser's callback notes the line of each key of the file and
// of each step.
class TraceReader {
 public:
  TraceReader(std::string_view text, std::string file) : text_(text), at_{std::move(file), 1} {}

  Trace read() {
    const Json root = parse();
    if (!root.is_object() || root.value("format", Json()) != kFormat) {
      fail("this is not an ackcheck trace; `check` and `simulate` write one for each finding");
    }
    if (const Json& version = section(root, "version"); version != kVersion) {
      fail(fmt::format("this trace has format version {}, and this ackcheck reads version {}",
                       version.dump(), kVersion));
    }
    Trace trace;
    const Json& violation = section(root, "violation");
    trace.violation = {named<Cause>(violation, "cause"), actor(member(violation, "place"))};
    if (trace.violation.cause == Cause::None) fail("a violation needs a cause");
    trace.design = std::make_shared<const Design>(design(section(root, "design")));
    for (const Json& entry : list(section(root, "steps"), "steps")) {
      at_.line = step_lines_.at(trace.steps.size());
      trace.steps.push_back(step(entry));
    }
    if (root.contains("seed")) trace.seed = number<std::uint64_t>(section(root, "seed"), "seed");
    if (root.contains("loop-start")) {
      trace.loop_start = number<std::size_t>(section(root, "loop-start"), "loop-start");
      if (*trace.loop_start >= trace.steps.size()) fail("`loop-start` is past the last step");
    }
    return trace;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(at_, cause); }

  void advance_to(std::size_t offset) {
    const std::string_view passed = text_.substr(offset_, std::max(offset, offset_) - offset_);
    at_.line += static_cast<int>(std::ranges::count(passed, '\n'));
    offset_ += passed.size();
  }

  Json parse() {
    using Token = Json::parse_event_t;
    std::istringstream stream{std::string(text_)};
    std::string key;
    const auto note = [&](int depth, Token token, const Json& parsed) {
      advance_to(
          static_cast<std::size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)));
      if (depth > kMaxDepth) fail("this is nested more deeply than any trace");
      if (depth == 1 && token == Token::key) {
        key = parsed.get<std::string>();
        if (!key_lines_.emplace(key, at_.line).second) fail("`" + printable(key) + "` is repeated");
      }
      const bool starts = token != Token::object_end && token != Token::array_end;
      if (depth == 2 && key == "steps" && starts) step_lines_.push_back(at_.line);
      return true;
    };
    try {
      Json root = Json::parse(stream, note);
      at_.line = 1;
      return root;
    } catch (const Json::parse_error& error) {
      advance_to(error.byte - 1);
      const std::string_view what = error.what();
      fail("this is not JSON, as a trace is: " + printable(what.substr(what.find(": ") + 2, 200)));
    } catch (const Json::out_of_range&) {
      fail("a number is too large");
    }
  }

  const Json& member(const Json& object, const std::string& key) const {
    if (!object.contains(key)) fail(fmt::format("`{}` is missing", key));
    return object.at(key);
  }

  const Json& section(const Json& root, const std::string& key) {
    at_.line = key_lines_.contains(key) ? key_lines_.at(key) : 1;
    return member(root, key);
  }

  const Json& list(const Json& json, std::string_view key) const {
    if (!json.is_array()) fail(fmt::format("`{}` must be a list", key));
    return json;
  }

  [[nodiscard]] std::string text(const Json& json, std::string_view key) const {
    if (!json.is_string()) fail(fmt::format("`{}` must be text", key));
    return json.get<std::string>();
  }

  template <class Number = unsigned>
  [[nodiscard]] Number number(const Json& json, std::string_view key) const {
    constexpr std::uint64_t kMax = std::numeric_limits<Number>::max();
    if (!json.is_number_unsigned() || json.get<std::uint64_t>() > kMax) {
      fail(fmt::format("`{}` must be a whole number from 0 to {}", key, kMax));
    }
    return json.get<Number>();
  }

  template <class Enum>
  [[nodiscard]] Enum named(const Json& object, const std::string& key) const {
    const std::string name = text(member(object, key), key);
    if (const auto value = from_name<Enum>(name)) return *value;
    fail(fmt::format("unknown {} `{}`", key, printable(name)));
  }

  [[nodiscard]] Actor actor(const Json& json) const {
    return {named<ActorKind>(json, "kind"), text(json.value("name", Json("")), "name"),
            number(json.value("number", Json(0U)), "number")};
  }

  [[nodiscard]] NamedStep step(const Json& json) const {
    NamedStep step{named<ActionKind>(json, "action"), actor(member(json, "actor"))};
    if (!json.contains("answers")) return step;
    for (const Json& answer : list(json.at("answers"), "answers")) {
      step.answers.push_back({named<Question>(answer, "question"),
                              answer.contains("about") ? actor(answer.at("about")) : Actor{},
                              number(answer.value("repeat", Json(0U)), "repeat"),
                              number(member(answer, "value"), "value")});
    }
    return step;
  }

  [[nodiscard]] Design design(const Json& lines) const {
    // Blank lines in front make the design's line numbers those of the trace file.
    std::string yaml(static_cast<std::size_t>(at_.line), '\n');
    for (const Json& line : list(lines, "design")) yaml += text(line, "design") + "\n";
    return parse_design(yaml, at_.file);
  }

  std::string_view text_;
  std::size_t offset_ = 0;
  Location at_;
  std::map<std::string, int> key_lines_;
  std::vector<int> step_lines_;
};

}  // namespace

std::string write_trace(const Trace& trace) {
  std::vector<std::string> members;
  const auto add = [&](std::string_view key, const std::string& value) {
    members.push_back(fmt::format("\"{}\": {}", key, value));
  };
  add("format", Json(kFormat).dump());
  add("version", Json(kVersion).dump());
  add("comment", fmt::format("\"{}. Play it with: ackcheck replay FILE\"", kSignature));
  const Violation& violation = trace.violation;
  add("violation",
      Json{{"cause", name_of(violation.cause)}, {"place", to_json(violation.place)}}.dump());
  if (trace.seed) add("seed", Json(*trace.seed).dump());

  std::vector<std::string> lines;
  std::istringstream yaml(write_design(*trace.design));
  for (std::string line; std::getline(yaml, line);) lines.push_back(Json(line).dump());
  add("design", list_text(lines));

  lines.clear();
  for (const NamedStep& step : trace.steps) lines.push_back(to_json(step).dump());
  add("steps", list_text(lines));
  if (trace.loop_start) add("loop-start", Json(*trace.loop_start).dump());
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

Trace parse_trace(std::string_view text, const std::string& file) {
  return TraceReader(text, file).read();
}

Trace load_trace(const std::filesystem::path& path) {
  const Location at{path.string(), 1};
  std::error_code error;
  if (const std::uintmax_t size = std::filesystem::file_size(path, error); error) {
    throw InputError(at, "cannot read this file: " + error.message());
  } else if (size > kMaxMebibytes << 20U) {
    throw InputError(at, fmt::format("a trace file may have at most {} MiB", kMaxMebibytes));
  }
  const std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError(at, "cannot read this file: " + std::generic_category().message(errno));
  std::ostringstream text;
  text << file.rdbuf();
  return parse_trace(text.view(), at.file);
}

}  // namespace ackcheck
