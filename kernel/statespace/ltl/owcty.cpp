#include "kernel/statespace/ltl/owcty.h"

#include <algorithm>
#include <numeric>

#include "kernel/statespace/ltl/component_colouring.h"

namespace assay::statespace {
namespace {

using logic::AcceptanceSet;

constexpr AcceptanceSet all_eventualities = ~AcceptanceSet{0};

/// Returns the bit of each eventuality that some edge postpones. If there is none, it returns the empty set,
/// which every edge fulfils.
std::vector<AcceptanceSet> postponed_eventualities(ShardExchange& exchange, const ReverseGraph& graph) {
  AcceptanceSet postponed = 0;
  for (const IncomingEdges& edges : graph) postponed |= edges.postponed_by_any();
  exchange.share({&postponed, 1});
  AcceptanceSet by_any_member = 0;
  for (unsigned member = 0; member < exchange.member_count(); ++member)
    by_any_member |= exchange.header_of(member).front();
  std::vector<AcceptanceSet> bits;
  for (AcceptanceSet rest = by_any_member; rest != 0; rest &= rest - 1) bits.push_back(rest & -rest);
  if (bits.empty()) bits.push_back(0);
  return bits;
}

class Owcty {
 public:
  Owcty(ShardedProduct& product, const ReverseGraph& graph)
      : product_(product),
        exchange_(product.exchange()),
        subgraph_(product, graph),
        eventualities_(postponed_eventualities(exchange_, graph)) {}

  /// Returns whether any node remains.
  bool remove_nodes() {
    std::uint64_t remaining = remove_nodes_once();
    for (NodeOrder order = NodeOrder::FromStart; remaining > 0 && !is_weak();) {
      const std::uint64_t before = std::exchange(remaining, remove_nodes_once());
      if (remaining == before) break;
      if (remaining <= before / 2) continue;
      colour_by_first_reachable(subgraph_, order);
      order = order == NodeOrder::FromStart ? NodeOrder::FromEnd : NodeOrder::FromStart;
      remaining = remove_nodes_once();
    }
    return remaining > 0;
  }

  /// Requires that some nodes remain. A walk that fulfils the eventualities in turn must repeat a node, and
  /// has then closed an accepting cycle. That cycle may be very long. So only its first node is kept, and a
  /// short accepting cycle through that node is built.
  AcceptingCycle find_cycle() {
    const GlobalNode start = first_node_on_some_cycle();
    if (exchange_.owns(start.shard)) exchange_.guard([&] { subgraph_.enqueue(start); });
    const Routes routes_to_start = routes_to_queued_nodes(0);
    subgraph_.for_each_node([&](GlobalNode node) {
      if (!routes_to_start[node].exists) subgraph_.remove(node);
    });

    // All that the walk now reaches is in the strongly connected component of the start.
    AcceptingCycle cycle{start};
    GlobalNode current = start;
    const auto record = [&](const ProductEdge& edge) { cycle.edges.push_back(edge); };
    for (const AcceptanceSet eventuality : eventualities_) {
      const auto postpones = [&](const ProductEdge& edge) { return (edge.postponed & eventuality) != 0; };
      if (!is_weak() && std::ranges::all_of(cycle.edges, postpones))
        current = follow(routes_fulfilling(eventuality), current, record);
    }
    if (current != start || cycle.edges.empty()) follow(routes_to_start, current, record);
    return cycle;
  }

 private:
  /// The first edge of a path from a node to the goal of a backward search.
  struct Hop {
    ProductEdge edge;
    bool exists = false, is_last = false;
  };
  using Routes = NodeMap<Hop>;

  bool is_weak() const { return eventualities_.front() == 0; }

