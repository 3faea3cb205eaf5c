#include "kernel/statespace/ltl/component_colouring.h"

namespace assay::statespace {

// A node sends its rank backwards along the edges, and each node keeps the lowest rank that reaches it. If
// all nodes started at once, each would be coloured many times over. So only the first few nodes without a
// colour start, in batches. The batch size doubles while a batch colours too few nodes to justify its rounds
// of messages.
void colour_by_first_reachable(BackwardPropagation& subgraph, NodeOrder order) {
  constexpr std::uint64_t no_rank = UINT64_MAX;
  constexpr std::uint64_t min_nodes_per_batch = 1U << 13U;
  ShardedProduct& product = subgraph.product();
  ShardExchange& exchange = product.exchange();
  NodeMap<std::uint64_t> first_reachable(product, no_rank);
  std::vector<NodeId> positions(exchange.shard_count());
  const auto rank_in = [&](ShardId shard) { return rank_of({shard, positions[shard]}); };
  const auto next_in = [&](ShardId shard) -> std::optional<GlobalNode> {
    for (NodeId& position = positions[shard]; position < product[shard].size(); ++position) {
      const GlobalNode node{shard,
                            order == NodeOrder::FromStart ? position : product[shard].size() - 1 - position};
      if (subgraph.contains(node) && first_reachable[node] == no_rank) return node;
    }
    return std::nullopt;
  };

  for (std::uint64_t batch_width = 1;;) {
    std::uint64_t first = no_rank;
    for (const ShardId shard : exchange.own_shards()) {
      if (next_in(shard)) first = std::min(first, rank_in(shard));
    }
    first = exchange.minimum(first);
    if (first == no_rank) break;
    exchange.for_each(exchange.own_shards(), batch_width, [&](ShardId shard, unsigned) {
      for (auto node = next_in(shard); node && rank_in(shard) - first < batch_width; node = next_in(shard)) {
        first_reachable[*node] = rank_in(shard);
        subgraph.enqueue(*node);
      }
    });
    const std::uint64_t coloured = subgraph.propagate(
        [&](GlobalNode target, logic::AcceptanceSet) { return std::optional(first_reachable[target]); },
        [&](GlobalNode source, std::uint64_t rank) {
          if (rank >= first_reachable[source]) return;
          first_reachable[source] = rank;
          subgraph.enqueue(source);
        });
    batch_width = exchange.sum(coloured) < min_nodes_per_batch ? 2 * batch_width : batch_width / 4 + 1;
  }
  // Colours are hashes of ranks. A collision is harmless: it only keeps some edges that could have been
  // dropped.
  subgraph.for_each_node([&](GlobalNode node) {
    subgraph.set_colour(node, static_cast<BackwardPropagation::Colour>(
                                  hash_of(std::bit_cast<std::array<PackedWord, 2>>(first_reachable[node]))));
  });
}

}  // namespace assay::statespace
