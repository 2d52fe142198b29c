#include <fmt/format.h>

#include <ackcheck/model/formats/design_file.hpp>
#include <ackcheck/model/formats/settings.hpp>
#include <ackcheck/model/wording.hpp>
#include <ackcheck/traces/trace_file.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <sstream>

namespace ackcheck {
namespace {

using formats::Node;
using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "ackcheck-trace";
constexpr unsigned kVersion = 1;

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

std::string design_text(const Design& design) {
  std::vector<std::string> lines;
  std::istringstream yaml(write_design(design));
  for (std::string line; std::getline(yaml, line);) lines.push_back(Json(line).dump());
  return list_text(lines);
}

const Node& member(const Node& map, std::string_view key) {
  const Node* found = map.find(key);
  if (found == nullptr) map.fail(in_quotes(key) + " is missing");
  return *found;
}

const std::vector<Node>& items_of(const Node& list) {
  if (!list.is_list()) list.fail_type("a list");
  return list.items;
}

template <class Number>
Number number_of(const Node& node) {
  Number number = 0;
  const char* const end = node.text.data() + node.text.size();
  const auto [stop, error] = std::from_chars(node.text.data(), end, number);
  if (error != std::errc() || stop != end) {
    node.fail_type(fmt::format("a whole number from 0 to {}", std::numeric_limits<Number>::max()));
  }
  return number;
}

unsigned number_or_zero(const Node& map, std::string_view key) {
  const Node* found = map.find(key);
  return found == nullptr ? 0 : number_of<unsigned>(*found);
}

template <Tabled Enum>
Enum named(const Node& map, std::string_view key) {
  const Node& node = member(map, key);
  if (const auto value = from_name<Enum>(node.as_text())) return *value;
  node.fail(fmt::format("unknown {} {}{}", key, in_quotes(node.text),
                        did_you_mean(node.text, names_in(table_of(Enum{})))));
}

Actor read_actor(const Node& map) {
  const Node* name = map.find("name");
  return {named<ActorKind>(map, "kind"), name == nullptr ? "" : name->as_text(),
          number_or_zero(map, "number")};
}

NamedStep read_step(const Node& map) {
  NamedStep step{named<ActionKind>(map, "action"), read_actor(member(map, "actor"))};
  const Node* answers = map.find("answers");
  if (answers == nullptr) return step;
  for (const Node& answer : items_of(*answers)) {
    const Node* about = answer.find("about");
    step.answers.push_back(
        {named<Question>(answer, "question"), about == nullptr ? Actor{} : read_actor(*about),
         number_or_zero(answer, "repeat"), number_of<unsigned>(member(answer, "value"))});
  }
  return step;
}

// It must not name other files, so this is not parse_design().
Design read_design(const Node& lines, const std::string& file) {
  // Blank lines in front make the design's line numbers those of the trace file.
  std::string yaml(static_cast<std::size_t>(lines.line), '\n');
  for (const Node& line : items_of(lines)) yaml += line.as_text() + "\n";
  const std::vector<Node> documents = formats::parse_yaml(yaml, {file});
  if (documents.size() != 1) lines.fail_type("the lines of one design");
  Design design = formats::design_of(documents.front());
  validate(design);
  return design;
}

}  // namespace

std::string write_trace(const Trace& trace) { return TraceWriter().write(trace); }

std::string TraceWriter::write(const Trace& trace) {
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

  if (design_ != trace.design) {
    design_text_ = design_text(*trace.design);
    design_ = trace.design;
  }
  add("design", design_text_);

  std::vector<std::string> lines;
  lines.reserve(trace.steps.size());
  for (const NamedStep& step : trace.steps) lines.push_back(to_json(step).dump());
  add("steps", list_text(lines));
  if (trace.loop_start) add("loop-start", Json(*trace.loop_start).dump());
  return fmt::format("{{\n  {}\n}}\n", fmt::join(members, ",\n  "));
}

Trace parse_trace(std::string_view text, const std::string& file) {
  const Node root = formats::parse_document(text, file);
  if (const Node* format = root.find("format"); format == nullptr || format->text != kFormat) {
    root.fail("this is not an ackcheck trace; check and simulate write one for each finding");
  }
  if (const Node& version = member(root, "version"); number_of<unsigned>(version) != kVersion) {
    version.fail(fmt::format("this trace has format version {}, and this ackcheck reads version {}",
                             version.text, kVersion));
  }
  Trace trace;
  const Node& violation = member(root, "violation");
  trace.violation = {named<Cause>(violation, "cause"), read_actor(member(violation, "place"))};
  if (trace.violation.cause == Cause::None) violation.fail("a violation needs a cause");
  trace.design = std::make_shared<const Design>(read_design(member(root, "design"), file));
  for (const Node& step : items_of(member(root, "steps"))) trace.steps.push_back(read_step(step));
  if (const Node* seed = root.find("seed")) trace.seed = number_of<std::uint64_t>(*seed);
  if (const Node* start = root.find("loop-start")) {
    trace.loop_start = number_of<std::size_t>(*start);
    if (*trace.loop_start >= trace.steps.size()) start->fail("the loop starts past the last step");
  }
  return trace;
}

Trace load_trace(const std::filesystem::path& path) {
  const formats::Input input = formats::read_input(path);
  return parse_trace(input.text, input.name);
}

}  // namespace ackcheck
