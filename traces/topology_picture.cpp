#include <fmt/format.h>

#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <ackcheck/traces/topology_picture.hpp>
#include <ackcheck/traces/wording.hpp>
#include <algorithm>
#include <set>

#include "dot.hpp"
#include "participants.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostNodes = 36;
// Groups have more arrows each than single parts, so fewer of them can be read.
constexpr std::size_t kMostGroups = 20;
constexpr std::size_t kMostLinks = 36;
constexpr std::size_t kColumns = 24;

enum class LinkKind : std::uint8_t { Ordinary, Alternate, DeadLetter };

struct Part {
  Actor actor;
  std::string settings;
  std::set<std::string> causes;

  // The first of its settings, such as "quorum".
  [[nodiscard]] std::string type() const { return settings.substr(0, settings.find(',')); }
};

using Link = std::tuple<std::size_t, std::size_t, LinkKind>;
using Links = std::map<Link, std::set<std::string>>;  // With their keys.

class Graph {
 public:
  Graph(const Design& design, const std::vector<Violation>& violations) : participants_(design) {
    const Topology topology(design);
    const auto publish = [&](const Actor& sender, const std::string& exchange,
                             const std::string& key, LinkKind kind = LinkKind::Ordinary) {
      // The default exchange is in everything's way, so its arrows go straight to the queue.
      const bool is_direct = exchange.empty() && topology.queue_index(key);
      link(sender, is_direct ? Actor{ActorKind::Queue, key} : Actor{ActorKind::Exchange, exchange},
           is_direct ? "" : key, kind);
    };
    for (const Producer& producer : design.producers) {
      for (const auto& key : producer.keys)
        publish({ActorKind::Producer, producer.name}, producer.exchange, key);
    }
    for (const Exchange& exchange : design.exchanges) {
      const Actor self{ActorKind::Exchange, exchange.name};
      bind(self, exchange.bindings);
      if (const auto& other = exchange.alternate_exchange)
        publish(self, *other, "", LinkKind::Alternate);
    }
    for (const Queue& queue : design.queues) {
      const Actor self{ActorKind::Queue, queue.name};
      bind(self, queue.bindings);
      if (const auto& other = queue.dead_letter_exchange) {
        publish(self, *other, queue.dead_letter_routing_key.value_or(""), LinkKind::DeadLetter);
      }
    }
    for (const Consumer& consumer : design.consumers) {
      const Actor self{ActorKind::Consumer, consumer.name};
      link({ActorKind::Queue, consumer.queue}, self, "", LinkKind::Ordinary);
      for (const HandlerSteps& steps : step_lists_of(consumer)) {
        for (const auto& [kind, step] : steps) {
          if (kind == StepKind::Publish) publish(self, step.exchange, step.key.value_or(""));
        }
      }
    }
    for (const Violation& violation : violations) {
      parts_[index({violation.place.kind, violation.place.name})].causes.emplace(
          name_of(violation.cause));
    }
  }

  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const Participants& participants() const { return participants_; }

 private:
  std::size_t index(const Actor& actor) {
    const auto [entry, is_new] = indexes_.try_emplace(actor, parts_.size());
    if (is_new) parts_.push_back({actor, participants_.settings(actor)});
    return entry->second;
  }

  void link(const Actor& from, const Actor& to, const std::string& key, LinkKind kind) {
    std::set<std::string>& keys = links_[Link{index(from), index(to), kind}];
    if (!key.empty()) keys.insert(printable(key));
  }

  void bind(const Actor& target, const std::vector<Binding>& bindings) {
    index(target);
    for (const Binding& binding : bindings) {
      link({ActorKind::Exchange, binding.exchange}, target, binding.key, LinkKind::Ordinary);
    }
  }

  Participants participants_;
  std::vector<Part> parts_;
  std::map<Actor, std::size_t> indexes_;
  Links links_;
};

using Groups = std::vector<std::size_t>;  // For each part, numbered in the order of first members.

std::size_t count_of(const Groups& groups) {
  return groups.empty() ? 0 : std::ranges::max(groups) + 1;
}

template <class Likeness>
Groups grouped_by(std::size_t parts, Likeness likeness) {
  std::map<decltype(likeness(0)), std::size_t> numbers;
  Groups groups(parts);
  for (std::size_t i = 0; i < parts; ++i)
    groups[i] = numbers.try_emplace(likeness(i), numbers.size()).first->second;
  return groups;
}

Links links_between(const Groups& groups, const Graph& graph) {
  Links links;
  for (const auto& [link, keys] : graph.links()) {
    const auto [from, to, kind] = link;
    links[{groups[from], groups[to], kind}].insert(keys.begin(), keys.end());
  }
  return links;
}

