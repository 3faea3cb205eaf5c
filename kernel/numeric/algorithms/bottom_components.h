#pragma once

#include "kernel/numeric/algorithms/sparse_matrix.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::numeric {

/// Visits the members of each strongly connected component that no edge leaves. The graph is one that
/// statespace::for_each_scc takes.
template <class Graph, class Visit>
void for_each_bottom_component(const Graph& graph, const Visit& visit, Budget& budget) {
  // A component comes after all those that it can reach.
  Membership is_earlier = budget.vector<std::uint8_t>(graph.size());
  const auto leaves = [&](StateId state) {
    return std::ranges::any_of(graph[state], [&](StateId target) { return is_earlier[target] != 0; });
  };
  const auto visit_if_bottom = [&](std::span<const StateId> members) {
    if (std::ranges::none_of(members, leaves)) visit(members);
    for (const StateId state : members) is_earlier[state] = 1;
  };
  statespace::for_each_scc(graph, visit_if_bottom, {}, budget.memory());
}

}  // namespace assay::numeric
