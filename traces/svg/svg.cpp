#include <gvc.h>

#include <ackcheck/traces/svg.hpp>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

namespace ackcheck {
namespace {

std::string without(std::string_view text, std::string_view open, std::string_view close) {
  std::string rest;
  for (std::size_t start = text.find(open); start != std::string_view::npos;
       start = text.find(open)) {
    rest += text.substr(0, start);
    text.remove_prefix(text.find(close, start + open.size()) + close.size());
  }
  return rest += text;
}

// Graphviz's names for the nodes would show as tooltips, and clash where pictures share a page.
std::string tidied(std::string_view svg) {
  return without(without(without(svg, "<title>", "</title>\n"), " id=\"", "\""), "<!-- n", "-->\n");
}

}  // namespace

// Pango ends the process if one of its threads cannot start, so as many are tried first.
bool can_draw() {
  constexpr std::size_t kThreadsOfPango = 4;
  std::mutex mutex;
  std::vector<std::jthread> threads;
  const std::scoped_lock until_all_have_started(mutex);
  try {
    while (threads.size() < kThreadsOfPango) {
      threads.emplace_back([&mutex] { const std::scoped_lock lock(mutex); });
    }
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

std::string render_svg(const std::string& dot) {
  if (!can_draw()) throw std::runtime_error("Graphviz needs threads, and none can start");
  // Graphviz keeps global state, and loads its plugins once for each context.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static GVC_t* const context = gvContext();

  const std::unique_ptr<Agraph_t, decltype(&agclose)> graph(agmemread(dot.c_str()), agclose);
  // A graph's own `layout` attribute outranks the engine that is named here.
  if (!graph || gvLayout(context, graph.get(), "dot") != 0) {
    throw std::runtime_error("Graphviz could not lay a picture out");
  }
  char* data = nullptr;
  unsigned size = 0;
  const int status = gvRenderData(context, graph.get(), "svg", &data, &size);
  const std::unique_ptr<char, decltype(&gvFreeRenderData)> owner(data, gvFreeRenderData);
  gvFreeLayout(context, graph.get());
  if (status != 0) throw std::runtime_error("Graphviz could not draw a picture");
  return tidied({data, size});
}

}  // namespace ackcheck
