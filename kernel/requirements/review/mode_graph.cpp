#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/requirements/review/checks.h"

namespace assay::review {
namespace {

std::vector<std::string> names_of(const InstrumentedModel& instrumented,
                                  const std::vector<std::size_t>& modes) {
  std::vector<std::string> names(modes.size());
  std::ranges::transform(modes, names.begin(),
                         [&](std::size_t mode) { return instrumented.modes[mode].name; });
  return names;
}

/// Returns for each mode the explanation that applies if it is unreachable.
std::vector<std::string_view> reasons_if_unreachable(const InstrumentedModel& instrumented,
                                                     const ModeGraph& graph) {
  constexpr std::string_view cannot_fire = "the transitions to it cannot fire";
  std::vector<std::string_view> reasons(instrumented.modes.size(), "nothing leads to it");
  for (const InstrumentedModel::Transition& transition : instrumented.transitions) {
    const std::vector<std::size_t> around_source = path_from_root(instrumented, transition.source);
    for (const std::size_t mode : path_from_root(instrumented, transition.target)) {
      if (std::ranges::count(around_source, mode) == 0 && reasons[mode] != cannot_fire)
        reasons[mode] =
            graph.is_reachable[transition.source] ? cannot_fire : "only unreachable modes lead to it";
    }
  }
  return reasons;
}

}  // namespace

std::vector<std::size_t> path_from_root(const InstrumentedModel& instrumented, std::size_t mode) {
  std::vector<std::size_t> path;
  for (std::optional<std::size_t> at = mode; at; at = instrumented.modes[*at].parent)
    path.insert(path.begin(), *at);
  return path;
}

std::vector<std::vector<std::size_t>> leaves_of(const InstrumentedModel& instrumented) {
  std::vector<std::vector<std::size_t>> leaves(instrumented.instances.size());
  for (std::size_t i = 0; i < instrumented.modes.size(); ++i) {
    if (i + 1 == instrumented.modes.size() || instrumented.modes[i + 1].parent != i)
      leaves[instrumented.modes[i].instance].push_back(i);
  }
  return leaves;
}

ModeGraph::ModeGraph(const InstrumentedModel& instrumented, const std::vector<bool>& may_fire)
    : leaves(leaves_of(instrumented)),
      initial(leaves.size()),
      next(instrumented.modes.size()),
      is_reachable(next.size()) {
  for (std::size_t i = 0; i < may_fire.size(); ++i) {
    const InstrumentedModel::Mode& source = instrumented.modes[instrumented.transitions[i].source];
    const std::vector<std::size_t>& own = leaves[source.instance];
    for (std::uint32_t leaf = source.first_leaf; may_fire[i] && leaf <= source.last_leaf; ++leaf)
      next[own[leaf]].push_back(own[instrumented.transitions[i].target_leaf]);
  }
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    if (leaves[i].empty()) continue;
    initial[i] =
        leaves[i][static_cast<std::size_t>(instrumented.model[*instrumented.instances[i].mode].initial)];
    const std::vector<bool> is_reached = reached_from(next, initial[i]);
    for (const std::size_t leaf : leaves[i]) {
      for (const std::size_t mode : path_from_root(instrumented, leaf))
        is_reachable[mode] = is_reachable[mode] || is_reached[leaf];
    }
  }
}

void check_modes(const InstrumentedModel& instrumented, const ModeGraph& graph, LintFindings& findings) {
  const std::vector<std::string_view> reasons = reasons_if_unreachable(instrumented, graph);
  for (std::size_t i = 0; i < instrumented.modes.size(); ++i) {
    const InstrumentedModel::Mode& mode = instrumented.modes[i];
    if (graph.is_reachable[i] || (mode.parent && !graph.is_reachable[*mode.parent])) continue;
    findings.push_back({"unreachable-mode",
                        warning,
                        {mode.name},
                        mode.span,
                        fmt::format("the mode '{}' cannot be reached: {}", mode.name, reasons[i])});
  }
  // A group of leaves is closed if no transition leaves it. A closed single mode is a dead end. A closed
  // cycle is reported if it cuts off other reachable modes.
  const auto is_closed = [&](const std::vector<std::size_t>& group) {
    return std::ranges::all_of(group, [&](std::size_t leaf) {
      return std::ranges::all_of(graph.next[leaf],
                                 [&](std::size_t next) { return std::ranges::binary_search(group, next); });
    });
  };
  for (const std::vector<std::size_t>& leaves : graph.leaves) {
    for (const std::size_t leaf : leaves) {
      const InstrumentedModel::Mode& mode = instrumented.modes[leaf];
      if (leaves.size() > 1 && is_closed({leaf}))
        findings.push_back({"dead-end",
                            warning,
                            {mode.name},
                            mode.span,
                            fmt::format("the mode '{}' cannot be left", mode.name)});
    }
  }
  for (const std::vector<std::size_t>& group : nontrivial_sccs(graph.next)) {
    if (!is_closed(group)) continue;
    const InstrumentedModel::Mode& first = instrumented.modes[group.front()];
    std::vector<std::size_t> lost = graph.leaves[first.instance];
    std::erase_if(lost, [&](std::size_t leaf) {
      return !graph.is_reachable[leaf] || std::ranges::binary_search(group, leaf);
    });
    if (lost.empty()) continue;
    findings.push_back({"one-way", warning, names_of(instrumented, group), first.span,
                        fmt::format("from the modes {}, there is no way to {}",
                                    fmt::join(names_of(instrumented, group), ", "),
                                    fmt::join(names_of(instrumented, lost), ", "))});
  }
}

}  // namespace assay::review
