#include "kernel/explore/lasso.h"

#include <algorithm>
#include <utility>

namespace assay::explore {
namespace {

constexpr NodeId nodes_at_once = 256;

/// Builds the product graph, with only the edges that stay inside one accepting SCC of the automaton.
std::optional<Graph> make_graph(const Store& store, const Components& of_phases, Expander& expander,
                                const logic::Budget& budget, Meter& meter) {
  const auto component_of = [&](NodeId node) { return of_phases[store.key(node).back()]; };
  Graph graph(meter);
  std::pmr::vector<std::pmr::vector<Edge>> edges(nodes_at_once, &meter);
  for (NodeId first = 0; first < store.size(); first += nodes_at_once) {
    if (budget.is_cancelled()) return std::nullopt;
    const NodeId end = std::min(first + nodes_at_once, store.size());
    std::vector<NodeId> sources;
    for (NodeId node = first; node < end; ++node) {
      if (component_of(node) != no_node) sources.push_back(node);
    }
    for (expander.begin(std::move(sources)); !expander.is_done();) {
      expander.advance([&](const Expander::Step& step) {
        for (const Edge& edge : step.reaction.edges) {
          if (step.successor.is_fault || edge.target >= of_phases.size() ||
              of_phases[edge.target] != component_of(step.source))
            continue;
          const Words key = expander.key_of(step, edge);
          std::pmr::vector<Edge>& out = edges[step.source - first];
          if (!out.empty() && out.back().put_off == edge.put_off &&
              starts_with(store.key(out.back().target).data(), key))
            continue;
          if (const auto target = store.find(key, hash_of(key))) out.push_back({*target, edge.put_off});
        }
      });
    }
    for (std::pmr::vector<Edge>& out : std::span(edges).first(end - first)) {
      std::ranges::sort(out);
      graph.add_node({out.begin(), std::ranges::unique(out).begin()});
      out.clear();
    }
  }
  return graph;
}

bool is_fair(NodeId component) { return component != no_node; }

}  // namespace

std::optional<logic::Witness> find_lasso(const Store& store, const Guide& guide, Expander& expander,
                                         const std::vector<ir::Value>& pins, const logic::Budget& budget,
                                         Meter& meter) {
  const Components of_phases = fair_components(guide.graph(), meter);
  if (std::ranges::none_of(of_phases, is_fair)) return std::nullopt;
  const std::optional<Graph> graph = make_graph(store, of_phases, expander, budget, meter);
  if (!graph) return std::nullopt;
  const Components components = fair_components(*graph, meter);
  auto here = static_cast<NodeId>(std::ranges::find_if(components, is_fair) - components.begin());
  if (here == store.size()) return std::nullopt;
  logic::Witness witness{expander.retrace(here, pins)};
  witness.loop_start = witness.steps.size();
  for (const Edge& edge : fair_cycle(*graph, components, here, meter))
    witness.steps.push_back(expander.retrace(std::exchange(here, edge.target), edge));
  return witness;
}

}  // namespace assay::explore
