// The lint check `circular-dependency`, which checks.h declares. It finds modules (procedures of a .req
// model) that depend on each other within one tick, so that the result depends on the order of their calls.
// An example is a module that computes `a` from `b`, and another that computes `b` from `a`. A feedback loop
// of controller and plant is not reported, because it passes through state that one of them keeps.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/requirements/review/checks.h"
#include "kernel/requirements/review/dependencies.h"

namespace assay::review {
namespace {

/// Whether the dependency takes effect at once: it uses no past value, and the module does not keep its
/// target as state.
bool is_direct(const ModuleDependencies& module, const ModuleDependencies::DataEdge& edge) {
  return !edge.is_past && !module.stateful.contains(edge.to);
}

/// Reports each cycle of direct dependencies that passes through at least two of these modules.
void check_module_group(const InstrumentedModel& instrumented, const std::vector<ModuleDependencies>& all,
                        const std::vector<std::size_t>& modules, LintFindings& findings) {
  EdgeList edges;
  std::vector<std::size_t> module_of_edge;
  for (const std::size_t module : modules) {
    for (const ModuleDependencies::DataEdge& edge : all[module].edges) {
      if (!is_direct(all[module], edge) || edge.from == edge.to) continue;
      edges.emplace_back(edge.from, edge.to);
      module_of_edge.push_back(module);
    }
  }
  const std::vector<std::vector<std::size_t>> cycles = nontrivial_sccs(edges);
  std::map<std::size_t, std::size_t> cycle_of;
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    for (const std::size_t variable : cycles[i]) cycle_of[variable] = i;
  }
  std::vector<std::set<std::size_t>> modules_of_cycle(cycles.size());
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const auto [from, to] = edges[i];
    if (cycle_of.contains(from) && cycle_of.contains(to) && cycle_of[from] == cycle_of[to])
      modules_of_cycle[cycle_of[from]].insert(module_of_edge[i]);
  }
  for (std::size_t i = 0; i < cycles.size(); ++i) {
    const std::vector<std::size_t>& cycle = cycles[i];
    const std::set<std::size_t>& members = modules_of_cycle[i];
    if (members.size() < 2) continue;
    std::vector<std::string> names(members.size());
    std::vector<std::string> through(cycle.size());
    std::ranges::transform(members, names.begin(),
                           [&](std::size_t module) { return instrumented.modules[module].name; });
    std::ranges::transform(cycle, through.begin(),
                           [&](std::size_t variable) { return instrumented.data[variable].name; });
    findings.push_back({"circular-dependency", warning, names, instrumented.modules[*members.begin()].span,
                        fmt::format("the modules {} feed each other in one period, through {}",
                                    fmt::join(names, ", "), fmt::join(through, ", ")),
                        "if one is to see the old value, say so with last()"});
  }
}

}  // namespace

/// Only modules that run in the same tick can conflict, so each *leaf* (innermost mode) is checked
/// separately.
void check_circular_dependencies(const InstrumentedModel& instrumented, LintFindings& findings) {
  const std::vector<ModuleDependencies> all = dependencies_of(instrumented);
  for (const std::vector<std::size_t>& leaves : leaves_of(instrumented)) {
    for (const std::size_t leaf : leaves)
      check_module_group(instrumented, all, modules_called(instrumented, accesses_in(instrumented, leaf)),
                         findings);
  }
}

}  // namespace assay::review
