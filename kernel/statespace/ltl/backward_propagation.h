#pragma once

#include <algorithm>

#include "kernel/statespace/ltl/reverse_graph.h"

/// Computes fixed points on the product graph of a distributed search, by sending messages from nodes to
/// their predecessors. owcty.h uses it to find accepting cycles. The *product* is the graph whose nodes pair
/// a model state with a state of the property's automaton. An *eventuality* is a goal that the formula
/// requires at some step, such as p in `F p`. An edge *postpones* it if it leaves that goal to a later step.
///
/// The nodes are partitioned by a hash into *shards*, and each worker (*member*) holds only its own. Unless a
/// comment says otherwise, each call is *collective*: all members must make it. If *guarded code* runs out of
/// memory, the next collective call throws on every member.
namespace assay::statespace {

/// One value for each node that this member holds.
template <class T>
class NodeMap {
 public:
  NodeMap(ShardedProduct& product, const T& initial) {
    product.exchange().guard([&] {
      for (ShardId shard = 0; shard < product.exchange().shard_count(); ++shard)
        values_.emplace_back(product.exchange().owns(shard) ? product[shard].size() : 0, initial,
                             &product.memory());
    });
    product.exchange().share({});
  }

  T& operator[](GlobalNode node) { return values_[node.shard][node.index]; }
  const T& operator[](GlobalNode node) const { return values_[node.shard][node.index]; }

 private:
  std::vector<std::pmr::vector<T>> values_;
};

/// A subgraph, and a queue of its nodes. Each node that has not been removed has a colour, and the subgraph
/// has the edges between nodes of the same colour.
class BackwardPropagation {
 public:
  using Colour = std::uint32_t;

  BackwardPropagation(ShardedProduct& product, const ReverseGraph& graph)
      : product_(product), exchange_(product.exchange()), graph_(graph) {
    exchange_.guard([&] {
      while (queues_.size() < exchange_.shard_count()) queues_.emplace_back(&product.memory());
    });
  }

  ShardedProduct& product() const { return product_; }

  // These four are not collective, and a thread may call them only for the shard that it is working on.
  bool contains(GlobalNode node) const { return (colours_[node] & removed_bit) == 0; }
  /// Removes the node from the subgraph. If it is enqueued, it still sends messages to its predecessors.
  void remove(GlobalNode node) { colours_[node] |= removed_bit; }
  void set_colour(GlobalNode node, Colour colour) { colours_[node] = colour & ~removed_bit; }
  void enqueue(GlobalNode node) { queues_[node.shard].push_back(node.index); }

  /// Visits the nodes of the subgraph as guarded code, those of a shard on one thread and in order.
  template <class Visit>
  void for_each_node(const Visit& visit) {
    exchange_.for_each(exchange_.own_shards(), UINT64_MAX, [&](ShardId shard, unsigned) {
      for (NodeId index = 0; index < product_[shard].size(); ++index) {
        if (contains({shard, index})) visit(GlobalNode{shard, index});
      }
    });
  }
  void enqueue_all() {
    for_each_node([&](GlobalNode node) { enqueue(node); });
  }

  /// Takes nodes from the queues until all are empty, and sends a message backwards along each edge into such
  /// a node. `label(target, postponed)` returns the message, or nullopt for none. `take(source, message)`
  /// receives it at the edge's source, and may enqueue the source. Returns how many nodes this member has
  /// dequeued.
  template <class Label, class Take>
  std::uint64_t propagate(const Label& label, const Take& take) {
    struct Message {
      NodeId source;
      Colour colour;
      typename std::invoke_result_t<Label, GlobalNode, logic::AcceptanceSet>::value_type sent;
    };
    const auto send_from = [&](GlobalNode target, unsigned thread) {
      graph_[target.shard].for_each_into(target.index, [&](const IncomingEdges::Edge& edge) {
        if (const auto sent = label(target, edge.postponed))
          exchange_.outbox(thread)
              .to(edge.source.shard)
              .put(Message{edge.source.index, colours_[target] & ~removed_bit, *sent});
      });
    };
    std::uint64_t taken = 0;
    std::vector<ShardId> open(exchange_.own_shards().begin(), exchange_.own_shards().end());
    std::vector<ShardId> next;
    for (bool is_any_open = true; is_any_open; std::swap(open, next)) {
      const auto slice_of = [&](ShardId shard) { return std::min(queues_[shard].size(), nodes_per_round); };
      std::erase_if(open, [&](ShardId shard) { return queues_[shard].empty(); });
      std::size_t size = 0;
      for (const ShardId shard : open) size += slice_of(shard);
      taken += size;
      exchange_.for_each(open, size, [&](ShardId shard, unsigned thread) {
        for (std::size_t left = slice_of(shard); left > 0; --left, queues_[shard].pop_front())
          send_from({shard, queues_[shard].front()}, thread);
      });
      const std::uint32_t was_open = 1;
      exchange_.deliver({&was_open, open.empty() ? 0U : 1U});
      is_any_open = !exchange_.first_header().empty();
      exchange_.receive([&](ShardId shard, const ShardExchange::Delivery& delivery) {
        for (WordReader messages(delivery.words); !messages.at_end();) {
          const auto message = messages.get<Message>();
          if (colours_[{shard, message.source}] == message.colour)
            take(GlobalNode{shard, message.source}, message.sent);
        }
      });
      next.clear();
      std::ranges::set_union(open, exchange_.receivers(), std::back_inserter(next));
    }
    return taken;
  }

 private:
  static constexpr Colour removed_bit = 1;
  static constexpr std::size_t nodes_per_round = 512;

  ShardedProduct& product_;
  ShardExchange& exchange_;
  const ReverseGraph& graph_;
  NodeMap<Colour> colours_{product_, 0};
  std::vector<std::pmr::deque<NodeId>> queues_;  // Indexed by shard.
};

}  // namespace assay::statespace
