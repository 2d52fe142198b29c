#include <ackcheck/model/effective.hpp>
#include <ackcheck/model/topology.hpp>
#include <ackcheck/properties/shared_deadline.hpp>
#include <ackcheck/traces/svg.hpp>
#include <ackcheck/traces/topology_picture.hpp>
#include <ackcheck/traces/wording.hpp>

#include "sections.hpp"

namespace ackcheck {
namespace {

using enum Span::Style;

class RouteTable {
 public:
  explicit RouteTable(const Design& design)
      : design_(design), topology_(design), is_listed_(design.queues.size()) {}

  TableData build() && {
    for (const Producer& producer : design_.producers) {
      for (const std::string& key : producer.keys) {
        if (producer.headers.empty()) add(producer.name, producer.exchange, key, {});
        for (const HeaderTable& headers : producer.headers)
          add(producer.name, producer.exchange, key, headers);
      }
    }
    for (const Consumer& consumer : design_.consumers) {
      for (const HandlerSteps& steps : step_lists_of(consumer)) {
        for (const auto& [kind, step] : steps) {
          if (kind == StepKind::Publish && step.key)
            add(consumer.name, step.exchange, *step.key, {});
        }
      }
    }
    for (std::size_t i = 0; i < is_listed_.size(); ++i) {
      const Queue& queue = design_.queues[i];
      if (!is_listed_[i])
        table_.rows.push_back(
            {{{"(indirect)", Muted}}, {}, {}, plain(queue.name), dead_letters(queue, {}, {})});
    }
    return std::move(table_);
  }

 private:
  static Text exchange_text(const std::string& name) {
    return name.empty() ? Text{{"(default)", Muted}} : plain(name);
  }

  [[nodiscard]] std::vector<unsigned> queues_for(const std::string& exchange,
                                                 const std::string& key,
                                                 const HeaderTable& headers) const {
    Topology::Reach reach = topology_.reach(exchange, key, headers);
    reach.queues.insert(reach.queues.end(), reach.alternate_queues.begin(),
                        reach.alternate_queues.end());
    return reach.queues;
  }

  [[nodiscard]] Text dead_letters(const Queue& queue, std::optional<std::string> key,
                                  const HeaderTable& headers) const {
    if (!queue.dead_letter_exchange) return {{"none", Muted}};
    if (queue.dead_letter_routing_key) key = queue.dead_letter_routing_key;
    const std::string by =
        " via " + (queue.dead_letter_exchange->empty() ? "the default exchange"
                                                       : *queue.dead_letter_exchange);
    if (!key) return {{"by their own key"}, {by, Muted}};
    std::vector<std::string> names;
    for (const unsigned target : queues_for(*queue.dead_letter_exchange, *key, headers))
      names.push_back(design_.queues[target].name);
    return {names.empty() ? Span{"no queue", Bad} : Span{joined(names)}, {by, Muted}};
  }

  void add(const std::string& sender, const std::string& exchange, const std::string& key,
           const HeaderTable& headers) {
    Text label = {key.empty() ? Span{"(empty)", Muted} : Span{key, Code}};
    if (!headers.empty()) label.insert(label.end(), {kBreak, {headers_words(headers), Code}});
    const std::vector<unsigned> queues = queues_for(exchange, key, headers);
    if (queues.empty())
      table_.rows.push_back(
          {plain(sender), exchange_text(exchange), label, {{"no queue", Bad}}, {}});
    const std::size_t first = table_.rows.size();
    for (const unsigned index : queues) {
      const Queue& queue = design_.queues[index];
      is_listed_[index] = true;
      const Text targets = dead_letters(queue, key, headers);
      if (table_.rows.size() > first && table_.rows.back().back() == targets) {
        table_.rows.back()[3].front().text += ", " + queue.name;
      } else {
        table_.rows.push_back(
            {plain(sender), exchange_text(exchange), label, plain(queue.name), targets});
      }
    }
  }

  const Design& design_;
  Topology topology_;
  std::vector<bool> is_listed_;
  TableData table_{{"Sender", "Exchange", "Key", "Queue", "Its dead letters go to"}};
};

}  // namespace

void write_topology(Page& page, const Matrix& matrix, const PageOptions& options) {
  page.heading(2, "Topology", "topology");
  if (!page.is_brief() && options.may_draw()) {
    std::vector<Violation> violations;
    for (const Finding* finding : open_findings(matrix.report))
      violations.push_back(finding->trace.violation);
    page.picture(render_svg(topology_dot(matrix.design, violations)),
                 "The topology; the table below has its routes");
    if (!violations.empty())
      page.paragraph(
          {{"Red marks the places where the design's own check fails, with the causes.", Muted}});
  }
  write_long_table(page, RouteTable(matrix.design).build());
}

}  // namespace ackcheck