  /// Returns the number of nodes that remain.
  std::uint64_t remove_nodes_once() {
    struct NodeSummary {
      AcceptanceSet fulfilled;  // The eventualities that some edge reachable from the node fulfils.
      std::uint32_t successor_count;
    };
    NodeMap<NodeSummary> summaries(product_, {});
    subgraph_.enqueue_all();
    subgraph_.propagate([](GlobalNode, AcceptanceSet postponed) { return std::optional(~postponed); },
                        [&](GlobalNode source, AcceptanceSet fulfilled) {
                          summaries[source].fulfilled |= fulfilled;
                          ++summaries[source].successor_count;
                        });
    // Each edge has sent the eventualities that it fulfils itself. The others must come from its target.
    if (!is_weak()) subgraph_.enqueue_all();
    subgraph_.propagate(
        [&](GlobalNode target, AcceptanceSet postponed) {
          const AcceptanceSet inherited = summaries[target].fulfilled & postponed;
          return inherited != 0 ? std::optional(inherited) : std::nullopt;
        },
        [&](GlobalNode source, AcceptanceSet fulfilled) {
          if ((fulfilled & ~summaries[source].fulfilled) != 0) subgraph_.enqueue(source);
          summaries[source].fulfilled |= fulfilled;
        });

    const auto remove = [&](GlobalNode node) {
      subgraph_.remove(node);
      subgraph_.enqueue(node);
    };
    subgraph_.for_each_node([&](GlobalNode node) {
      if (summaries[node].fulfilled != all_eventualities) remove(node);
    });
    subgraph_.propagate([](GlobalNode, AcceptanceSet) { return std::optional(true); },
                        [&](GlobalNode source, bool) {
                          if (--summaries[source].successor_count == 0) remove(source);
                        });

    std::vector<std::uint64_t> counts(exchange_.shard_count());
    subgraph_.for_each_node([&](GlobalNode node) { ++counts[node.shard]; });
    return exchange_.sum(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
  }

  /// Searches backwards from those edges into the queued nodes that fulfil the eventuality.
  Routes routes_to_queued_nodes(AcceptanceSet eventuality) {
    Routes routes(product_, {});
    const auto route = [&](GlobalNode source, const ProductEdge& edge, bool is_last) {
      if (routes[source].exists) return false;
      routes[source] = {edge, true, is_last};
      return true;
    };
    subgraph_.propagate(
        [&](GlobalNode target, AcceptanceSet postponed) {
          return (postponed & eventuality) == 0 ? std::optional(ProductEdge{target, postponed})
                                                : std::nullopt;
        },
        [&](GlobalNode source, const ProductEdge& edge) { route(source, edge, true); });
    // If every node has such an edge, as under simple fairness, nothing is left to search for.
    std::atomic<bool> has_node_without_route = false;
    subgraph_.for_each_node([&](GlobalNode node) {
      if (!routes[node].exists && !has_node_without_route) has_node_without_route = true;
    });
    if (exchange_.sum(has_node_without_route ? 1 : 0) == 0) return routes;
    subgraph_.for_each_node([&](GlobalNode node) {
      if (routes[node].exists) subgraph_.enqueue(node);
    });
    subgraph_.propagate([](GlobalNode target,
                           AcceptanceSet postponed) { return std::optional(ProductEdge{target, postponed}); },
                        [&](GlobalNode source, const ProductEdge& edge) {
                          if (route(source, edge, false)) subgraph_.enqueue(source);
                        });
    return routes;
  }
  Routes routes_fulfilling(AcceptanceSet eventuality) {
    subgraph_.enqueue_all();
    return routes_to_queued_nodes(eventuality);
  }

  /// Visits the edges from the node to its goal, and returns where they end.
  GlobalNode follow(const Routes& routes, GlobalNode node,
                    const std::function<void(const ProductEdge&)>& visit) {
    WordBuffer own;
    for (Hop hop; !hop.is_last; node = hop.edge.target) {
      own.clear();
      if (exchange_.owns(node.shard)) own.put(routes[node]);
      exchange_.share(own.words());
      hop = WordReader(exchange_.header_of(exchange_.owner_of(node.shard))).get<Hop>();
      ensure(hop.exists, "a node that remains has no way to an accepting edge");
      visit(hop.edge);
    }
    return node;
  }

  GlobalNode first_remaining_node() {
    std::vector<std::uint64_t> firsts(exchange_.shard_count(), UINT64_MAX);
    subgraph_.for_each_node(
        [&](GlobalNode node) { firsts[node.shard] = std::min(firsts[node.shard], rank_of(node)); });
    return node_of_rank(exchange_.minimum(std::ranges::min(firsts)));
  }

  GlobalNode first_node_on_some_cycle() {
    std::vector<Routes> all_routes;
    all_routes.reserve(eventualities_.size());
    for (const AcceptanceSet eventuality : eventualities_)
      all_routes.push_back(routes_fulfilling(eventuality));
    // A lap fulfils each eventuality once. Brent's method finds where the laps repeat, without storing them.
    GlobalNode current = first_remaining_node();
    for (std::uint64_t laps = 1;; laps *= 2) {
      const GlobalNode saved = current;
      GlobalNode first = saved;
      for (std::uint64_t lap = 0; lap < laps; ++lap) {
        for (const Routes& routes : all_routes)
          current = follow(routes, current, [&](const ProductEdge& edge) {
            first = std::ranges::min(first, edge.target, {}, rank_of);
          });
        if (current == saved) return first;
      }
    }
  }

  ShardedProduct& product_;
  ShardExchange& exchange_;
  BackwardPropagation subgraph_;
  std::vector<AcceptanceSet> eventualities_;
};

}  // namespace

std::optional<AcceptingCycle> find_cycle_by_owcty(ShardedProduct& product, const ReverseGraph& graph) {
  Owcty owcty(product, graph);
  return owcty.remove_nodes() ? std::optional(owcty.find_cycle()) : std::nullopt;
}

}  // namespace assay::statespace
