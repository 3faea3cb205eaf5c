#include "kernel/statespace/ltl/lasso.h"

#include <algorithm>
#include <utility>

#include "kernel/statespace/ltl/owcty.h"

namespace assay::statespace {
namespace {

BuchiGraph forward_graph(const IncomingEdges& incoming, NodeId node_count, BoundedMemoryResource& memory) {
  std::pmr::vector<std::pair<NodeId, BuchiEdge>> edges(incoming.size(), &memory);
  for (std::size_t i = 0; i < edges.size(); ++i)
    edges[i] = {incoming[i].source.index, {incoming[i].target, incoming[i].postponed}};
  std::ranges::sort(edges);
  BuchiGraph graph(memory);
  std::vector<BuchiEdge> out;
  for (auto edge = edges.begin(); graph.size() < node_count; out.clear()) {
    for (; edge != edges.end() && edge->first == graph.size(); ++edge) out.push_back(edge->second);
    graph.add_node(out);
  }
  return graph;
}

std::optional<AcceptingCycle> find_cycle_by_components(const ShardedProduct& product,
                                                       const IncomingEdges& incoming) {
  const BuchiGraph graph = forward_graph(incoming, product[0].size(), product.memory());
  const ComponentMap components = accepting_components(graph, product.memory());
  const auto first = std::ranges::find_if(components, [](NodeId component) { return component != no_node; });
  if (first == components.end()) return std::nullopt;
  AcceptingCycle cycle{{0, static_cast<NodeId>(first - components.begin())}};
  for (const auto& [target, postponed] :
       accepting_cycle(graph, components, cycle.start.index, product.memory()))
    cycle.edges.push_back({{0, target}, postponed});
  return cycle;
}

/// If one worker holds all shards, Tarjan's algorithm shows much sooner than OWCTY that there is no accepting
/// cycle. If there is a cycle, OWCTY must still find it, so that the result is the same for any number of
/// workers. The components are computed on the reversed graph, which has the same ones.
bool is_known_to_be_empty(const ShardedProduct& product, const ReverseGraph& graph) try {
  if (product.exchange().member_count() > 1) return false;
  // Numbering the nodes by their *ranks*, which interleave the shards, keeps neighbours close in memory. It
  // leaves gaps if the shards differ in size.
  std::uint64_t rank_count = 0;
  for (ShardId shard = 0; shard < graph.size(); ++shard)
    rank_count = std::max(rank_count, rank_of({shard, product[shard].size()}));
  if (rank_count >= std::min<std::uint64_t>(no_node, 4 * product.own_node_count())) return false;
  BuchiGraph reversed(product.memory());
  for (std::vector<BuchiEdge> in; reversed.size() < rank_count; in.clear()) {
    const GlobalNode target = node_of_rank(reversed.size());
    graph[target.shard].for_each_into(target.index, [&](const IncomingEdges::Edge& edge) {
      in.push_back({static_cast<NodeId>(rank_of(edge.source)), edge.postponed});
    });
    reversed.add_node(in);
  }
  return std::ranges::all_of(accepting_components(reversed, product.memory()),
                             [](NodeId component) { return component == no_node; });
} catch (const std::bad_alloc&) {
  return false;  // OWCTY needs less memory.
}

}  // namespace

std::optional<logic::Witness> find_lasso(ShardedProduct& product, const ReverseGraph& graph) {
  if (graph.size() > 1 && is_known_to_be_empty(product, graph)) return std::nullopt;
  const std::optional<AcceptingCycle> cycle = graph.size() == 1
                                                  ? find_cycle_by_components(product, graph.front())
                                                  : find_cycle_by_owcty(product, graph);
  if (!cycle) return std::nullopt;
  logic::Witness witness{product.choices_to(cycle->start)};
  witness.loop_start = witness.steps.size();
  GlobalNode current = cycle->start;
  for (const ProductEdge& edge : cycle->edges)
    witness.steps.push_back(product.choices_of(std::exchange(current, edge.target), edge));
  return witness;
}

}  // namespace assay::statespace
