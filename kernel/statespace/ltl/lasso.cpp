#include "kernel/statespace/ltl/lasso.h"

#include <algorithm>
#include <utility>

namespace assay::statespace {
namespace {

constexpr NodeId batch_size = 256;

/// Builds the product graph, with only the edges that stay inside one accepting SCC of the automaton.
std::optional<BuchiGraph> build_product_graph(const StateStorage& storage,
                                              const ComponentMap& automaton_components,
                                              ProductGenerator& product, const logic::SearchBudget& budget,
                                              BoundedMemoryResource& memory) {
  const auto component_of = [&](NodeId node) { return automaton_components[storage.key(node).back()]; };
  BuchiGraph graph(memory);
  std::pmr::vector<std::pmr::vector<BuchiEdge>> edges(batch_size, &memory);
  for (NodeId first = 0; first < storage.size(); first += batch_size) {
    if (budget.is_cancelled()) return std::nullopt;
    const NodeId end = std::min(first + batch_size, storage.size());
    std::vector<NodeId> sources;
    for (NodeId node = first; node < end; ++node) {
      if (component_of(node) != no_node) sources.push_back(node);
    }
    for (product.begin(std::move(sources)); !product.is_done();) {
      product.advance([&](const ProductGenerator::ProductStep& step) {
        for (const BuchiEdge& edge : step.transition.edges) {
          if (step.successor.is_fault || edge.target >= automaton_components.size() ||
              automaton_components[edge.target] != component_of(step.source))
            continue;
          const PackedWords key = product.key_of(step, edge);
          std::pmr::vector<BuchiEdge>& out = edges[step.source - first];
          if (!out.empty() && out.back().postponed == edge.postponed &&
              starts_with(storage.key(out.back().target).data(), key))
            continue;
          if (const auto target = storage.find(key, hash_of(key))) out.push_back({*target, edge.postponed});
        }
      });
    }
    for (std::pmr::vector<BuchiEdge>& out : std::span(edges).first(end - first)) {
      std::ranges::sort(out);
      graph.add_node({out.begin(), std::ranges::unique(out).begin()});
      out.clear();
    }
  }
  return graph;
}

bool is_accepting(NodeId component) { return component != no_node; }

}  // namespace

std::optional<logic::Witness> find_lasso(const StateStorage& storage, const PropertyAutomaton& automaton,
                                         ProductGenerator& product,
                                         const std::vector<ir::Value>& fixed_values,
                                         const logic::SearchBudget& budget, BoundedMemoryResource& memory) {
  const ComponentMap automaton_components = accepting_components(automaton.graph(), memory);
  if (std::ranges::none_of(automaton_components, is_accepting)) return std::nullopt;
  const std::optional<BuchiGraph> graph =
      build_product_graph(storage, automaton_components, product, budget, memory);
  if (!graph) return std::nullopt;
  const ComponentMap components = accepting_components(*graph, memory);
  auto current = static_cast<NodeId>(std::ranges::find_if(components, is_accepting) - components.begin());
  if (current == storage.size()) return std::nullopt;
  logic::Witness witness{product.reconstruct_choices(current, fixed_values)};
  witness.loop_start = witness.steps.size();
  for (const BuchiEdge& edge : accepting_cycle(*graph, components, current, memory))
    witness.steps.push_back(product.reconstruct_choices(std::exchange(current, edge.target), edge));
  return witness;
}

}  // namespace assay::statespace
