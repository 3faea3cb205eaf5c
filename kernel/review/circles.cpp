// Finds modules that depend on each other within one period, so that the result depends on the order of their
// calls. A feedback loop of controller and plant is not reported, because it passes through state that one of
// them keeps.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/review/checks.h"
#include "kernel/review/dependencies.h"

namespace assay::review {
namespace {

bool is_direct(const Dependencies& module, const Dependencies::Edge& edge) {
  return !edge.is_past && !module.kept.contains(edge.to);
}

void check_together(const Anatomy& anatomy, const std::vector<Dependencies>& all,
                    std::vector<std::size_t> modules, Findings& findings) {
  std::ranges::sort(modules);
  Graph graph(anatomy.data.size());
  for (const std::size_t module : modules) {
    for (const Dependencies::Edge& edge : all[module].edges) {
      if (is_direct(all[module], edge)) graph[edge.from].push_back(edge.to);
    }
  }
  for (const std::vector<std::size_t>& circle : strong_components(graph)) {
    std::vector<std::size_t> members = modules;
    std::erase_if(members, [&](std::size_t module) {
      return std::ranges::none_of(all[module].edges, [&](const Dependencies::Edge& edge) {
        return is_direct(all[module], edge) && edge.from != edge.to &&
               std::ranges::binary_search(circle, edge.from) && std::ranges::binary_search(circle, edge.to);
      });
    });
    if (members.size() < 2) continue;
    std::vector<std::string> names(members.size());
    std::vector<std::string> through(circle.size());
    std::ranges::transform(members, names.begin(),
                           [&](std::size_t module) { return anatomy.modules[module].name; });
    std::ranges::transform(circle, through.begin(),
                           [&](std::size_t datum) { return anatomy.data[datum].name; });
    findings.push_back({"circular-dependency", warning, names, anatomy.modules[members.front()].span,
                        fmt::format("the modules {} feed each other in one period, through {}",
                                    fmt::join(names, ", "), fmt::join(through, ", ")),
                        "if one is to see the old value, say so with last()"});
  }
}

}  // namespace

void check_circles(const Anatomy& anatomy, Findings& findings) {
  const std::vector<Dependencies> all = dependencies_of(anatomy);
  for (const std::vector<std::size_t>& leaves : leaves_of(anatomy)) {
    for (const std::size_t leaf : leaves)
      check_together(anatomy, all, modules_called(anatomy, accesses_in(anatomy, leaf)), findings);
  }
}

}  // namespace assay::review
