#include "kernel/requirements/review/strongly_connected_components.h"

#include <algorithm>
#include <ranges>

namespace assay::review {
namespace {

/// Depth-first search. It appends the newly visited nodes to `finished` in postorder.
void visit(const AdjacencyList& graph, std::size_t start, std::vector<bool>& is_seen,
           std::vector<std::size_t>& finished) {
  if (is_seen[start]) return;
  is_seen[start] = true;
  for (std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}}; !path.empty();) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      finished.push_back(node);
      path.pop_back();
    } else if (const std::size_t next = graph[node][edge++]; !is_seen[next]) {
      is_seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
}

}  // namespace

AdjacencyList reversed(const AdjacencyList& graph) {
  AdjacencyList result(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::size_t next : graph[node]) result[next].push_back(node);
  }
  return result;
}

std::vector<bool> reached_from(const AdjacencyList& graph, std::size_t start, std::size_t barrier) {
  std::vector<bool> is_seen(graph.size());
  if (barrier < graph.size()) is_seen[barrier] = true;
  std::vector<std::size_t> finished;
  visit(graph, start, is_seen, finished);
  if (barrier < graph.size()) is_seen[barrier] = false;
  return is_seen;
}

// Kosaraju's algorithm.
std::vector<std::vector<std::size_t>> strongly_connected_components(const AdjacencyList& graph) {
  std::vector<bool> is_seen(graph.size());
  std::vector<std::size_t> finished;
  for (std::size_t node = 0; node < graph.size(); ++node) visit(graph, node, is_seen, finished);
  const AdjacencyList backwards = reversed(graph);
  is_seen.assign(graph.size(), false);
  std::vector<std::vector<std::size_t>> components;
  for (const std::size_t node : std::views::reverse(finished)) {
    std::vector<std::size_t> component;
    visit(backwards, node, is_seen, component);
    std::ranges::sort(component);
    if (component.size() > 1) components.push_back(std::move(component));
  }
  return components;
}

}  // namespace assay::review
