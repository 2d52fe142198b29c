#include <fmt/format.h>

#include <ackcheck/traces/wording.hpp>
#include <algorithm>

#include "text.hpp"

namespace ackcheck {
namespace {

constexpr std::size_t kMostNames = 30;
constexpr std::size_t kMostRemarks = 6;
constexpr std::size_t kWidth = 88;

std::vector<std::string> name_lines(std::span<const Occurrence> occurrences) {
  const bool names_vhosts =
      std::ranges::any_of(occurrences, [](const Occurrence& it) { return it.vhost != "/"; });
  std::vector<std::string> lines;
  const std::string* vhost = nullptr;
  for (const Occurrence& it : occurrences.first(std::min(occurrences.size(), kMostNames))) {
    const std::string name = printable(it.queue);
    if (vhost == nullptr || *vhost != it.vhost) {
      lines.push_back((names_vhosts ? "in " + printable(it.vhost) + ": " : "") + name);
    } else if (width_of(lines.back()) + width_of(name) < kWidth) {
      lines.back() += ", " + name;
    } else {
      lines.back() += ",";
      lines.push_back(name);
    }
    vhost = &it.vhost;
  }
  if (occurrences.size() > kMostNames) {
    lines.push_back(fmt::format("and {} more; --format json lists all",
                                grouped(occurrences.size() - kMostNames)));
  }
  return lines;
}

std::vector<std::string> remark_lines(std::span<const Occurrence> occurrences) {
  std::map<std::string_view, std::size_t> indexes;
  std::vector<std::pair<std::size_t, std::string_view>> counts;
  for (const Occurrence& it : occurrences) {
    for (const std::string& remark : it.remarks) {
      const auto [found, is_new] = indexes.emplace(remark, counts.size());
      if (is_new) counts.emplace_back(0, remark);
      ++counts[found->second].first;
    }
  }
  std::ranges::stable_sort(counts, std::greater{}, [](const auto& entry) { return entry.first; });
  std::vector<std::string> lines;
  for (const auto& [count, remark] :
       std::span(counts).first(std::min(counts.size(), kMostRemarks))) {
    lines.push_back(printable(remark) +
                    (count < occurrences.size() ? " (" + counted(count, "queue") + ")" : ""));
  }
  return lines;
}

}  // namespace

std::vector<Fact> facts_of(std::span<const Occurrence> occurrences) {
  return {{"Queues", name_lines(occurrences)}, {"Why", remark_lines(occurrences)}};
}

}  // namespace ackcheck