// The finest grouping that fits: by kind and by whether they fail, then also by type, causes,
// settings and neighbours.
Groups groups_of(const Graph& graph) {
  const std::vector<Part>& parts = graph.parts();
  if (parts.size() <= kMostNodes) return grouped_by(parts.size(), [](std::size_t i) { return i; });
  Groups groups = grouped_by(parts.size(), [&](std::size_t i) {
    return std::pair(parts[i].actor.kind, parts[i].causes.empty());
  });
  const auto refine = [&](auto likeness) {
    const Groups finer =
        grouped_by(parts.size(), [&](std::size_t i) { return std::pair(groups[i], likeness(i)); });
    const bool is_better = count_of(finer) <= kMostGroups && finer != groups &&
                           links_between(finer, graph).size() <= kMostLinks;
    if (is_better) groups = finer;
    return is_better;
  };
  refine([&](std::size_t i) { return parts[i].type(); });
  refine([&](std::size_t i) { return parts[i].causes; });
  refine([&](std::size_t i) { return parts[i].settings; });
  for (bool is_better = true; is_better;) {
    std::vector<std::set<Link>> neighbours(parts.size());
    for (const auto& [link, keys] : graph.links()) {
      const auto [from, to, kind] = link;
      for (const std::size_t end : {from, to})
        neighbours[end].emplace(groups[from], groups[to], kind);
    }
    is_better = refine([&](std::size_t i) { return neighbours[i]; });
  }
  refine([&](std::size_t i) { return parts[i].actor.kind == ActorKind::Exchange ? i : 0; });
  return groups;
}

// With a number for each cause that only some of the members have.
std::string causes_words(const std::vector<const Part*>& members) {
  std::map<std::string, std::size_t> counts;
  for (const Part* part : members) {
    for (const std::string& cause : part->causes) ++counts[cause];
  }
  std::vector<std::string> words;
  words.reserve(counts.size());
  for (const auto& [cause, count] : counts) {
    words.push_back(count == members.size() ? cause : fmt::format("{}×{}", cause, count));
  }
  return joined(words);
}

std::string node_text(std::size_t number, const std::vector<const Part*>& members,
                      const Participants& participants) {
  const Part& first = *members.front();
  std::string title = participants.title(first.actor);
  if (members.size() > 1) {
    title = fmt::format("{} such as {}", counted(members.size(), name_of(first.actor.kind)),
                        printable(first.actor.name));
  }
  std::string label = "<b>" + dot::html(dot::lines_of(title, kColumns, 4)) + "</b>";
  const auto small = [&](const std::string& text, std::string_view colour) {
    if (text.empty()) return;
    label += fmt::format(R"(<font point-size="9" color="{}">{}</font>)", colour,
                         dot::html(dot::lines_of(text, kColumns + 8, 8)));
  };
  const bool are_alike = std::ranges::all_of(
      members, [&](const Part* part) { return part->settings == first.settings; });
  const bool are_of_a_type =
      std::ranges::all_of(members, [&](const Part* part) { return part->type() == first.type(); });
  small(are_alike       ? first.settings
        : are_of_a_type ? first.type() + ", various settings"
                        : "various settings",
        dot::kGrey);
  small(causes_words(members), dot::kRed);
  const ActorKind kind = first.actor.kind;
  const bool is_marked = !first.causes.empty();
  const bool is_client = kind == ActorKind::Producer || kind == ActorKind::Consumer;
  return fmt::format(
      R"(  n{} [label=<{}>, shape=box, style="filled{}", peripheries={}, fillcolor="{}", color="{}", penwidth={}];)"
      "\n",
      number, label, kind == ActorKind::Queue ? "" : ",rounded", members.size() > 1 ? 2 : 1,
      is_marked   ? dot::kPaleRed
      : is_client ? "white"
                  : dot::kPaper,
      is_marked ? dot::kRed : dot::kGrey, is_marked ? 2 : 1);
}

std::string edge_text(const Link& link, const std::set<std::string>& keys) {
  const auto [from, to, kind] = link;
  std::string label =
      keys.size() > 3 ? counted(keys.size(), "key") : joined({keys.begin(), keys.end()});
  if (kind == LinkKind::Alternate) label = "alternate";
  if (kind == LinkKind::DeadLetter) label = "dead letters" + (label.empty() ? "" : ": " + label);
  const std::string text =
      label.empty() ? "" : fmt::format(", label=<{}>", dot::html(dot::lines_of(label, 18, 2)));
  const bool is_ordinary = kind == LinkKind::Ordinary;
  return fmt::format(R"(  n{} -> n{} [fontsize=9, style={}, color="{}", fontcolor="{}"{}];)"
                     "\n",
                     from, to, is_ordinary ? "solid" : "dashed",
                     is_ordinary ? dot::kGrey : dot::kAmber, is_ordinary ? dot::kInk : dot::kAmber,
                     text);
}

}  // namespace

std::string topology_dot(const Design& design, const std::vector<Violation>& violations) {
  const Graph graph(design, violations);
  const Groups groups = groups_of(graph);
  std::vector<std::vector<const Part*>> members(count_of(groups));
  for (std::size_t i = 0; i < groups.size(); ++i) members[groups[i]].push_back(&graph.parts()[i]);
  const Links links = links_between(groups, graph);
  std::string text = dot::opening("topology", "rankdir=LR, nodesep=0.25, ranksep=0.3");
  for (std::size_t i = 0; i < members.size(); ++i)
    text += node_text(i, members[i], graph.participants());
  for (const auto& [link, keys] : links) text += edge_text(link, keys);
  return text + "}\n";
}

}  // namespace ackcheck
